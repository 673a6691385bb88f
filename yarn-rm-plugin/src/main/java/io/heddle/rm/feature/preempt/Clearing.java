package io.heddle.rm.feature.preempt;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.LimitsSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** One node that preemption is clearing for one container, and that has a hold for it meanwhile. */
final class Clearing {
  final TrackedNode node;
  final Partition partition;
  final Ask ask;
  final RoundPlan.Kind kind;

  /** Null unless it is within a queue. */
  final @Nullable FiCaSchedulerApp debtor;

  /** Those that have been warned, and since when. */
  final Map<RMContainer, Long> warned = new LinkedHashMap<>();

  /**
   * For each queue that it concerns, by path: what the victims have yet to give back, less what the
   * container will take.
   */
  final Map<String, Resource> gains = new HashMap<>();

  /** Whether the ask has had a container there meanwhile, so that this is for its next. */
  boolean hasServed;

  /** Whether it only keeps the room of Hadoop's kills, so that a container anywhere ends it. */
  boolean endsWithAnyGrant;

  /** Whether it has killed anything. */
  boolean hasKilled;

  /** When it is given up, unless a round finds that there is more to clear. */
  long expiry;

  /** Until when the node is taken to suit the ask without another look. */
  long suitsUntil = Long.MIN_VALUE;

  Clearing(TrackedNode node, Ask ask, RoundPlan plan) {
    this.kind = plan.kind;
    this.debtor = plan.debtor();
    this.node = node;
    this.partition = node.home();
    this.ask = ask;
  }

  boolean stands() {
    return ask.holds(node);
  }

  /** Whether it stands, and its node has room. */
  boolean isClear() {
    return stands() && node.hasFree(ask.size());
  }

  boolean hasHeadroom(LimitsSource limits) {
    return !limits
        .inHadoop(partition.name())
        .lacksHeadroom(ask.app, ask.resource, true, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
  }

  boolean onlyHoldsFreeRoom() {
    return !hasKilled && warned.isEmpty();
  }

  boolean hasVictimsLeft() {
    return !warned.keySet().stream().allMatch(RMContainer::completed);
  }

  /** Brings {@link #gains} up to date. A reservation is charged already. */
  void count(Asks asks) {
    gains.clear();
    if (!ask.hasReserved(node)) {
      gain(ask.app, Resources.negate(ask.resource));
    }
    for (RMContainer victim : warned.keySet()) {
      FiCaSchedulerApp app = victim.completed() ? null : asks.applicationOf(victim);
      if (app != null) {
        gain(app, victim.getAllocatedResource());
      }
    }
  }

  private void gain(FiCaSchedulerApp app, Resource amount) {
    for (CSQueue queue = (CSQueue) app.getQueue(); queue != null; queue = queue.getParent()) {
      gains.merge(queue.getQueuePath(), amount, Resources::add);
    }
  }
}
