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

  /**
   * The victims that are stopping and until when at most, by partition, queue or job, and whether
   * that gets nothing.
   */
  private final Map<List<Object>, Map<RMContainer, Long>> stopping = new HashMap<>();

  Losers(NodeTable nodes, Clock clock) {
    this.nodes = nodes;
    this.clock = clock;
  }

  /**
   * A queue that has lost to another comes after it, and only a reservation could put it first. But
   * a gang needs all the room, and a job's own queue may well put it first again.
   */
  void add(RMContainer victim, FiCaSchedulerApp app, RoundPlan plan, boolean forGang) {
    Object loser = plan.neighbours == null ? app.getQueue() : app;
    stopping
        .computeIfAbsent(
            Arrays.asList(plan.partition, loser, forGang || plan.neighbours != null),
            none -> new HashMap<>())
        .put(victim, clock.millis() + PreemptionRound.STOPPING_MILLIS);
  }

  boolean mayRun(FiCaSchedulerApp app, Pool pool) {
    return !has(pool, app, true) && !has(pool, app.getQueue(), true);
  }

  /** Whether it may reserve a node, or have one held. */
  boolean maySaveUp(FiCaSchedulerApp app, Pool pool) {
    return mayRun(app, pool) && !has(pool, app.getQueue(), false);
  }

  private boolean has(Pool pool, Object loser, boolean getsNothing) {
    return !stopping.isEmpty() && stopping.containsKey(Arrays.asList(pool, loser, getsNothing));
  }

  /**
   * Follows a pass, and says whether anyone is let go.
   *
   * @param offered whether everyone else has had the chance to take what is free
   */
  boolean forget(long now, boolean offered) {
    stopping
        .values()
        .forEach(
            victims ->
                victims
                    .entrySet()
                    .removeIf(
                        one -> one.getValue() <= now || (offered && hasStopped(one.getKey()))));
    return stopping.values().removeIf(Map::isEmpty);
  }

  private boolean hasStopped(RMContainer victim) {
    TrackedNode node = nodes.get(victim.getNodeId());
    return node == null || !node.node.isValidContainer(victim.getContainerId());
  }
}
