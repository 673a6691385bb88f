package io.heddle.rm.feature.lending;

import io.heddle.common.borrow.BorrowedTag;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.engine.Features;
import io.heddle.rm.engine.OffSwitch;
import io.heddle.rm.engine.PlacementPipeline;
import io.heddle.rm.engine.Placer;
import io.heddle.rm.engine.Recovery;
import io.heddle.rm.engine.SchedulerEvents;
import io.heddle.rm.hadoop.NodeBooks;
import io.heddle.rm.hadoop.PreemptionGuard;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.Pool;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.placement.WakeCondition;
import io.heddle.rm.queues.Ledger;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.report.Failures;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeLabelsUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Runs lending on the nodes' heartbeats. Each lets its node take room back at once. About once a
 * second a <i>round</i> raises the partitions' totals by what is offered, serves the borrowers, and
 * lowers them again to what is borrowed. So between rounds, nothing sees lent room as free.
 */
@InterfaceAudience.Private
@SuppressWarnings("NullAway.Init") // A feature is configured before anything else is called.
public final class Lending implements Feature {
  private static final long ROUND_MILLIS = 1000;

  /** A short window has rounds at least this often. */
  private static final int ROUNDS_PER_WINDOW = 10;

  /** Apart from placing, rounds take no more than one part in this many of the scheduler's time. */
  private static final int TIME_SHARE = 50;

  private static final long LONGEST_REST_MILLIS = 5000;

  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final PlacementPipeline pipeline;
  private final LimitsSource limits;
  private final ChangeTracker changes;
  private final Clock clock;
  private final OffSwitch offSwitch;
  private final LendingMetrics metrics;
  private final Failures failures;
  private final LentTotals totals;
  private final Loans loans;
  private final OwnRoomLedger ledger;
  private final LentRoom lentRoom;
  private final BorrowingRule rule;
  private final LentPlacer lentPlacer;
  private final Map<TrackedNode, NodeWatch> watches = new LinkedHashMap<>();

  /** The most that one node would lend but for its CPU load, in MB, as of the latest round. */
  private final Map<Partition, Long> stoppedByCpu = new HashMap<>();

  /** Containers that their NodeManagers have taken back. Added to without the lock. */
  private final Queue<RMContainer> endedByGuards = new ConcurrentLinkedQueue<>();

  private SchedulerSettings passLimits;
  private LendingSettings settings;
  private long nextRound = Long.MIN_VALUE;
  private long lastOverhead;

  // The round in progress.
  private long placingMillis;
  private boolean cutShort;

  public Lending(
      CapacityScheduler scheduler,
      NodeTable nodes,
      Asks asks,
      Placer placer,
      PlacementPipeline pipeline,
      LimitsSource limits,
      ChangeTracker changes,
      Features features,
      SchedulerMetrics metrics,
      Clock clock) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.pipeline = pipeline;
    this.limits = limits;
    this.changes = changes;
    this.clock = clock;
    this.offSwitch = features.offSwitch;
    this.metrics = new LendingMetrics(metrics);
    this.failures = new Failures(metrics.passFailures, clock::millis);
    this.totals = new LentTotals(scheduler);
    this.loans = new Loans(scheduler);
    this.ledger = new OwnRoomLedger(scheduler, loans, totals);
    this.lentRoom = new LentRoom(nodes, loans);
    this.rule = new BorrowingRule(asks, features);
    this.lentPlacer =
        new LentPlacer(scheduler, nodes, asks, placer, pipeline, features, loans, lentRoom);
  }

  @Override
  public void configure(SchedulerSettings all) {
    passLimits = all;
    settings = new LendingSettings(all);
    lentRoom.clear();
    ledger.outdated = true;
  }

  @Override
  public Ledger ownRoom() {
    return ledger;
  }

  @Override
  public Resource clusterTotal(Resource ofNodes) {
    return totals.including(ofNodes);
  }

  /**
   * Holds what queues and users take of the nodes' own room to the limits that they would have
   * without lending. Hadoop's grow with what is borrowed, and would let them into room that another
   * queue can count on.
   */
  @Override
  public @Nullable Wait objection(Ask ask, Pool pool, long now) {
    if (!loans.any() || !(pool instanceof Partition) || !pool.name().equals(ask.partition())) {
      return null;
    }
    Limits own = limits.inOwnRoom(pool.name());
    Reason atMaximum = own.checkQueues(ask.app, ask.resource, ask.reservations() > 0);
    Reason limit = atMaximum != null ? atMaximum : own.checkUserCeiling(ask.app, ownUseOfUser(ask));
    return limit == null
        ? null
        : new Wait(
            Wait.Kind.HELD_BACK,
            new WakeCondition(pool.freedNodes(), now + Wait.REFUSAL_MILLIS),
            true,
            () -> limit.followedBy("That is outside lent room."));
  }

  /**
   * All that the queue has borrowed may be this user's, and a reservation may give way to the
   * container.
   */
  private Resource ownUseOfUser(Ask ask) {
    UsersManager.User user = Limits.usersOf(ask.app).getUser(ask.user());
    Resource used =
        Resources.subtract(
            user == null ? Resources.none() : user.getUsed(ask.partition()),
            loans.borrowedBy(ask.queue(), ask.partition()));
    return Resources.subtractFrom(
        used, ask.app.getAppAttemptResourceUsage().getReserved(ask.partition()));
  }

  @Override
  public Reason remark(Reason reason, Ask ask, Partition partition) {
    if (!settings.lends || ask.isMaster()) {
      return reason;
    }
    boolean offered = lentRoom.of(partition).hasRoomFor(ask.size());
    if (!rule.allows(ask)) {
      return offered
          ? reason
              .followedBy(
                  "Lent room would hold it, but it may not borrow (see the rule use-lent-room).")
              .orAdvising(() -> rule.adviceFor(ask))
          : reason;
    } else if (offered) {
      return reason;
    }
    return stoppedByCpu.getOrDefault(partition, 0L) < ask.resource.getMemorySize()
        ? reason.followedBy("No node has that much left to lend.")
        : reason
            .followedBy("CPU load has stopped lending where it would fit.")
            .orAdvising(
                () ->
                    Advice.set(SchedulerSettings.PREFIX + LendingSettings.WATCH_CPU.key(), false));
  }

  @Override
  public Map<String, Function<TrackedNode, Resource>> nodeAmounts() {
    return Collections.singletonMap(
        "lent",
        node -> {
          Loan loan = loans.find(node.node.getNodeID());
          return loan == null ? Resources.none() : loan.lent();
        });
  }

  @Override
  public void took(
      FiCaSchedulerApp app, TrackedNode node, @Nullable RMContainer container, long now) {
    NodeWatch watch = watches.get(node);
    if (watch != null && container != null) {
      watch.young.arrivals.add(container);
    }
  }

  @Override
  public void bypassed(FiCaSchedulerApp app, TrackedNode node) {
    NodeWatch watch = watches.get(node);
    if (watch != null) {
      watch.young.arrivals.missedSome();
    }
  }

  @Override
  public void beforeRead(TrackedNode node, boolean announced) {
    if (loans.isAnyOn(node.node.getNodeID()) && loans.of(node).settle(announced)) {
      lentRoom.nodeChanged(node);
    }
  }

  @Override
  public void nodeChanged(TrackedNode node) {
    lentRoom.nodeChanged(node);
    if (node.isRemoved()) {
      loans.cancel(node);
      watches.remove(node);
    }
  }

  /**
   * No pass may take a borrowed container's room for the node's own before its loan is settled. The
   * room of a container that has run comes free only with a heartbeat, which settles it.
   */
  @Override
  public boolean locksCall(FiCaSchedulerApp app, List<ContainerId> releases) {
    return loans.any()
        && releases.stream()
            .map(scheduler::getRMContainer)
            .anyMatch(
                one ->
                    one != null
                        && one.getState() != RMContainerState.RUNNING
                        && loans.isAnyOn(one.getNodeId()));
  }

  /** The tag is in the token. A master that sorts its containers by their tags must not see it. */
  @Override
  public void granting(List<Container> containers) {
    if (!loans.any()) {
      return;
    }
    for (Container container : containers) {
      if (BorrowedTag.isAmong(container.getAllocationTags())) {
        Set<String> own = new HashSet<>(container.getAllocationTags());
        own.removeIf(BorrowedTag::is);
        container.setAllocationTags(own);
      }
    }
  }

  @Override
  public void exited(RMContainer container, int exitStatus) {
    if (exitStatus == ContainerExitStatus.PREEMPTED
        && !container.completed()
        && BorrowedTag.isAmong(container.getAllocationTags())) {
      endedByGuards.add(container);
    }
  }

  @Override
  public void beforePass(long now) {
    if (loans.any()) {
      readSharesIfOutdated();
    }
  }

  @Override
  public void queuesChanged() {
    loans.recount();
    ledger.outdated = true;
  }

  @Override
  public RMNode beforeHeartbeat(RMNode node) {
    return drainsWithLoan(node) ? LentTotals.asRunning(node) : node;
  }

  @Override
  public void afterHeartbeat(TrackedNode node) {
    if (watches.isEmpty() && !settings.isOn() && !ledger.differs() && endedByGuards.isEmpty()) {
      return;
    }
    try {
      long now = clock.millis();
      for (RMContainer one = endedByGuards.poll(); one != null; one = endedByGuards.poll()) {
        TrackedNode home = nodes.get(one.getAllocatedNode());
        if (home != null) {
          watchOf(home).endedByGuard(one, settings, now);
        }
      }
      if (!offSwitch.isOn()) {
        watchOf(node).young.arrivals.missedSome();
      }
      watchOf(node).heard(settings, now);
      if (drainsWithLoan(node.node.getRMNode())) {
        Resource own =
            Resources.subtract(node.node.getAllocatedResource(), loans.of(node).borrowed());
        if (!own.equals(node.ownSize())) {
          totals.shrinkDraining(node.node.getNodeID(), own);
        }
      }
      if (now >= nextRound) {
        round(now);
      }
    } catch (RuntimeException e) {
      failures.report(() -> "Lending failed on a heartbeat; the next one will carry on", e);
    }
  }

  /** Keeps true sizes true while Hadoop changes its nodes. */
  @Override
  public void onEvent(SchedulerEvent event, Runnable next) {
    if (event instanceof ContainerPreemptEvent) {
      RMContainer victim = ((ContainerPreemptEvent) event).getContainer();
      if (event.getType() == SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE
          && loans.isBorrowed(victim)) {
        // Lazy preemption would count a borrowed container as room for anyone.
        PreemptionGuard.kill(scheduler, victim);
      } else {
        next.run();
      }
      return;
    } else if (event instanceof NodeRemovedSchedulerEvent) {
      totals.withdrawFrom(((NodeRemovedSchedulerEvent) event).getRemovedRMNode().getNodeID());
      loans.withTrueSizes(next);
    } else if (event instanceof NodeLabelsUpdateSchedulerEvent) {
      List<NodeId> moved =
          NodeBooks.relabelledBy((NodeLabelsUpdateSchedulerEvent) event, scheduler);
      moved.forEach(totals::withdrawFrom);
      next.run();
      loans.recount();
    } else {
      next.run();
      if (event instanceof NodeAddedSchedulerEvent) {
        adopt(nodes.get(((NodeAddedSchedulerEvent) event).getAddedRMNode().getNodeID()));
      } else if (!SchedulerEvents.mayChangeShares(event)
          || event.getType() == SchedulerEventType.NODE_RESOURCE_UPDATE) {
        return;
      }
    }
    ledger.outdated = true;
    publishTotals();
  }

  /** Gives a node a new true size, through Hadoop unless it has lent. */
  @Override
  public void onResize(NodeId id, ResourceOption size, Runnable next) {
    totals.withdrawFrom(id);
    loans.withTrueSizes(
        loans.isAnyOn(id) ? () -> totals.resize(scheduler.getNode(id), size) : next);
    // While Heddle schedules, the resize is part of a batch, whose end says that queues have
    // changed.
    ledger.outdated |= !offSwitch.isOn();
    publishTotals();
  }

  /** Finds the borrowed containers of a node that has come back, even if lending is off now. */
  private void adopt(@Nullable TrackedNode node) {
    if (node == null) {
      return;
    }
    List<RMContainer> tagged = node.node.getCopiedListOfRunningContainers();
    tagged.removeIf(one -> one.isAMContainer() || !BorrowedTag.isAmong(one.getAllocationTags()));
    if (!tagged.isEmpty() || settings.lends) {
      NodeWatch watch = watchOf(node);
      tagged.forEach(loans.of(node)::close);
      if (settings.lends) {
        watch.adoptExcess(rule);
      }
      nodes.read(node);
    }
  }

  private NodeWatch watchOf(TrackedNode node) {
    return watches.computeIfAbsent(
        node, same -> new NodeWatch(loans.of(node), scheduler, lentRoom, metrics, clock));
  }

  private boolean drainsWithLoan(RMNode node) {
    return loans.isAnyOn(node.getNodeID()) && node.getState() == NodeState.DECOMMISSIONING;
  }

  private void round(long now) {
    long interval = Math.min(ROUND_MILLIS, settings.windowMillis / ROUNDS_PER_WINDOW);
    nextRound = now + interval;
    placingMillis = 0;
    cutShort = false;
    pipeline.catchUp();
    try {
      Map<Partition, Room> offers = offers(now);
      if (settings.lends && offSwitch.isOn() && Recovery.isOver(scheduler)) {
        readSharesIfOutdated();
        offers.forEach(this::lend);
      }
    } finally {
      publishTotals();
    }
    metrics.report(
        watches.values().stream().map(watch -> watch.offer).reduce(Room.NONE, Room::plus),
        nodes.partitions().stream()
            .map(partition -> NodeWatch.roomOf(loans.borrowedIn(partition.name())))
            .reduce(Room.NONE, Room::plus),
        settings,
        now);
    if (!settings.isOn() && !loans.any()) {
      watches.clear();
    }
    long overhead = clock.millis() - now - placingMillis;
    // One slow round may have been a pause of the whole process.
    long rest =
        Math.min(
            LONGEST_REST_MILLIS, 2 * placingMillis + TIME_SHARE * Math.min(overhead, lastOverhead));
    nextRound = now + Math.max(cutShort ? 0 : interval, rest);
    lastOverhead = overhead;
  }

  /** Adds up the offers, and ends those that no heartbeat has ended. */
  private Map<Partition, Room> offers(long now) {
    Map<Partition, Room> offers = new LinkedHashMap<>();
    stoppedByCpu.clear();
    for (NodeWatch watch : watches.values()) {
      if (watch.offer.memoryMb > 0 && !(settings.isOn() && watch.isFresh(now))) {
        watch.updateOffer(settings, now);
      }
      if (watch.offer.memoryMb > 0) {
        offers.merge(watch.node.home(), watch.offer, Room::plus);
      } else if (watch.withheldForCpuMb() > 0) {
        stoppedByCpu.merge(watch.node.home(), watch.withheldForCpuMb(), Math::max);
      }
    }
    return offers;
  }

  private void lend(Partition partition, Room offer) {
    long now = clock.millis();
    List<CSQueue> borrowers = lentPlacer.borrowersIn(scheduler.getRootQueue(), partition, now);
    if (borrowers.isEmpty()) {
      return;
    }
    Resource more =
        Resources.createResource(
            offer.memoryMb, (int) Math.min(offer.vcores, Integer.MAX_VALUE / 2));
    setTotal(partition, Resources.add(loans.borrowedIn(partition.name()), more));
    totals.updateQueues();
    // Containers may have started on a node since its heartbeat.
    BiPredicate<TrackedNode, long[]> stillOffers =
        (node, size) -> {
          watchOf(node).updateOffer(settings, now);
          return Amounts.cover(size, loans.of(node).offer(), Resources.none());
        };
    LentPlacer.Round round = lentPlacer.new Round(borrowers, partition, stillOffers, now);
    long start = clock.millis();
    long lastPlaced = start;
    int left = passLimits.passMaxContainers;
    for (TrackedNode node = round.place(); node != null; node = round.place()) {
      metrics.borrowedContainers.incr();
      watchOf(node).updateOffer(settings, now);
      lastPlaced = clock.millis();
      if (--left == 0 || lastPlaced - start >= passLimits.passMaxTime.toMillis()) {
        cutShort = true;
        break;
      }
    }
    placingMillis += lastPlaced - start;
    pipeline.finish();
    changes.queuesChanged();
  }

  /**
   * Has Hadoop work the queues' shares out at the true sizes for a moment, if they may have
   * changed.
   */
  private void readSharesIfOutdated() {
    if (ledger.outdated) {
      nodes.partitions().forEach(partition -> setTotal(partition, Resources.none()));
      totals.updateQueues();
      ledger.readShares(nodes.partitions());
      publishTotals();
    }
  }

  /** Sets each partition's total to its true size plus what is borrowed there. */
  private void publishTotals() {
    nodes
        .partitions()
        .forEach(partition -> setTotal(partition, loans.borrowedIn(partition.name())));
    if (totals.updateQueues()) {
      changes.queuesChanged();
      changes.wake();
    }
  }

  private void setTotal(Partition partition, Resource added) {
    TrackedNode any = partition.members().iterator().next();
    totals.set(partition.name(), added, any.node.getNodeID(), any.ownSize());
  }
}
