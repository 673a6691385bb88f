package io.heddle.rm.nodes;

import io.heddle.rm.score.LoadLimits;
import java.util.function.LongSupplier;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/** Holds what a NodeManager measured, and its newest containers, against a policy's limits. */
final class LoadGuard {
  private final LoadLimits limits;
  private final LongSupplier wallClockMillis;

  LoadGuard(LoadLimits limits, LongSupplier wallClockMillis) {
    this.limits = limits;
    this.wallClockMillis = wallClockMillis;
  }

  boolean isOverloaded(SchedulerNode node) {
    if (!limits.isOn()) {
      return false;
    }
    // The measurement is of the whole machine, in busy cores and MB, whatever YARN was given of it.
    Resource machine = node.getRMNode().getPhysicalResource();
    Resource total = node.getTotalResource();
    double cores = sizeOr(machine == null ? 0 : machine.getVirtualCores(), total.getVirtualCores());
    double memory = sizeOr(machine == null ? 0 : machine.getMemorySize(), total.getMemorySize());
    ResourceUtilization measured = node.getNodeUtilization();
    double cpuShare = measured == null ? 0 : Math.max(0, measured.getCPU()) / cores;
    double memoryShare = measured == null ? 0 : Math.max(0, measured.getPhysicalMemory()) / memory;

    // A vcore is a share of the machine: less than a core where there are more vcores than cores.
    double vcores = Math.max(cores, total.getVirtualCores());
    long now = wallClockMillis.getAsLong();
    for (RMContainer container : node.getCopiedListOfRunningContainers()) {
      if (limits.isTooNew(now - container.getCreationTime())) {
        Resource size = container.getContainer().getResource();
        cpuShare += size.getVirtualCores() / vcores;
        memoryShare += size.getMemorySize() / memory;
      }
    }
    return limits.areExceededBy(cpuShare, memoryShare);
  }

  private static double sizeOr(long reported, long fallback) {
    return (double) Math.max(1, reported > 0 ? reported : fallback);
  }
}
