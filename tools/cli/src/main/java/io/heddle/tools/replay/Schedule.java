package io.heddle.tools.replay;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.workload.Job;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Where and when one scheme ran a history's containers.
 *
 * @param runs in the order of their starts
 * @param asked how many containers the history has
 * @param jobs one for each of the history's applications, in order of submission
 * @param takenBack further runs, which were in lent room and were cut short
 * @param rented when an autoscaler had each host; empty without one
 */
public record Schedule(
    Scheme scheme,
    List<Run> runs,
    int asked,
    List<JobTime> jobs,
    List<Run> takenBack,
    List<Bill.Period> rented) {
  /** Returns how many containers were still waiting when nothing else was left to happen. */
  public int neverStarted() {
    return asked - runs.size();
  }

  public Times waits() {
    return Times.ofWaits(runs);
  }

  public Times jobTimes() {
    return Times.ofJobs(jobs);
  }

  /** Returns the times of each kind of application, in the order of the kinds. */
  public <K extends Comparable<K>> Map<K, Times> jobTimesBy(Function<JobTime, K> kind) {
    return jobs.stream()
        .collect(
            Collectors.groupingBy(
                kind,
                TreeMap::new,
                Collectors.collectingAndThen(Collectors.toList(), Times::ofJobs)));
  }

  /** Returns the waits of each kind of job of which any container has started. */
  public <K> Map<K, Times> waitsBy(Function<Job, K> kind) {
    return runs.stream()
        .collect(
            Collectors.groupingBy(
                run -> kind.apply(run.job()),
                Collectors.collectingAndThen(Collectors.toList(), Times::ofWaits)));
  }
}
