package io.heddle.rm.feature.lending;

import io.heddle.rm.report.SchedulerMetrics;
import org.apache.hadoop.metrics2.lib.MutableCounterLong;
import org.apache.hadoop.metrics2.lib.MutableGaugeLong;

/** What lending adds to the scheduler's metrics. */
final class LendingMetrics {
  final MutableCounterLong borrowedContainers;
  final MutableCounterLong takenBackContainers;
  final MutableCounterLong takenBackMbSeconds;
  final MutableCounterLong dryRunTakenBackMb;
  private final MutableGaugeLong lentMb;
  private final MutableGaugeLong lentVcores;
  private final MutableGaugeLong borrowedMb;
  private final MutableCounterLong borrowedMbSeconds;
  private final MutableGaugeLong dryRunLentMb;
  private long reportedAt;

  LendingMetrics(SchedulerMetrics all) {
    lentMb = all.gauge("LentMB", "Memory that nodes lend now, borrowed or free");
    lentVcores = all.gauge("LentVCores", "Vcores that nodes lend now, borrowed or free");
    borrowedMb = all.gauge("BorrowedMB", "Memory of the containers in lent room");
    borrowedContainers = all.counter("BorrowedContainers", "Containers placed in lent room");
    borrowedMbSeconds = all.counter("BorrowedMBSeconds", "Work done in lent room, lost or not");
    takenBackContainers =
        all.counter("TakenBackContainers", "Borrowed containers that were preempted when use rose");
    takenBackMbSeconds = all.counter("TakenBackMBSeconds", "Work lost with those containers");
    dryRunLentMb = all.gauge("DryRunLentMB", "Memory that nodes would lend now");
    dryRunTakenBackMb = all.counter("DryRunTakenBackMB", "Memory that would have been taken back");
  }

  void report(Room offered, Room borrowed, LendingSettings settings, long now) {
    Room lent = settings.lends ? borrowed.plus(offered) : borrowed;
    borrowedMbSeconds.incr(borrowedMb.value() * (now - reportedAt) / 1000);
    borrowedMb.set(borrowed.memoryMb);
    lentMb.set(lent.memoryMb);
    lentVcores.set(lent.vcores);
    dryRunLentMb.set(settings.dryRun ? offered.memoryMb : 0);
    reportedAt = now;
  }
}
