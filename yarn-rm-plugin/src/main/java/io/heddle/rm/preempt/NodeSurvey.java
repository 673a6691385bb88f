package io.heddle.rm.preempt;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.PendingRequest;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.select.VictimChoice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** Finds what it would cost to clear the nodes of one partition, in one round. */
final class NodeSurvey {
  private final SchedulerParts parts;
  private final Partition partition;
  private final Debts debts;
  private final long wallNow;
  private final Map<Resource, List<TrackedNode>> bySize = new HashMap<>();

  NodeSurvey(SchedulerParts parts, Partition partition, Debts debts) {
    this.parts = parts;
    this.partition = partition;
    this.debts = debts;
    this.wallNow = parts.clock.wallMillis();
  }

  /** The nodes that can be cleared for a size, the one that loses least work first. */
  List<TrackedNode> cheapestFirst(PendingRequest request) {
    return bySize.computeIfAbsent(
        request.resource,
        size -> {
          Map<TrackedNode, Double> costs = new LinkedHashMap<>();
          for (TrackedNode node : partition.members()) {
            VictimChoice<RMContainer> choice = victimsOn(node, request.size(), any -> false);
            if (choice != null) {
              costs.put(node, choice.lostWork);
            }
          }
          List<TrackedNode> order = new ArrayList<>(costs.keySet());
          order.sort(Comparator.comparing(costs::get));
          return order;
        });
  }

  /** Whom to kill on a node, given what is still owed. Those that are {@code warned} go first. */
  @Nullable VictimChoice<RMContainer> victimsOn(
      TrackedNode node, long[] size, Predicate<RMContainer> warned) {
    long[] lacking = size.clone();
    Arrays.setAll(
        lacking, type -> size[type] - Amounts.of(node.node.getUnallocatedResource(), type));
    List<VictimChoice.Victim<RMContainer>> candidates = new ArrayList<>();
    Map<ContainerId, RMContainer> marked = node.node.getKillableContainers();
    for (RMContainer container : node.node.getCopiedListOfRunningContainers()) {
      // Neither kind holds any of the node's own room.
      if (container.getExecutionType() != ExecutionType.GUARANTEED
          || node.loan.containers().contains(container)) {
        continue;
      }
      long[] own = Amounts.toArray(container.getAllocatedResource(), size.length);
      FiCaSchedulerApp app =
          parts.scheduler.getApplicationAttempt(container.getApplicationAttemptId());
      if (container.completed() || marked.containsKey(container.getContainerId())) {
        VictimChoice.subtract(lacking, own);
      } else if (app != null && !container.isAMContainer()) {
        double lost = warned.test(container) ? 0 : lostMillis(container, app);
        candidates.add(
            new VictimChoice.Victim<>(
                container, ((CSQueue) app.getQueue()).getQueuePath(), own, lost));
      }
    }
    return VictimChoice.of(lacking, candidates, debts.owed);
  }

  /** A gang's work is lost with any one member. */
  private double lostMillis(RMContainer container, FiCaSchedulerApp app) {
    return (double) Math.max(1, wallNow - parts.clock.startOf(container))
        * parts.manager.config().rulesOf(app).placement.gang;
  }
}
