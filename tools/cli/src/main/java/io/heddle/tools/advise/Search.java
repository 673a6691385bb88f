package io.heddle.tools.advise;

import io.heddle.tools.replay.JobTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds, by replays, which of some candidates help, and the mildest values that do. */
final class Search {
  private final Function<List<Change>, Optional<List<JobTime>>> replay;
  private final List<Change> base;
  private final List<Predicate<JobTime>> concerned;

  /**
   * Replays nothing yet.
   *
   * @param replay gives the jobs' times under some changes, or nothing if they are refused
   * @param base the changes that are made already
   * @param concerned the groups of jobs of which the candidates are to help one
   */
  Search(
      Function<List<Change>, Optional<List<JobTime>>> replay,
      List<Change> base,
      List<Predicate<JobTime>> concerned) {
    this.replay = replay;
    this.base = List.copyOf(base);
    this.concerned = concerned;
  }

  /**
   * Returns the changes that help together, and none that is not needed. One limit hides the next,
   * so all are lifted first. Then each is put back, or made milder, wherever that loses nothing.
   */
  List<Change> helpful(List<Candidate> candidates) {
    List<Change> kept = candidates.stream().map(Candidate::change).toList();
    if (changesNothing(kept)) {
      return List.of();
    }
    for (Candidate candidate : candidates) {
      for (List<Change> milder : milderThan(kept, candidate)) {
        if (under(milder).isPresent() && !helps(milder, kept) && !strands(kept, milder)) {
          kept = milder;
          break;
        }
      }
    }
    return helps(List.of(), kept) ? kept : List.of();
  }

  /** Gives up some gain where that makes helpful changes harmless. Otherwise they stay. */
  List<Change> sparing(
      List<Change> changes, List<Candidate> candidates, Predicate<List<Change>> harmless) {
    if (harmless.test(changes)) {
      return changes;
    }
    for (Change bold : changes) {
      for (Candidate candidate : candidates) {
        if (candidate.change().key().equals(bold.key())) {
          for (String value : candidate.sparing()) {
            List<Change> milder =
                changes.stream().map(each -> each.equals(bold) ? bold.to(value) : each).toList();
            if (helps(List.of(), milder) && !strands(changes, milder) && harmless.test(milder)) {
              return milder;
            }
          }
        }
      }
    }
    return changes;
  }

  private boolean changesNothing(List<Change> changes) {
    return concerned.stream()
        .allMatch(
            group ->
                compare(List.of(), changes, group).filter(own -> !own.isNoticeable()).isPresent());
  }

  private static List<List<Change>> milderThan(List<Change> changes, Candidate candidate) {
    Change full = candidate.change();
    List<List<Change>> milder = new ArrayList<>();
    milder.add(changes.stream().filter(change -> !change.equals(full)).toList());
    for (String value : candidate.milder()) {
      milder.add(
          changes.stream().map(change -> change.equals(full) ? full.to(value) : change).toList());
    }
    return milder;
  }

  /** Cuts helpful changes into the smallest steps of which each helps after those before it. */
  List<List<Change>> inSteps(List<Change> changes) {
    List<List<Change>> steps = new ArrayList<>();
    int from = 0;
    for (int to = 1; to <= changes.size(); to++) {
      List<Change> upTo = changes.subList(0, to);
      if (to == changes.size() || (helps(changes.subList(0, from), upTo) && helps(upTo, changes))) {
        steps.add(changes.subList(from, to));
        from = to;
      }
    }
    return steps;
  }

  private boolean helps(List<Change> first, List<Change> second) {
    return under(first)
        .flatMap(before -> under(second).map(after -> Difference.helps(before, after, concerned)))
        .orElse(false);
  }

  private boolean strands(List<Change> first, List<Change> second) {
    return compare(first, second, job -> true)
        .filter(all -> all.stranded() > all.rescued())
        .isPresent();
  }

  private Optional<Difference> compare(
      List<Change> first, List<Change> second, Predicate<JobTime> among) {
    return under(first)
        .flatMap(before -> under(second).map(after -> Difference.of(before, after, among)));
  }

  private Optional<List<JobTime>> under(List<Change> changes) {
    return replay.apply(Stream.concat(base.stream(), changes.stream()).toList());
  }
}
