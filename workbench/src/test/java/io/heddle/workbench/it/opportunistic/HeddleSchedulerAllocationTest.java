package io.heddle.workbench.it.opportunistic;

import io.heddle.workbench.cluster.sim.SimCluster;

/** The same behaviour under HeddleScheduler. */
class HeddleSchedulerAllocationTest extends AllocationTest {
  @Override
  SimCluster.Builder configure(SimCluster.Builder builder) {
    return builder.heddle();
  }
}
