package io.heddle.tools.advise;

import io.heddle.tools.replay.JobTime;
import io.heddle.tools.replay.Leaves;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Changes that help together, and what their replay showed.
 *
 * @param after how many of the first pieces of advice are taken to be followed already
 * @param groups the queues, users and sizes of job that noticeably gain or lose
 */
public record Advice(List<Change> changes, int after, Difference all, List<Group> groups) {
  /**
   * Some jobs.
   *
   * @param kind "queue", "user" or "size"
   */
  public record Group(String kind, String name, Difference difference) {
    public boolean gains() {
      return difference.rescued() > 0 || difference.saved() > 0;
    }
  }

  static Advice of(
      List<Change> changes, int after, List<JobTime> first, List<JobTime> second, Leaves leaves) {
    List<Group> groups = new ArrayList<>();
    groups.addAll(groups("queue", job -> leaves.leafOf(job.owner()).queue().path(), first, second));
    groups.addAll(groups("user", job -> job.owner().user(), first, second));
    groups.addAll(groups("size", job -> job.size().label(), first, second));
    return new Advice(changes, after, Difference.of(first, second, job -> true), groups);
  }

  /** Returns them from the largest gain to the largest loss, and none if all jobs are alike. */
  private static List<Group> groups(
      String kind, Function<JobTime, String> nameOf, List<JobTime> first, List<JobTime> second) {
    Map<String, List<JobTime>> before = first.stream().collect(Collectors.groupingBy(nameOf));
    Map<String, List<JobTime>> after = second.stream().collect(Collectors.groupingBy(nameOf));
    return before.entrySet().stream()
        .filter(jobs -> before.size() > 1)
        .map(
            jobs ->
                new Group(
                    kind,
                    jobs.getKey(),
                    Difference.of(
                        jobs.getValue(),
                        after.getOrDefault(jobs.getKey(), List.of()),
                        job -> true)))
        .filter(group -> group.difference().isNoticeable())
        .sorted(
            Comparator.comparingLong((Group group) -> -group.difference().saved())
                .thenComparing(Group::name))
        .toList();
  }

  /** Returns the queues that lose severely, or else the users who do, the largest loss first. */
  public List<Group> severeLosers() {
    List<Group> queues = severeLosers("queue");
    return queues.isEmpty() ? severeLosers("user") : queues;
  }

  private List<Group> severeLosers(String kind) {
    return groups.stream()
        .filter(group -> group.kind().equals(kind) && group.difference().isSevereLoss())
        .sorted(Comparator.comparingLong(group -> group.difference().saved()))
        .toList();
  }

  public Map<String, String> settings() {
    return Change.asSettings(changes);
  }

  public boolean needsHeddle() {
    return changes.stream().anyMatch(change -> change.lever().needsHeddle());
  }

  public boolean needsRestart() {
    return changes.stream().anyMatch(change -> change.lever().needsRestart());
  }
}
