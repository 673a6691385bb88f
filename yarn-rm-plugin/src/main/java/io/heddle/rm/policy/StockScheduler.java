package io.heddle.rm.policy;

import io.heddle.common.settings.Problem;
import io.heddle.rm.config.PolicyDefinition;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.Liveness;
import io.heddle.rm.nodes.RankedNodes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that a policy learns from the stock Capacity Scheduler, as of one configuration. No call
 * takes the scheduler's lock, since the sorter thread calls while it holds a partition's.
 */
final class StockScheduler {
  private static final Logger LOG = LoggerFactory.getLogger(StockScheduler.class);

  private final CapacityScheduler scheduler;
  private final Configuration conf;
  private final PolicyDefinition policy;
  private final Liveness liveness;
  private final Clock clock;

  StockScheduler(
      SchedulerNode anyNode, String className, @Nullable StockScheduler previous, Clock clock) {
    this.clock = clock;
    scheduler = (CapacityScheduler) anyNode.getRMNode().getRMContext().getScheduler();
    conf = scheduler.getConfiguration();
    policy =
        readPolicy(
            conf,
            className,
            previous == null ? PolicyDefinition.withDefaults("", className) : previous.policy);
    liveness = new Liveness(conf);
  }

  /** A refresh of the queues replaces the scheduler's configuration object. */
  @SuppressWarnings("ReferenceEquality")
  boolean wasReconfigured() {
    return scheduler.getConfiguration() != conf;
  }

  <N extends SchedulerNode> RankedNodes<N> newRanking() {
    return new RankedNodes<>(policy, Amounts.typesOf(scheduler.getResourceCalculator()), clock);
  }

  long now() {
    return clock.millis();
  }

  /** The minimum allocation in each of the resource types that count. */
  long[] smallestSize() {
    return Amounts.toArray(smallestAsk(), Amounts.typesOf(scheduler.getResourceCalculator()));
  }

  boolean spreads() {
    return !policy.isPack();
  }

  Resource smallestAsk() {
    return scheduler.getMinimumResourceCapability();
  }

  /** How many proposed placements wait for the committer; 0 unless scheduling is asynchronous. */
  int uncommittedProposals() {
    return scheduler.getAsyncSchedulingPendingBacklogs();
  }

  /** Whether the node is still the scheduler's, and not one that left or registered again. */
  @SuppressWarnings("ReferenceEquality")
  boolean has(SchedulerNode node) {
    return scheduler.getNodeTracker().getNode(node.getNodeID()) == node;
  }

  /**
   * Whether a placement here would be committed and launched. Hadoop stops at the first node with
   * room, so one node that fails this test would block the whole partition from the first place.
   */
  boolean isOpen(SchedulerNode node) {
    return node.getReservedContainer() == null && liveness.isLive(node, now());
  }

  /** It is too late to stop the start or refuse the refresh, so bad settings are only logged. */
  private static PolicyDefinition readPolicy(
      Configuration conf, String className, PolicyDefinition fallback) {
    List<Problem> problems = new ArrayList<>();
    List<PolicyDefinition> named =
        PolicyDefinition.readAll(conf, problems).values().stream()
            .filter(policy -> policy.className().equals(className))
            .collect(Collectors.toList());
    if (!problems.isEmpty()) {
      LOG.error("{}. {} keeps the settings it had.", Problem.describe(problems), className);
      return fallback;
    }
    if (named.stream().distinct().count() > 1) {
      LOG.warn(
          "The stock scheduler runs one policy per class, so {} all use the settings of the first."
              + " HeddleScheduler keeps them apart.",
          named);
    }
    return named.isEmpty() ? fallback : named.get(0);
  }
}
