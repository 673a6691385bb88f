package io.heddle.tools.workload;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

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

  /** Says whether the use of any container was measured. */
  public boolean hasUse() {
    return jobs.stream().anyMatch(job -> job.use() != null);
  }

  /** Returns the queues' names, sorted. */
  public List<String> queues() {
    return jobs.stream().map(job -> job.owner().queue()).distinct().sorted().toList();
  }

  /** Returns the jobs of each application, in order of submission. */
  public List<List<Job>> applications() {
    List<List<Job>> applications = new ArrayList<>();
    Map<Job.Owner, List<Job>> named = new HashMap<>();
    for (Job job : jobs) {
      List<Job> own = named.get(job.owner());
      if (own == null) {
        own = new ArrayList<>();
        applications.add(own);
        if (!job.owner().name().isEmpty()) {
          named.put(job.owner(), own);
        }
      }
      own.add(job);
    }
    return applications;
  }

  /** Returns the sizes, in order of first use. */
  public List<Size> sizes() {
    return jobs.stream().map(Job::size).distinct().toList();
  }
}
