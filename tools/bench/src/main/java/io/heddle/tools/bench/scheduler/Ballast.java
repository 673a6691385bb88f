package io.heddle.tools.bench.scheduler;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * The long-running work that makes a cluster as full as a case needs. It is put on the nodes
 * directly, so every scheme starts from the same state. Each sixteenth of a node's memory and
 * cores, and each GPU, is taken by its own throw of the dice: some nodes are full, and some are
 * not.
 */
final class Ballast {
  static final int SLOTS = 16;
  static final int SLOT_MB = 4096;
  static final int SLOT_VCORES = 2;
  static final int GPUS = 8;

  private final SimCluster cluster;
  private final int resources;
  private final List<SimApp> owners;

  Ballast(SimCluster cluster, int resources) {
    this.cluster = cluster;
    this.resources = resources;
    owners = FourQueues.QUEUES.stream().map(queue -> cluster.startApp(queue, "ballast")).toList();
  }

  static Resource size(int resources, long slotsOfMemory, long slotsOfCores, long gpus) {
    Resource size = Resource.newInstance(slotsOfMemory * SLOT_MB, (int) slotsOfCores * SLOT_VCORES);
    if (resources > 1) {
      size.setResourceValue(FourQueues.GPU, gpus);
    }
    return size;
  }

  /**
   * Adds to the ballast until it takes this share of the cluster, which must have no other work.
   */
  void raiseTo(double share) {
    Random dice = new Random(1);
    int count = 0;
    for (SimNode each : cluster.nodes()) {
      FiCaSchedulerNode node = cluster.scheduler().getNode(each.id());
      long memory = taken(dice, SLOTS, share);
      long cores = taken(dice, SLOTS, share);
      Resource wanted = size(resources, memory, cores, taken(dice, GPUS, share));
      Resource more = Resources.subtract(wanted, node.getAllocatedResource());
      if (more.getMemorySize() > 0) {
        place(owners.get(count++ % owners.size()), more, node);
      }
    }
    cluster.drain();
  }

  private static long taken(Random dice, int parts, double share) {
    return dice.doubles(parts).filter(thrown -> thrown < share).count();
  }

  private void place(SimApp owner, Resource size, FiCaSchedulerNode node) {
    SchedulingRequest request =
        SchedulingRequest.newBuilder()
            .priority(Priority.newInstance(0))
            .allocationTags(Set.of())
            .resourceSizing(ResourceSizing.newInstance(1, size))
            .build();
    CapacityScheduler scheduler = cluster.scheduler();
    if (!scheduler.attemptAllocationOnNode(
        scheduler.getApplicationAttempt(owner.attemptId()), request, node)) {
      throw new ClusterException("The scheduler refused " + size + " on " + node);
    }
  }
}
