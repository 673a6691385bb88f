package io.heddle.tools.advise;

import io.heddle.tools.replay.JobTime;
import io.heddle.tools.replay.Times;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * How some jobs' times differ between two replays. Times are those of the jobs that finish in both.
 *
 * @param rescued the jobs that finish only in the second
 * @param stranded those that finish only in the first
 * @param sooner the jobs that end noticeably sooner
 * @param later likewise
 * @param worstDelay the most milliseconds that one job loses
 */
public record Difference(
    Times before, Times after, int rescued, int stranded, int sooner, int later, long worstDelay) {
  /** Smaller differences come and go with the order of heartbeats. */
  static final double LEAST_SHARE = 0.05;

  static final long LEAST_MILLIS = 2000;

  private static final long SEVERE_MILLIS = 60_000;

  /** Takes the same jobs in the same order. */
  static Difference of(List<JobTime> first, List<JobTime> second, Predicate<JobTime> among) {
    List<JobTime> before = new ArrayList<>();
    List<JobTime> after = new ArrayList<>();
    int rescued = 0;
    int stranded = 0;
    int sooner = 0;
    int later = 0;
    long worst = 0;
    for (int i = 0; i < first.size(); i++) {
      JobTime was = first.get(i);
      JobTime is = second.get(i);
      if (!among.test(was)) {
        continue;
      }
      if (was.finished() && is.finished()) {
        before.add(was);
        after.add(is);
        long delay = is.millis() - was.millis();
        sooner += isNoticeable(-delay, was.millis(), 1) ? 1 : 0;
        later += isNoticeable(delay, was.millis(), 1) ? 1 : 0;
        worst = Math.max(worst, delay);
      } else {
        rescued += is.finished() ? 1 : 0;
        stranded += was.finished() ? 1 : 0;
      }
    }
    return new Difference(
        Times.ofJobs(before), Times.ofJobs(after), rescued, stranded, sooner, later, worst);
  }

  /**
   * Says whether the second replay is better: no job is stranded, and either one is rescued or one
   * of the groups concerned gains noticeably, even after what all other jobs lose.
   */
  static boolean helps(
      List<JobTime> first, List<JobTime> second, List<Predicate<JobTime>> concerned) {
    Difference all = of(first, second, job -> true);
    return all.stranded == 0
        && (all.rescued > 0
            || concerned.stream()
                .map(group -> of(first, second, group))
                .anyMatch(
                    own ->
                        isNoticeable(
                            Math.min(all.saved(), own.saved()),
                            own.before.total(),
                            own.before.count())));
  }

  private static boolean isNoticeable(long millis, long of, int jobs) {
    return millis > 0 && millis >= LEAST_SHARE * of && millis >= LEAST_MILLIS * jobs;
  }

  /** Returns the milliseconds that these jobs gain together. */
  public long saved() {
    return before.total() - after.total();
  }

  /** Says whether these jobs take twice as long, and a minute longer. */
  boolean isSevereLoss() {
    return -saved() > Math.max(before.total(), SEVERE_MILLIS * before.count());
  }

  /** Says whether these jobs gain or lose enough to tell of. */
  public boolean isNoticeable() {
    return rescued + stranded > 0
        || isNoticeable(Math.abs(saved()), before.total(), before.count());
  }
}
