package io.heddle.tools.advise;

import io.heddle.tools.replay.JobSize;
import io.heddle.tools.replay.JobTime;
import io.heddle.tools.replay.Leaves;
import io.heddle.tools.replay.Leaves.Leaf;
import io.heddle.tools.replay.Schedule;
import io.heddle.tools.replay.Site;
import io.heddle.tools.replay.SiteQueue;
import io.heddle.tools.replay.Times;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Size;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides what to try, and in which order. Limits come first, queue by queue, and build on one
 * another. The orders and the calculator are choices for the operator, so each is tried by itself.
 */
public final class Advisor {
  static final int MOST_QUEUES = 8;

  /**
   * A leaf, or all that one template makes, and how long their containers wait in all.
   *
   * @param heldBack whether the limit on masters was met
   */
  private record Waiting(
      String unit, List<Leaf> leaves, Set<String> users, double millis, boolean heldBack) {}

  private final Leaves leaves;
  private final Trials trials;
  private final Candidates candidates;
  private final List<Change> made = new ArrayList<>();
  private final List<Advice> steps = new ArrayList<>();
  private final List<Advice> options = new ArrayList<>();

  private Advisor(Site site, Leaves leaves, Trials trials) {
    this.leaves = leaves;
    this.trials = trials;
    this.candidates = new Candidates(site, trials.typesAskedFor());
  }

  /**
   * Searches.
   *
   * @throws BadInputException for a job that today's settings refuse
   */
  public static Findings advise(Site site, Leaves leaves, Trials trials) throws BadInputException {
    Advisor advisor = new Advisor(site, leaves, trials);
    Schedule today = trials.today();
    List<Waiting> waiting = advisor.whoWaits(today);
    List<String> untried = new ArrayList<>();
    if (waiting.size() > MOST_QUEUES) {
      untried.add(
          "Jobs wait in %d queues, and the %d that wait longest were tried. Run this again once you have changed those."
              .formatted(waiting.size(), MOST_QUEUES));
    }
    List<String> unguaranteed =
        leavesOf(waiting).stream()
            .map(Leaf::queue)
            .filter(queue -> queue.guarantee().equals(Size.NONE))
            .map(SiteQueue::path)
            .toList();
    if (!unguaranteed.isEmpty()) {
      untried.add(
          "Jobs wait in queues with no guaranteed capacity, and giving them some was not tried: %s."
              .formatted(String.join(", ", unguaranteed)));
    }
    try {
      if (!waiting.isEmpty()) {
        advisor.search(waiting.stream().limit(MOST_QUEUES).toList());
      }
    } catch (Trials.OutOfTime e) {
      untried.add(
          "The time was up before everything was tried. Raise --minutes, or take a shorter history.");
    }
    Difference together =
        Difference.of(today.jobs(), trials.under(advisor.made).orElseThrow(), job -> true);
    return new Findings(
        site.ownScheme(),
        today.jobs(),
        advisor.steps,
        together,
        advisor.options,
        trials.count(),
        trials.tried(),
        untried);
  }

  /** Returns the queues in which enough is waited for a gain to show, the longest wait first. */
  private List<Waiting> whoWaits(Schedule today) {
    Map<String, Times> waits = today.waitsBy(job -> unitOf(job.owner()));
    List<Waiting> waiting = new ArrayList<>();
    today.jobs().stream()
        .collect(
            Collectors.groupingBy(job -> unitOf(job.owner()), TreeMap::new, Collectors.toList()))
        .forEach(
            (unit, jobs) -> {
              double millis =
                  jobs.stream().allMatch(JobTime::finished)
                      ? Objects.requireNonNull(waits.get(unit)).total()
                      : Double.POSITIVE_INFINITY;
              if (millis >= Difference.LEAST_MILLIS * jobs.size()) {
                waiting.add(
                    new Waiting(
                        unit,
                        jobs.stream().map(job -> leaves.leafOf(job.owner())).distinct().toList(),
                        jobs.stream().map(job -> job.owner().user()).collect(Collectors.toSet()),
                        millis,
                        jobs.stream().anyMatch(JobTime::heldBack)));
              }
            });
    waiting.sort(Comparator.comparingDouble(Waiting::millis).reversed());
    return waiting;
  }

  private String unitOf(Job.Owner owner) {
    SiteQueue queue = leaves.leafOf(owner).queue();
    return Objects.requireNonNullElse(queue.template(), queue.path());
  }

  private void search(List<Waiting> waiting) {
    for (Waiting queue : waiting) {
      List<Candidate> limits = new ArrayList<>(parallel(queue));
      masters(List.of(queue)).forEach(limits::add);
      limits.addAll(candidates.limitsOf(queue.leaves()));
      step(limits, List.of(queue));
    }
    // Together, since one queue's masters can take the room of another's tasks.
    boolean stuck = !trials.under(made).orElseThrow().stream().allMatch(JobTime::finished);
    step(
        leavesOf(waiting).stream()
            .flatMap(leaf -> candidates.fewerMasters(leaf, stuck).stream())
            .toList(),
        waiting);
    step(candidates.heartbeat(), waiting);

    List<Change> fair = new ArrayList<>();
    for (Waiting queue : waiting) {
      fair.addAll(
          helpful(
              afterSteps(fair),
              withMasters(List.of(queue), candidates.fair(queue.leaves())),
              List.of(queue)));
    }
    option(fair);
    option(helpful(made, withMasters(waiting, candidates.leastWork(leavesOf(waiting))), waiting));
    option(helpful(made, candidates.calculator(), waiting));
  }

  /** An order helps no job that is not admitted, and under FIFO admission alone may not either. */
  private List<Candidate> withMasters(List<Waiting> queues, List<Candidate> others) {
    return others.isEmpty() ? others : Stream.concat(masters(queues), others.stream()).toList();
  }

  private Stream<Candidate> masters(List<Waiting> queues) {
    return queues.stream()
        .filter(queue -> queue.heldBack() || !parallel(queue).isEmpty())
        .flatMap(queue -> queue.leaves().stream())
        .flatMap(leaf -> candidates.masters(leaf).stream());
  }

  /** Such a limit keeps applications from ever meeting the one on masters. */
  private List<Candidate> parallel(Waiting queue) {
    return candidates.parallel(queue.leaves(), queue.users());
  }

  private static List<Leaf> leavesOf(List<Waiting> queues) {
    return queues.stream().flatMap(queue -> queue.leaves().stream()).toList();
  }

  private List<Change> helpful(List<Change> base, List<Candidate> tried, List<Waiting> queues) {
    // Leaves share the keys of their template and parents, and each key is changed once.
    Set<String> keys = new HashSet<>(Change.asSettings(base).keySet());
    List<Candidate> fresh = new ArrayList<>();
    for (Candidate candidate : tried) {
      if (keys.add(candidate.change().key())) {
        fresh.add(candidate);
      }
    }
    return searchFrom(base, queues).helpful(fresh);
  }

  /**
   * Each queue counts by itself, and so do its small jobs, lest a few long ones hide their gain.
   */
  private Search searchFrom(List<Change> base, List<Waiting> queues) {
    List<Predicate<JobTime>> groups = new ArrayList<>();
    for (Waiting queue : queues) {
      Predicate<JobTime> own = job -> unitOf(job.owner()).equals(queue.unit());
      groups.add(own);
      groups.add(own.and(job -> job.size() == JobSize.SMALL));
    }
    return new Search(trials::under, base, groups);
  }

  private void step(List<Candidate> tried, List<Waiting> queues) {
    Search search = searchFrom(made, queues);
    List<Change> changes =
        search.sparing(
            helpful(made, tried, queues), tried, some -> measure(some).severeLosers().isEmpty());
    for (List<Change> step : search.inSteps(changes)) {
      steps.add(measure(step));
      made.addAll(step);
    }
  }

  private void option(List<Change> changes) {
    if (!changes.isEmpty()
        && options.stream().noneMatch(other -> other.changes().equals(changes))) {
      options.add(measure(changes));
    }
  }

  private List<Change> afterSteps(List<Change> changes) {
    return Stream.concat(made.stream(), changes.stream()).toList();
  }

  private Advice measure(List<Change> changes) {
    return Advice.of(
        changes,
        steps.size(),
        trials.under(made).orElseThrow(),
        trials.under(afterSteps(changes)).orElseThrow(),
        leaves);
  }
}
