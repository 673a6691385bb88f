package io.heddle.rm.explain;

import io.heddle.rm.engine.Asks;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Scope;
import io.heddle.rm.report.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** Finds who holds the room that asks wait for. It remembers, so it serves one survey. */
final class Holders {
  /** Applications that have had no container for so long are not merely taking turns. */
  private static final long STUCK_MILLIS = 60_000;

  static final Group NOBODY = new Group(Collections.emptyList(), null);

  /** Those who hold one room, the largest first. */
  static final class Group {
    final List<Holding> holdings;

    /** A sentence on them all that anyone may read, if there is something to say. */
    final @Nullable String remark;

    Group(List<Holding> holdings, @Nullable String remark) {
      this.holdings = holdings;
      this.remark = remark;
    }

    /** The leaf that holds the most. */
    CSQueue largestQueue() {
      Map<CSQueue, Double> byQueue =
          holdings.stream()
              .collect(
                  Collectors.groupingBy(
                      one -> (CSQueue) one.app.getQueue(),
                      Collectors.summingDouble(one -> one.share)));
      return Collections.max(byQueue.entrySet(), Map.Entry.comparingByValue()).getKey();
    }

    boolean areMastersAlone() {
      return holdings.size() > 1 && holdings.stream().allMatch(one -> one.masterAlone);
    }
  }

  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final Asks asks;
  private final Map<String, Map<String, List<Holding>>> byPartitionAndQueue = new HashMap<>();
  private final Map<List<Object>, Group> groups = new HashMap<>();
  private final Admissions admissions = new Admissions();

  Holders(CapacityScheduler scheduler, NodeTable nodes, Asks asks) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.asks = asks;
  }

  Group of(Reason reason, long now) {
    Scope scope = reason.scope;
    if (scope != null) {
      boolean ofAmLimit = reason.cause.equals(Cause.AM_LIMIT);
      return groups.computeIfAbsent(
          Arrays.asList(scope.queue, scope.partition, scope.user, scope.masters, ofAmLimit),
          none -> within(scope, ofAmLimit, now));
    }
    boolean onItsNode =
        reason.node != null
            && !reason.cause.comesBefore(Cause.RESERVATION)
            && !reason.cause.equals(Cause.NEXT_PASS);
    TrackedNode node = onItsNode ? nodes.get(NodeId.fromString(reason.node)) : null;
    return node == null ? NOBODY : on(node);
  }

  private Group within(Scope scope, boolean ofAmLimit, long now) {
    List<Holding> holdings =
        byPartitionAndQueue
            .computeIfAbsent(scope.partition, this::byQueue)
            .getOrDefault(scope.queue, Collections.emptyList())
            .stream()
            .filter(one -> scope.user == null || one.user.equals(scope.user))
            .map(
                one ->
                    scope.masters
                        ? holding(one.app, scope.partition, one.app.getAMResource(scope.partition))
                        : one)
            .filter(
                one -> scope.masters ? one.app.isRunnable() : Amounts.isAnyAboveZero(one.amount))
            .filter(one -> !ofAmLimit || isAdmittedIn(scope.partition, one.app))
            .collect(Collectors.toList());
    Group group = sorted(holdings, null);
    boolean allWait = holdings.size() > 1 && holdings.stream().allMatch(one -> one.waits);
    if (scope.masters) {
      return group;
    } else if (group.areMastersAlone()) {
      return sorted(
          holdings,
          "ApplicationMasters alone hold that room."
              + (allWait ? " Their applications wait for each other, until one is ended." : ""));
    }
    return allWait && holdings.stream().allMatch(one -> isStuck(one.app, now))
        ? sorted(
            holdings,
            "All applications that hold that room want more, and none has had a container for "
                + Words.duration(STUCK_MILLIS)
                + ": they may be waiting for each other.")
        : group;
  }

  private boolean isStuck(FiCaSchedulerApp app, long now) {
    return asks.of(app).stream().allMatch(ask -> now - ask.waitingSince() >= STUCK_MILLIS);
  }

  /** A master counts against the limit from its admission, before it has a node. */
  private boolean isAdmittedIn(String partition, FiCaSchedulerApp app) {
    return partition.equals(app.getAppAMNodePartitionName()) && !admissions.isAwaitedBy(app);
  }

  private Holding holding(FiCaSchedulerApp app, String partition, Resource amount) {
    int types = Amounts.typesOf(scheduler.getResourceCalculator());
    return new Holding(
        app, partition, amount, Amounts.share(amount, scheduler.getClusterResource(), types));
  }

  private Map<String, List<Holding>> byQueue(String partition) {
    Map<String, List<Holding>> byQueue = new HashMap<>();
    for (SchedulerApplication<FiCaSchedulerApp> known :
        scheduler.getSchedulerApplications().values()) {
      FiCaSchedulerApp app = known.getCurrentAppAttempt();
      if (app != null) {
        Holding holding =
            holding(
                app,
                partition,
                Resources.add(
                    app.getAppAttemptResourceUsage().getUsed(partition),
                    app.getAppAttemptResourceUsage().getReserved(partition)));
        for (CSQueue queue = (CSQueue) app.getQueue(); queue != null; queue = queue.getParent()) {
          byQueue.computeIfAbsent(queue.getQueuePath(), none -> new ArrayList<>()).add(holding);
        }
      }
    }
    return byQueue;
  }

  private Group on(TrackedNode node) {
    Map<FiCaSchedulerApp, Resource> amounts = new HashMap<>();
    for (RMContainer container : node.node.getCopiedListOfRunningContainers()) {
      FiCaSchedulerApp app = asks.applicationOf(container);
      if (app != null) {
        amounts.merge(app, container.getAllocatedResource(), Resources::add);
      }
    }
    List<Holding> holdings = new ArrayList<>();
    amounts.forEach((app, amount) -> holdings.add(holding(app, node.partition(), amount)));
    return sorted(holdings, null);
  }

  private static Group sorted(List<Holding> holdings, @Nullable String remark) {
    holdings.sort(
        Comparator.comparingDouble((Holding one) -> -one.share)
            .thenComparing(one -> one.application));
    return new Group(Collections.unmodifiableList(holdings), remark);
  }
}
