package io.heddle.tools.workload;

import java.util.Comparator;
import java.util.List;

/** What a cluster was asked to run, in order of submission. */
public record History(List<Job> jobs) {
  public History {
    if (jobs.isEmpty()) {
      throw new IllegalArgumentException("a history needs a job");
    }
    jobs = jobs.stream().sorted(Comparator.comparingLong(Job::submit)).toList();
  }

  /** Returns the time of the first submission. */
  public long start() {
    return jobs.get(0).submit();
  }

  /** Returns the milliseconds from the first submission to the last. */
  public long span() {
    return jobs.get(jobs.size() - 1).submit() - start();
  }

  public int containers() {
    return jobs.stream().mapToInt(Job::count).sum();
  }

  /** Returns the queues' names, sorted. */
  public List<String> queues() {
    return jobs.stream().map(job -> job.owner().queue()).distinct().sorted().toList();
  }

  /** Returns the sizes, in order of first use. */
  public List<Size> sizes() {
    return jobs.stream().map(Job::size).distinct().toList();
  }
}
