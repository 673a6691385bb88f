package io.heddle.rm.feature.lending;

import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.report.SchedulerLog;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Feeds one node's heartbeats to its {@link NodeLender}, and carries out what that decides. */
final class NodeWatch {
  private static final String TAKEN_BACK =
      "Container preempted: it ran in lent room, which its node needs back";

  final TrackedNode node;
  final YoungContainers young;

  /** What the node can lend, also in a dry run. */
  Room offer = Room.NONE;

  private final Loan loan;
  private final CapacityScheduler scheduler;
  private final LentRoom lentRoom;
  private final LendingMetrics metrics;
  private final Clock clock;
  private final NodeLender<RMContainer> lender = new NodeLender<>();

  NodeWatch(
      Loan loan,
      CapacityScheduler scheduler,
      LentRoom lentRoom,
      LendingMetrics metrics,
      Clock clock) {
    this.loan = loan;
    this.scheduler = scheduler;
    this.lentRoom = lentRoom;
    this.metrics = metrics;
    this.clock = clock;
    this.node = loan.owner;
    this.young = new YoungContainers(node, clock);
  }

  static Room roomOf(Resource resource) {
    return new Room(resource.getMemorySize(), resource.getVirtualCores());
  }

  void heard(LendingSettings settings, long now) {
    lender.observe(sample(), settings, now);
    if (loan.borrowed().getMemorySize() > 0) {
      takeBack(settings, now);
    }
    updateOffer(settings, now);
    if (settings.dryRun) {
      long taken =
          lender.wouldTakeBackMb(roomOf(node.ownSize()), allocated(), offer, settings, now);
      if (taken > 0) {
        metrics.dryRunTakenBackMb.incr(taken);
        SchedulerLog.LOG.info(
            "Lending's dry run: {} would take back {} MB", node.node.getNodeID(), taken);
      }
    }
  }

  boolean isFresh(long now) {
    return lender.isFresh(now);
  }

  void updateOffer(LendingSettings settings, long now) {
    offer =
        settings.isOn() && mayLend()
            ? lender.offer(
                roomOf(node.ownSize()),
                roomOf(loan.borrowed()),
                () -> young.sum(settings.warmUpMillis),
                settings,
                now)
            : Room.NONE;
    // In whole steps, so that the index need not follow every small change in use.
    long step = Math.max(1, node.home().minimumAllocation()[0]);
    long memory = settings.lends ? offer.memoryMb / step * step : 0;
    long vcores = memory > 0 ? offer.vcores : 0;
    Resource shown = loan.offer();
    if (shown.getMemorySize() != memory || shown.getVirtualCores() != vcores) {
      loan.setOffer(Resources.createResource(memory, (int) vcores));
      lentRoom.nodeChanged(node);
    }
  }

  /**
   * A restarted ResourceManager finds a node that had lent above its size. Which containers
   * borrowed is not stored, so those count that would be taken back first.
   */
  void adoptExcess(BorrowingRule rule) {
    Resource free = node.node.getUnallocatedResource();
    Room excess =
        new Room(
            -free.getMemorySize(),
            node.home().minimumAllocation().length > 1 ? -free.getVirtualCores() : 0);
    List<Borrower<RMContainer>> eligible = new ArrayList<>();
    for (RMContainer container : node.node.getCopiedListOfRunningContainers()) {
      FiCaSchedulerApp app = scheduler.getApplicationAttempt(container.getApplicationAttemptId());
      if (app != null && rule.allows(container)) {
        eligible.add(borrower(container, app));
      }
    }
    Borrower.toCover(excess, eligible).forEach(one -> loan.close(one.container));
  }

  /** A NodeManager with a queue admits containers by allocation, and would not start them. */
  private boolean mayLend() {
    RMNode reported = node.node.getRMNode();
    OpportunisticContainersStatus queue = reported.getOpportunisticContainersStatus();
    Resource free = node.node.getUnallocatedResource();
    return reported.getState() == NodeState.RUNNING
        && (queue == null
            || (queue.getOpportQueueCapacity() <= 0 && queue.getWaitQueueLength() <= 0))
        && free.getMemorySize() >= 0
        && (node.home().minimumAllocation().length == 1 || free.getVirtualCores() >= 0);
  }

  /** The machine's CPU is measured in cores, and the containers' in vcores. */
  private Sample sample() {
    Resource size = node.ownSize();
    Resource physical = node.node.getRMNode().getPhysicalResource();
    Resource machine = physical == null || physical.getMemorySize() <= 0 ? size : physical;
    ResourceUtilization all = node.node.getNodeUtilization();
    ResourceUtilization containers = node.node.getAggregatedContainersUtilization();
    if (all == null) {
      return new Sample(machine.getMemorySize(), 0, 0, 0);
    }
    double cpu = Math.max(0, all.getCPU()) / Math.max(1, machine.getVirtualCores());
    if (containers == null) {
      return new Sample(machine.getMemorySize(), all.getPhysicalMemory(), 0, cpu);
    }
    // A draining node's size shrinks, but its NodeManager's measure of vcores may not.
    if (node.node.getRMNode().getState() == NodeState.RUNNING) {
      cpu = Math.max(cpu, containers.getCPU() / Math.max(1, size.getVirtualCores()));
    }
    return new Sample(
        machine.getMemorySize(), all.getPhysicalMemory(), containers.getPhysicalMemory(), cpu);
  }

  private void takeBack(LendingSettings settings, long now) {
    // A draining node is as small as its own containers, which says nothing of its danger.
    Room size =
        node.node.getRMNode().getState() == NodeState.RUNNING
            ? roomOf(node.ownSize())
            : allocated();
    for (Borrower<RMContainer> victim :
        lender.takeBack(
            size,
            allocated(),
            this::borrowers,
            one -> !node.node.isValidContainer(one.getContainerId()),
            settings,
            now)) {
      RMContainer container = victim.container;
      SchedulerLog.LOG.info(
          "Taking back {} on {}, which uses {}",
          container.getContainerId(),
          node.node.getNodeID(),
          node.node.getNodeUtilization());
      metrics.takenBackContainers.incr();
      metrics.takenBackMbSeconds.incr(
          container.getAllocatedResource().getMemorySize() * ageOf(container) / 1000);
      scheduler.completedContainer(
          container,
          SchedulerUtils.createPreemptedContainerStatus(container.getContainerId(), TAKEN_BACK),
          RMContainerEventType.KILL);
    }
  }

  private List<Borrower<RMContainer>> borrowers() {
    List<Borrower<RMContainer>> all = new ArrayList<>();
    for (RMContainer container : loan.containers()) {
      FiCaSchedulerApp app = scheduler.getApplicationAttempt(container.getApplicationAttemptId());
      if (app != null && !container.completed()) {
        all.add(borrower(container, app));
      }
    }
    return all;
  }

  private Borrower<RMContainer> borrower(RMContainer container, FiCaSchedulerApp app) {
    return new Borrower<>(
        container,
        roomOf(container.getAllocatedResource()),
        container.getState() == RMContainerState.RUNNING,
        app.getPriority() == null ? 0 : app.getPriority().getPriority(),
        container.getAllocatedPriority().getPriority(),
        ageOf(container));
  }

  private long ageOf(RMContainer container) {
    return Math.max(0, clock.wallMillis() - clock.startOf(container));
  }

  private Room allocated() {
    return roomOf(node.node.getAllocatedResource());
  }

  long withheldForCpuMb() {
    return lender.withheldMb;
  }
}
