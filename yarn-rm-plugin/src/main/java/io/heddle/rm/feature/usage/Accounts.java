package io.heddle.rm.feature.usage;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.history.JobDetails;
import io.heddle.rm.history.JobRun;
import io.heddle.rm.history.JobSizes;
import io.heddle.rm.history.KnownJobs;
import io.heddle.rm.history.Present;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.jspecify.annotations.Nullable;

/** The accounts of running applications, and the little that is kept of ended ones. Thread-safe. */
final class Accounts implements KnownJobs {
  static final int MOST_ENDED = 5000;

  /** Of so many recurring jobs the peaks are kept, long after their runs are forgotten. */
  static final int MOST_JOBS = 10_000;

  /** The runs of one job. */
  private static final class Runs {
    static final Runs NONE = new Runs(JobSizes.NONE, null, true);

    final JobSizes sizes;
    final @Nullable String lastViewers;
    final boolean sameViewers;

    Runs(JobSizes sizes, @Nullable String lastViewers, boolean sameViewers) {
      this.sizes = sizes;
      this.lastViewers = lastViewers;
      this.sameViewers = sameViewers;
    }

    Runs plus(JobRun run, String viewers) {
      return new Runs(
          sizes.plus(run),
          viewers,
          sameViewers && (lastViewers == null || lastViewers.equals(viewers)));
    }
  }

  final Map<ApplicationId, Account> running = new ConcurrentHashMap<>();

  /** The oldest first. These two are guarded by this object's monitor. */
  private final Map<String, JobRun> ended = new LinkedHashMap<>();

  private final Map<List<String>, Runs> jobs = new LinkedHashMap<>();

  /** No more than there were applications when this ResourceManager became active. */
  private final Set<String> recovered = ConcurrentHashMap.newKeySet();

  private final LongSupplier wallMillis;
  private final LongSupplier stepMb;

  Accounts(LongSupplier wallMillis, LongSupplier stepMb) {
    this.wallMillis = wallMillis;
    this.stepMb = stepMb;
  }

  synchronized void retire(ApplicationId id, Account account, JobRun run) {
    if (account.recovered) {
      recovered.add(run.last.id());
    }
    running.remove(id);
    keep(ended, run.last.id(), run, MOST_ENDED);
    if (!run.sizes.isEmpty()) {
      Runs earlier = jobs.remove(account.recurringKey);
      keep(
          jobs,
          account.recurringKey,
          (earlier == null ? Runs.NONE : earlier).plus(run, account.viewers()),
          MOST_JOBS);
    }
  }

  private static <K, V> void keep(Map<K, V> oldestFirst, K key, V value, int most) {
    oldestFirst.put(key, value);
    if (oldestFirst.size() > most) {
      oldestFirst.remove(oldestFirst.keySet().iterator().next());
    }
  }

  @Override
  public List<JobRun> all() {
    List<Account> open;
    List<JobRun> all;
    synchronized (this) {
      open = new ArrayList<>(running.values());
      all = new ArrayList<>(ended.values());
    }
    long now = wallMillis.getAsLong();
    open.forEach(account -> all.add(account.run(now)));
    return all;
  }

  @Override
  public synchronized @Nullable JobRun find(String applicationId) {
    Account account = running.get(ApplicationId.fromString(applicationId));
    return account == null ? ended.get(applicationId) : account.run(wallMillis.getAsLong());
  }

  @Override
  public List<JobDetails> detailsOf(List<JobRun> runs) {
    List<List<String>> keys =
        runs.stream().map(run -> run.last.job.recurringKey()).collect(Collectors.toList());
    Map<List<String>, Runs> known = new HashMap<>();
    List<Account> open;
    synchronized (this) {
      keys.forEach(key -> known.put(key, jobs.getOrDefault(key, Runs.NONE)));
      open = new ArrayList<>(running.values());
    }
    long now = wallMillis.getAsLong();
    for (Account account : open) {
      known.computeIfPresent(
          account.recurringKey, (key, sum) -> sum.plus(account.run(now), account.viewers()));
    }
    List<JobDetails> details = new ArrayList<>();
    for (int i = 0; i < runs.size(); i++) {
      JobRun run = runs.get(i);
      Account account = running.get(ApplicationId.fromString(run.last.id()));
      Runs all = requireNonNull(known.get(keys.get(i)));
      details.add(
          new JobDetails(
              account == null ? recovered.contains(run.last.id()) : account.recovered,
              account == null ? Present.NONE : account.present(now),
              all.sizes.adviceFor(run, stepMb.getAsLong()),
              all.sameViewers));
    }
    return details;
  }
}
