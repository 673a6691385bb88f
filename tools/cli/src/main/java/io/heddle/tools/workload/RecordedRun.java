package io.heddle.tools.workload;

import io.heddle.rm.history.Asked;
import io.heddle.rm.history.JobRun;
import io.heddle.rm.history.Role;
import io.heddle.rm.history.SizeUse;
import io.heddle.tools.workload.Job.Owner;
import io.heddle.tools.workload.Job.Use;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one application's history lines add to a history: when its containers were asked for, and
 * what they used. Jobs come and go with the log's own times, as if the master had not waited.
 */
final class RecordedRun {
  private final JobLog.Entry entry;
  private final JobRun run;
  private final OpenAsks open;

  /**
   * Asks before {@code logStart} are passed over, since their grants may be missing from the log.
   */
  RecordedRun(JobLog.Entry entry, JobRun run, long logStart) {
    this.entry = entry;
    this.run = run;
    this.open =
        new OpenAsks(
            entry.asks().stream().filter(ask -> ask.at + entry.zoneMillis >= logStart).toList(),
            entry.takeovers());
  }

  /**
   * Moves each task from its grant to its ask.
   *
   * @param granted the application's containers, one job each
   * @param masterWait how much earlier than in the log they stand
   * @param opportunistic those that never were among the scheduler's asks
   */
  List<Job> complete(List<Job> granted, long masterWait, Set<Job> opportunistic) {
    List<Job> jobs = new ArrayList<>();
    long lastEnd = Long.MIN_VALUE;
    long lastEndUnwaited = Long.MIN_VALUE;
    for (Job job : granted.stream().sorted(Comparator.comparingLong(Job::submit)).toList()) {
      long grant = job.submit() + masterWait - entry.zoneMillis;
      if (job.master()) {
        open.masterStarts(grant);
        jobs.add(job.measured(useOf(job.size(), true)));
        continue;
      }
      OptionalLong ask =
          opportunistic.contains(job) ? OptionalLong.empty() : open.grant(job.size(), grant);
      Job task = ask.isPresent() ? job.askedEarlierBy(grant - ask.getAsLong()) : job;
      jobs.add(task.measured(useOf(job.size(), false)));
      lastEnd = Math.max(lastEnd, job.submit() + job.duration());
      lastEndUnwaited = Math.max(lastEndUnwaited, task.submit() + task.duration());
    }
    // A replay keeps a lone master until its tasks end. It must not bring their old waits along.
    long waited = lastEnd - lastEndUnwaited;
    if (jobs.stream().filter(Job::master).count() == 1 && jobs.get(0).master()) {
      jobs.set(0, jobs.get(0).lasting(Math.max(0, jobs.get(0).duration() - waited)));
    }
    return jobs;
  }

  /** Call it after {@link #complete}. */
  long neverGranted() {
    return open.neverGranted();
  }

  /**
   * Makes jobs from these lines alone, for logs without the containers' own. Each container runs
   * for the mean time of its role and size, and the earliest asks are the ones that were granted.
   */
  List<Job> estimate(Owner owner) {
    long submit = run.last.job.submittedAt;
    List<Asked> asks = entry.asks();
    long masterLife = 0;
    for (SizeUse use : run.sizes) {
      masterLife += use.role == Role.MASTER ? life(use) : 0;
    }
    long firstAsk =
        asks.stream()
            .filter(ask -> ask.role != Role.MASTER)
            .mapToLong(ask -> ask.at)
            .min()
            .orElse(Long.MAX_VALUE);
    long masterWait =
        masterLife == 0 ? 0 : Math.max(0, Math.min(firstAsk, run.last.at - masterLife) - submit);
    List<Job> jobs = new ArrayList<>();
    for (SizeUse use : run.sizes) {
      if (use.containers == 0 || use.size.mb == 0) {
        continue;
      }
      if (use.role == Role.MASTER) {
        double waited = run.waitedSeconds.values().stream().mapToDouble(time -> time * 1000).sum();
        long tasksWaited = Math.max(0, Math.round(waited) - masterWait);
        jobs.add(0, job(owner, use, submit, Math.max(0, life(use) - tasksWaited), 1, true));
        continue;
      }
      long each = life(use) / use.containers;
      long left = use.containers;
      for (Asked ask : asks) {
        if (left > 0 && ask.count > 0 && ask.role == use.role && ask.size.equals(use.size)) {
          jobs.add(job(owner, use, ask.at - masterWait, each, Math.min(left, ask.count), true));
          left -= ask.count;
        }
      }
      if (left > 0) {
        jobs.add(job(owner, use, submit, each, left, false));
      }
    }
    return jobs;
  }

  /** The milliseconds of all of them together. */
  private static long life(SizeUse use) {
    return Math.round(use.totals.allocatedMbSeconds * 1000 / Math.max(1, use.size.mb));
  }

  private Job job(Owner owner, SizeUse use, long at, long duration, long count, boolean known) {
    return new Job(
        entry.file,
        entry.line,
        at + entry.zoneMillis,
        duration,
        owner,
        OpenAsks.sizeOf(use.size),
        (int) Math.min(count, Limits.CONTAINERS + 1),
        use.role == Role.MASTER,
        false,
        known,
        useOf(use));
  }

  /**
   * A container's own lines do not tell maps from reducers of one size, so those share a figure.
   */
  private @Nullable Use useOf(Size size, boolean master) {
    Size key = OpenAsks.asInLines(size);
    return run.sizes.stream()
        .filter(use -> (use.role == Role.MASTER) == master && OpenAsks.sizeOf(use.size).equals(key))
        .reduce(SizeUse::plus)
        .map(RecordedRun::useOf)
        .orElse(null);
  }

  private static @Nullable Use useOf(SizeUse use) {
    return use.totals.isMeasured() ? new Use(use.peakMb, use.peakCpus) : null;
  }
}
