package io.heddle.tools.advise;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.replay.JobTime;
import io.heddle.tools.replay.Replay;
import io.heddle.tools.replay.Schedule;
import io.heddle.tools.replay.Site;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replays one history under changed settings, each set of them once. */
public final class Trials {
  /** Ends a replay, and the search, when the time is up. */
  static final class OutOfTime extends RuntimeException {
    private static final long serialVersionUID = 1;

    OutOfTime() {
      super(
          "the time was up before one replay had ended; raise --minutes, or take a shorter history");
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(Trials.class);

  private final History history;
  private final Site site;
  private final BooleanSupplier timeIsUp;
  private final Function<String, IntConsumer> progress;
  private final Map<Map<String, String>, Optional<List<JobTime>>> results = new HashMap<>();

  /**
   * Replays nothing yet.
   *
   * @param progress is told what each replay tries, and gives that replay's listener
   */
  public Trials(
      History history,
      Site site,
      BooleanSupplier timeIsUp,
      Function<String, IntConsumer> progress) {
    this.history = history;
    this.site = site;
    this.timeIsUp = timeIsUp;
    this.progress = progress;
  }

  Schedule today() throws BadInputException {
    Schedule today = replay(site, "today's settings");
    results.put(Map.of(), Optional.of(today.jobs()));
    return today;
  }

  /** Returns the jobs' times, or nothing if Hadoop refuses the settings, or a job under them. */
  Optional<List<JobTime>> under(List<Change> changes) {
    Map<String, String> settings = Change.asSettings(changes);
    Optional<List<JobTime>> result = results.get(settings);
    if (result == null) {
      result = attempt(settings);
      results.put(settings, result);
    }
    return result;
  }

  private Optional<List<JobTime>> attempt(Map<String, String> settings) {
    Site changed = site.with(settings);
    if (changed.firstOversized(history).isPresent()) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          replay(changed, settings.size() == 1 ? "one change" : settings.size() + " changes")
              .jobs());
    } catch (BadInputException | ClusterException refused) {
      LOG.warn("Not advised, since it is refused: {}", settings, refused);
      return Optional.empty();
    }
  }

  private Schedule replay(Site changed, String what) throws BadInputException {
    requireTime();
    IntConsumer listener = progress.apply("Replay " + (count() + 1) + ": " + what);
    return Replay.run(
        history,
        changed,
        changed.ownScheme(),
        started -> {
          requireTime();
          listener.accept(started);
        });
  }

  private void requireTime() {
    if (timeIsUp.getAsBoolean()) {
      throw new OutOfTime();
    }
  }

  /** Returns the resource types that the scheduler counts and some job needs. */
  List<String> typesAskedFor() {
    return site.types().stream()
        .filter(type -> history.sizes().stream().anyMatch(size -> size.get(type) > 0))
        .toList();
  }

  /** Returns the names, without their queues, of the settings that a replay has changed. */
  List<String> tried() {
    return results.entrySet().stream()
        .filter(result -> result.getValue().isPresent())
        .flatMap(result -> result.getKey().keySet().stream())
        .map(key -> key.replaceFirst(".*?\\.(((heddle|scheduler)\\.)?[^.]+)$", "$1"))
        .distinct()
        .sorted()
        .toList();
  }

  int count() {
    return results.size();
  }
}
