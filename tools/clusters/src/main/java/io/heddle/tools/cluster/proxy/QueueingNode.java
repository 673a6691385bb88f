package io.heddle.tools.cluster.proxy;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.PriorityQueue;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * A synthetic node with a NodeManager's queue: containers start first in, first out as memory and
 * vcores allow, and are killed when the queue is full or the ResourceManager trims it.
 */
public final class QueueingNode {
  /** What runs in a container. */
  public interface Work {
    /** Returns when the work ends. */
    long started(long now);

    void killed();
  }

  private record Job(Container container, Work work, long endsAt) {}

  private final SimCluster cluster;
  private final SimNode node;
  private final Deque<Job> queue = new ArrayDeque<>();
  private final PriorityQueue<Job> running =
      new PriorityQueue<>(Comparator.comparingLong(Job::endsAt));
  private final Resource free;

  public QueueingNode(SimCluster cluster, SimNode node) {
    this.cluster = cluster;
    this.node = node;
    this.free = Resource.newInstance(node.capacity());
    node.report(
        status -> {
          OpportunisticContainersStatus load = OpportunisticContainersStatus.newInstance();
          load.setOpportQueueCapacity(Scheme.QUEUE_CAPACITY);
          load.setWaitQueueLength(queue.size());
          load.setQueuedOpportContainers(queue.size());
          load.setRunningOpportContainers(running.size());
          status.setOpportunisticContainersStatus(load);
        });
  }

  /** Adds nodes to a cluster, which has their first reports when this returns. */
  public static Map<NodeId, QueueingNode> addTo(SimCluster cluster, int count, Resource capacity) {
    Map<NodeId, QueueingNode> added = new LinkedHashMap<>();
    for (SimNode node : cluster.addNodes(count, capacity)) {
      added.put(node.id(), new QueueingNode(cluster, node));
      node.heartbeat();
    }
    cluster.drain();
    return added;
  }

  public void launch(Container container, Work work, long now) {
    advanceTo(now);
    node.launch(container);
    Job job = new Job(container, work, 0);
    if (queue.size() >= Scheme.QUEUE_CAPACITY) {
      kill(job);
    } else {
      queue.add(job);
      startQueued(now);
    }
  }

  /** Reports, and obeys the ResourceManager's limit on the queue. */
  public void heartbeat(long now) {
    advanceTo(now);
    node.heartbeat();
    int limit =
        cluster
            .context()
            .getNodeManagerQueueLimitCalculator()
            .createContainerQueuingLimit()
            .getMaxQueueLength();
    while (limit >= 0 && queue.size() > limit) {
      kill(queue.removeLast());
    }
  }

  private void advanceTo(long now) {
    while (!running.isEmpty() && running.element().endsAt <= now) {
      Job done = running.remove();
      node.finish(done.container.getId(), ContainerExitStatus.SUCCESS);
      Resources.addTo(free, done.container.getResource());
      startQueued(done.endsAt);
    }
  }

  private void startQueued(long now) {
    while (!queue.isEmpty() && Resources.fitsIn(queue.element().container.getResource(), free)) {
      Job job = queue.remove();
      Resources.subtractFrom(free, job.container.getResource());
      running.add(new Job(job.container, job.work, job.work.started(now)));
    }
  }

  private void kill(Job job) {
    node.finish(job.container.getId(), ContainerExitStatus.KILLED_BY_CONTAINER_SCHEDULER);
    job.work.killed();
  }
}
