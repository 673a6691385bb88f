package io.heddle.rm.feature.preempt;

import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.LimitsSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** Finds whom to kill on a node, and what work that would lose. */
final class Victims {
  private final Asks asks;
  private final LimitsSource limits;
  private final Features features;
  private final Clock clock;

  Victims(Asks asks, LimitsSource limits, Features features, Clock clock) {
    this.asks = asks;
    this.limits = limits;
    this.features = features;
    this.clock = clock;
  }

  /** The nodes that can be cleared for a size, the one with the least harmful choice first. */
  List<TrackedNode> cheapestNodes(long[] size, RoundPlan plan) {
    Map<TrackedNode, VictimChoice<?>> costs = new LinkedHashMap<>();
    for (TrackedNode node : plan.partition.members()) {
      VictimChoice<RMContainer> choice = on(node, size, plan, any -> false);
      if (choice != null) {
        costs.put(node, choice);
      }
    }
    List<TrackedNode> order = new ArrayList<>(costs.keySet());
    order.sort(Comparator.comparing(costs::get, VictimChoice.LEAST_HARM));
    return order;
  }

  /** Null if the budget does not allow enough. Those that are {@code warned} go first. */
  @Nullable VictimChoice<RMContainer> on(
      TrackedNode node, long[] size, RoundPlan plan, Predicate<RMContainer> warned) {
    long[] lacking = size.clone();
    Arrays.setAll(
        lacking, type -> size[type] - Amounts.of(node.node.getUnallocatedResource(), type));
    List<VictimChoice.Victim<RMContainer>> candidates = new ArrayList<>();
    Map<ContainerId, RMContainer> marked = node.node.getKillableContainers();
    long now = clock.wallMillis();
    for (RMContainer container : node.node.getCopiedListOfRunningContainers()) {
      if (!limits.isInOwnRoom(container)) {
        continue;
      }
      long[] own = Amounts.toArray(container.getAllocatedResource(), size.length);
      FiCaSchedulerApp app = asks.applicationOf(container);
      if (container.completed() || marked.containsKey(container.getContainerId())) {
        VictimChoice.subtract(lacking, own);
      } else if (app != null && !container.isAMContainer() && plan.mayLose(app)) {
        double lost =
            warned.test(container)
                ? 0
                : (double) Math.max(1, now - clock.startOf(container)) * features.lostTogether(app);
        candidates.add(
            new VictimChoice.Victim<>(
                container,
                ((CSQueue) app.getQueue()).getQueuePath(),
                own,
                warned.test(container) ? Integer.MIN_VALUE : app.getPriority().getPriority(),
                lost));
      }
    }
    return VictimChoice.of(lacking, candidates, plan.budget.owed);
  }
}
