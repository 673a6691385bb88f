package io.heddle.rm.feature.preempt;

import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Pool;
import io.heddle.rm.nodes.TrackedNode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * Who has just lost containers, and must not take back what those have freed. A victim's end frees
 * headroom at once, and its room only once its node has stopped it.
 */
final class Losers {
  private final NodeTable nodes;
  private final Clock clock;

  /** The victims that are stopping and until when at most, by partition and queue or job. */
  private final Map<List<Object>, Map<RMContainer, Long>> stopping = new HashMap<>();

  Losers(NodeTable nodes, Clock clock) {
    this.nodes = nodes;
    this.clock = clock;
  }

  void add(RMContainer victim, FiCaSchedulerApp app, RoundPlan plan) {
    stopping
        .computeIfAbsent(
            Arrays.asList(plan.partition, plan.neighbours == null ? app.getQueue() : app),
            none -> new HashMap<>())
        .put(victim, clock.millis() + PreemptionRound.STOPPING_MILLIS);
  }

  /** Whether it has lost to a job of its own queue, whose order may well put it first again. */
  boolean hasLostToNeighbour(FiCaSchedulerApp app, Pool pool) {
    return !stopping.isEmpty() && stopping.containsKey(Arrays.asList(pool, app));
  }

  boolean hasLostToOtherQueue(FiCaSchedulerApp app, Pool pool) {
    return !stopping.isEmpty() && stopping.containsKey(Arrays.asList(pool, app.getQueue()));
  }

  /** Follows a whole pass, in which others could take the room. Says whether anyone is let go. */
  boolean forgetStopped(long now) {
    stopping
        .values()
        .forEach(
            victims ->
                victims
                    .entrySet()
                    .removeIf(one -> one.getValue() <= now || hasStopped(one.getKey())));
    return stopping.values().removeIf(Map::isEmpty);
  }

  private boolean hasStopped(RMContainer victim) {
    TrackedNode node = nodes.get(victim.getNodeId());
    return node == null || !node.node.isValidContainer(victim.getContainerId());
  }
}
