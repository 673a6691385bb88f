package io.heddle.tools.bench.busy;

import io.heddle.tools.bench.shared.CpuClock;
import io.heddle.tools.cluster.sim.SimCluster;

/** Measures a {@link HardCase} from the moment at which it is made. */
final class CostMeter {
  private final LockMeter lock;
  private final CpuClock clock;

  CostMeter(SimCluster cluster) {
    lock = LockMeter.on(cluster);
    clock = new CpuClock();
  }

  HardCase.Cost per(long units) {
    return new HardCase.Cost(1000 * clock.seconds() / (double) units, lock.takeLongestMillis());
  }
}
