package io.heddle.rm.feature.lending;

import io.heddle.common.borrow.Borrower;
import io.heddle.common.hadoop.UseCarrier;
import io.heddle.common.measure.ApplicationUse;
import io.heddle.common.measure.ContainerUse;
import io.heddle.common.measure.NodeUse;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.report.SchedulerLog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ContainerId;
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
import org.jspecify.annotations.Nullable;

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

  static int priorityOf(FiCaSchedulerApp app) {
    return app.getPriority() == null ? 0 : app.getPriority().getPriority();
  }

  void heard(LendingSettings settings, long now) {
    NodeUse report = node.use(now);
    lender.observe(sample(report), allocated(), report != null && report.guarded, settings, now);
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

  /** Its NodeManager has taken a container back. */
  void endedByGuard(RMContainer container, LendingSettings settings, long now) {
    SchedulerLog.LOG.info(
        "{} has taken back {}", node.node.getNodeID(), container.getContainerId());
    count(container);
    lender.rest(settings, now);
  }

  boolean isFresh(long now) {
    return lender.isFresh(now);
  }

  void updateOffer(LendingSettings settings, long now) {
    offer =
        settings.isOn() && mayLend()
            ? lender.offer(
                roomOf(node.ownSize()),
                allocated(),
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
   * A restarted ResourceManager finds a node above its size and its tagged containers. An earlier
   * release lent without tags, so those count as borrowed that would be taken back first.
   */
  void adoptExcess(BorrowingRule rule) {
    Resource free = node.node.getUnallocatedResource();
    Room excess =
        new Room(
            -free.getMemorySize(),
            node.home().minimumAllocation().length > 1 ? -free.getVirtualCores() : 0);
    List<BorrowedContainer<RMContainer>> eligible = new ArrayList<>();
    for (RMContainer container : node.node.getCopiedListOfRunningContainers()) {
      FiCaSchedulerApp app = scheduler.getApplicationAttempt(container.getApplicationAttemptId());
      if (app != null && rule.allows(container) && !loan.containers().contains(container)) {
        eligible.add(borrower(container, app));
      }
    }
    Borrower.toCover(
            eligible,
            (double) excess.memoryMb,
            one -> one.freesMb(1),
            (double) excess.vcores,
            one -> one.freesCpu(1))
        .forEach(one -> loan.close(one.container));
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

  private Resource machine() {
    Resource physical = node.node.getRMNode().getPhysicalResource();
    return physical == null || physical.getMemorySize() <= 0 ? node.ownSize() : physical;
  }

  /** Hadoop's figures for memory include page cache, so the listener's come first. */
  private Sample sample(@Nullable NodeUse report) {
    Sample hadoops = hadoopsSample();
    if (report == null || report.machineUsedMb <= 0) {
      return hadoops;
    }
    long containersMb = 0;
    for (ApplicationUse app : report.applications) {
      for (ContainerUse container : app.containers) {
        containersMb += container.memoryMb;
      }
    }
    // No use at all would mean that containers are not measured.
    return new Sample(
        hadoops.machineMb, report.machineUsedMb, Math.max(1, containersMb), hadoops.cpu);
  }

  /** The machine's CPU is measured in cores, and the containers' in vcores. */
  private Sample hadoopsSample() {
    Resource size = node.ownSize();
    Resource machine = machine();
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
    for (BorrowedContainer<RMContainer> victim :
        lender.takeBack(
            size,
            allocated(),
            () -> borrowers(node.use(now)),
            one -> !node.node.isValidContainer(one.getContainerId()),
            settings,
            now)) {
      RMContainer container = victim.container;
      SchedulerLog.LOG.info(
          "Taking back {} on {}, which uses {}",
          container.getContainerId(),
          node.node.getNodeID(),
          node.node.getNodeUtilization());
      count(container);
      scheduler.completedContainer(
          container,
          SchedulerUtils.createPreemptedContainerStatus(container.getContainerId(), TAKEN_BACK),
          RMContainerEventType.KILL);
    }
  }

  private void count(RMContainer takenBack) {
    metrics.takenBackContainers.incr();
    metrics.takenBackMbSeconds.incr(
        takenBack.getAllocatedResource().getMemorySize() * ageOf(takenBack) / 1000);
  }

  private List<BorrowedContainer<RMContainer>> borrowers(@Nullable NodeUse report) {
    Map<ContainerId, ContainerUse> measured = new HashMap<>();
    if (report != null) {
      for (ApplicationUse app : report.applications) {
        app.containers.forEach(one -> measured.put(UseCarrier.idOf(app, one), one));
      }
    }
    List<BorrowedContainer<RMContainer>> all = new ArrayList<>();
    for (RMContainer container : loan.containers()) {
      FiCaSchedulerApp app = scheduler.getApplicationAttempt(container.getApplicationAttemptId());
      if (app != null && !container.completed()) {
        BorrowedContainer<RMContainer> one = borrower(container, app);
        ContainerUse use = measured.get(container.getContainerId());
        if (use != null) {
          one.usedMb = (double) use.memoryMb;
          one.cpu = use.milliCores / 1000.0 / Math.max(1, machine().getVirtualCores());
        }
        all.add(one);
      }
    }
    return all;
  }

  private BorrowedContainer<RMContainer> borrower(RMContainer container, FiCaSchedulerApp app) {
    return new BorrowedContainer<>(
        container,
        roomOf(container.getAllocatedResource()),
        container.getState() == RMContainerState.RUNNING,
        priorityOf(app),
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
