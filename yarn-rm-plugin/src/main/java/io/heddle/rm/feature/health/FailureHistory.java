package io.heddle.rm.feature.health;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which containers have lately failed soon after their launch, and what that says about each node.
 * An exit looks the same whether the job or the node is at fault, so a failure counts against a
 * node only if its job runs well elsewhere, or if other jobs fail there too and nowhere else.
 *
 * @param <N> the caller's handle on a node
 */
final class FailureHistory<N> {
  /** A container that fails within this time failed soon. One that outlives it has run well. */
  static final long SOON_MILLIS = 60_000;

  private static final int FAILURES_TO_COME_LAST = 2;
  private static final int FAILURES_TO_BE_SET_ASIDE = 4;
  private static final long FIRST_PROBE_MILLIS = 60_000;
  private static final int MOST_DOUBLINGS = 4;

  /** It outlasts a round of preemption, and doubles with each further failure. */
  private static final long KEPT_OFF_MILLIS = 5000;

  /**
   * A node with no failure for this long starts afresh. It is above the longest wait for a probe.
   */
  private static final long FORGOTTEN_MILLIS = 1_800_000;

  /** More failures of one node, or more nodes of one job, would prove nothing more. */
  private static final int MOST_REMEMBERED = 32;

  /** What is thought of a node. */
  enum Standing {
    SOUND,
    LAST,
    SET_ASIDE
  }

  /** The nodes on which one job has failed, and has run well. */
  private final class Job {
    final Set<N> failedOn = new HashSet<>();
    final Set<N> ranOn = new HashSet<>();
    long failedAt;

    /** Whether a container has run well beside those that failed, even one that began before. */
    boolean ranWhereItFailed;

    boolean runsWellElsewhere() {
      return ranOn.size() >= failedOn.size();
    }
  }

  /** A node's failures since a container last ran well there. */
  private static final class Streak {
    final Deque<String> jobs = new ArrayDeque<>();
    long since;
    long failedAt;
    long probeAt;
    int probes;
  }

  private final Map<String, Job> jobs = new HashMap<>();
  private final Map<N, Streak> streaks = new LinkedHashMap<>();

  boolean isEmpty() {
    return jobs.isEmpty() && streaks.isEmpty();
  }

  /**
   * The job keeps off the node from now on. Only a failure that came {@code soon} counts against
   * the node.
   */
  void failed(N node, String job, boolean soon, long now) {
    Job own = jobs.computeIfAbsent(job, none -> new Job());
    own.failedAt = now;
    own.ranWhereItFailed &= !own.failedOn.isEmpty();
    own.ranOn.remove(node);
    if (own.failedOn.size() < MOST_REMEMBERED) {
      own.failedOn.add(node);
    }
    if (soon) {
      Streak streak = streaks.computeIfAbsent(node, none -> new Streak());
      streak.since = streak.jobs.isEmpty() ? now : streak.since;
      streak.failedAt = now;
      streak.probeAt = now + restOf(streak);
      streak.jobs.add(job);
      if (streak.jobs.size() > MOST_REMEMBERED) {
        streak.jobs.remove();
      }
    }
  }

  /**
   * A container has ended well, or has lasted. If it started before the node began to fail, it
   * clears nothing.
   */
  void ranWell(N node, String job, long startedAt) {
    Streak streak = streaks.get(node);
    Job own = jobs.get(job);
    if (own != null && own.failedOn.contains(node)) {
      own.ranWhereItFailed = true;
    }
    if (streak != null && startedAt < streak.since) {
      return;
    }
    streaks.remove(node);
    if (own != null) {
      own.failedOn.remove(node);
      if (own.ranOn.size() < MOST_REMEMBERED) {
        own.ranOn.add(node);
      }
    }
  }

  boolean hasFailed(N node, String job) {
    Job own = jobs.get(job);
    return own != null && own.failedOn.contains(node);
  }

  /**
   * The jobs that have lately failed again and again on one node and on no other, with that node.
   * In a full cluster its room is the only room, and would use up all that the job may lose.
   */
  Map<String, N> keptOff(long now) {
    Map<String, N> kept = new HashMap<>();
    streaks.forEach(
        (node, streak) -> {
          for (String name : streak.jobs) {
            Job job = jobs.get(name);
            int further = Collections.frequency(streak.jobs, name) - FAILURES_TO_COME_LAST;
            if (job != null
                && further >= 0
                && job.failedOn.equals(Collections.singleton(node))
                && !job.ranWhereItFailed
                && now - job.failedAt < KEPT_OFF_MILLIS << Math.min(further, MOST_DOUBLINGS)) {
              kept.put(name, node);
            }
          }
        });
    return kept;
  }

  /** The nodes that some job has failed on. */
  Set<N> nodes() {
    Set<N> all = new HashSet<>(streaks.keySet());
    jobs.values().forEach(job -> all.addAll(job.failedOn));
    return all;
  }

  /**
   * The nodes that have failed enough to be blamed, if their jobs are not. The earliest come first.
   */
  List<N> suspects() {
    return streaks.entrySet().stream()
        .filter(one -> one.getValue().jobs.size() >= FAILURES_TO_COME_LAST)
        .map(Map.Entry::getKey)
        .collect(Collectors.toList());
  }

  /** The jobs that have failed on a suspect, and are not yet known to run well elsewhere. */
  Set<String> unprovenJobs() {
    return suspects().stream()
        .flatMap(node -> streakOf(node).jobs.stream())
        .filter(job -> jobs.containsKey(job) && !requireNonNull(jobs.get(job)).runsWellElsewhere())
        .collect(Collectors.toSet());
  }

  Standing standingOf(N node) {
    Streak streak = streaks.get(node);
    int proven = 0;
    List<String> onlyHere = new ArrayList<>();
    for (String name : streak == null ? Collections.<String>emptyList() : streak.jobs) {
      Job job = jobs.get(name);
      if (job != null && job.runsWellElsewhere()) {
        proven++;
      } else if (job != null && job.failedOn.size() == 1) {
        onlyHere.add(name);
      }
    }
    int failures =
        proven + (proven > 0 || new HashSet<>(onlyHere).size() > 1 ? onlyHere.size() : 0);
    return failures >= FAILURES_TO_BE_SET_ASIDE
        ? Standing.SET_ASIDE
        : failures >= FAILURES_TO_COME_LAST ? Standing.LAST : Standing.SOUND;
  }

  /**
   * The nodes on which jobs have just failed that have failed nowhere else. It takes a minute to
   * learn who is at fault, and meanwhile a whole wave of another job's could go there.
   */
  Set<N> doubtful(long now) {
    return suspects().stream()
        .filter(node -> now - streakOf(node).failedAt < SOON_MILLIS)
        .filter(
            node ->
                streakOf(node).jobs.stream()
                        .map(jobs::get)
                        .filter(
                            job -> job != null && job.failedOn.size() == 1 && !job.ranWhereItFailed)
                        .count()
                    >= FAILURES_TO_COME_LAST)
        .collect(Collectors.toSet());
  }

  /** Whether a node may have one container, to show that it works again. */
  boolean isProbeDue(N node, long now) {
    Streak streak = streaks.get(node);
    return streak != null && now >= streak.probeAt;
  }

  /** The next comes twice as late, and never before this one could have proved the node sound. */
  void probed(N node, long now) {
    Streak streak = streakOf(node);
    streak.probes++;
    streak.probeAt = now + restOf(streak);
  }

  void forget(N node) {
    streaks.remove(node);
    for (Job job : jobs.values()) {
      job.failedOn.remove(node);
      job.ranOn.remove(node);
    }
  }

  /** A job is kept while a node's streak names it, since that rests on what is known of the job. */
  void forgetOld(long now) {
    streaks.values().removeIf(streak -> now - streak.failedAt >= FORGOTTEN_MILLIS);
    Set<String> named = new HashSet<>();
    streaks.values().forEach(streak -> named.addAll(streak.jobs));
    jobs.entrySet()
        .removeIf(
            job ->
                now - job.getValue().failedAt >= FORGOTTEN_MILLIS && !named.contains(job.getKey()));
  }

  private long restOf(Streak streak) {
    return FIRST_PROBE_MILLIS << Math.min(streak.probes, MOST_DOUBLINGS);
  }

  private Streak streakOf(N node) {
    return requireNonNull(streaks.get(node));
  }
}
