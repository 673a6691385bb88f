package io.heddle.rm;

import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesLogger;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.SchedulerContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a {@link Round} through Hadoop's queues and commits what they propose. It also keeps the
 * records that the stock loop keeps: activities, scheduler health and metrics.
 */
final class Rounds {
  /** One DEBUG line for each container, on a logger of its own. */
  private static final Logger PLACEMENTS = LoggerFactory.getLogger("io.heddle.rm.placements");

  /** How a round ended. */
  enum Result {
    COMMITTED,
    /** Hadoop would not commit what its queues proposed. Another round may get further. */
    REFUSED,
    NOTHING
  }

  private final CapacityScheduler scheduler;
  private final ActivitiesManager activities;
  private final HeddleSortingManager manager;
  private final NodeTable nodes;
  private final Offers offers;
  private final SchedulerMetrics metrics;
  private final Explanations explanations;
  private final HealthReport health;
  private final Shortcut shortcut;

  private @Nullable Round current;

  Rounds(
      CapacityScheduler scheduler,
      ActivitiesManager activities,
      HeddleSortingManager manager,
      NodeTable nodes,
      Offers offers,
      Explanations explanations,
      SchedulerMetrics metrics) {
    this.scheduler = scheduler;
    this.activities = activities;
    this.manager = manager;
    this.nodes = nodes;
    this.offers = offers;
    this.metrics = metrics;
    this.explanations = explanations;
    this.shortcut = new Shortcut(scheduler, activities);
    this.health = new HealthReport(scheduler.getSchedulerHealth());
  }

  /** Whether the calling thread is inside the queues, on a round. Needs no lock. */
  boolean isOnThisThread() {
    Round round = current;
    return round != null && round.isOnThisThread();
  }

  /** Serves the next ask in a partition. */
  Result place(Partition partition, SchedulingMode mode, long now) {
    ActivitiesLogger.NODE.startNodeUpdateRecording(activities, ActivitiesManager.EMPTY_NODE_ID);
    try {
      return run(
          new Round(Round.Purpose.PLACE, partition, null, mode, offers, now),
          scheduler.getRootQueue());
    } finally {
      ActivitiesLogger.NODE.finishNodeUpdateRecording(
          activities, ActivitiesManager.EMPTY_NODE_ID, partition.name);
    }
  }

  /** Turns a node's reservation into a container if it fits, and renews it if not. */
  void fulfil(TrackedNode tracked, FiCaSchedulerApp app, long now) {
    run(single(Round.Purpose.FULFIL, tracked, now), (CSQueue) app.getQueue());
  }

  /**
   * Gives the activities API the round that it is waiting for, if it is. It expects one with each
   * heartbeat, even when there is nothing to place.
   */
  void explainIfAsked(TrackedNode tracked, long now) {
    ActivitiesLogger.NODE.startNodeUpdateRecording(activities, ActivitiesManager.EMPTY_NODE_ID);
    if (explanations.isRecording()) {
      offers.newEra();
      Round round =
          new Round(
              Round.Purpose.PLACE,
              tracked.partition,
              null,
              SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY,
              offers,
              now);
      runRecorded(round, ActivitiesManager.EMPTY_NODE_ID);
    }
    NodeId id = tracked.node.getNodeID();
    ActivitiesLogger.NODE.startNodeUpdateRecording(activities, id);
    if (explanations.isRecording()) {
      runRecorded(single(Round.Purpose.EXPLAIN, tracked, now), id);
    }
  }

  /** Publishes what the rounds since the last call have done, before the lock is given up. */
  void finish() {
    shortcut.forget();
    health.publish();
  }

  private void runRecorded(Round round, NodeId recordedAs) {
    try {
      run(round, scheduler.getRootQueue());
    } finally {
      ActivitiesLogger.NODE.finishNodeUpdateRecording(activities, recordedAs, round.partition.name);
      finish();
    }
  }

  private Round single(Round.Purpose purpose, TrackedNode tracked, long now) {
    return new Round(
        purpose,
        tracked.partition,
        tracked.node,
        SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY,
        offers,
        now);
  }

  private Result run(Round round, CSQueue queue) {
    long start = System.nanoTime();
    CSAssignment assignment;
    current = round;
    try {
      assignment = propose(round, queue);
    } finally {
      round.end();
      current = null;
    }
    assignment.setSchedulingMode(round.mode);
    ResourceCommitRequest<FiCaSchedulerApp, FiCaSchedulerNode> request =
        scheduler.createResourceCommitRequest(assignment);
    return request == null ? Result.NOTHING : commit(round, assignment, request, start);
  }

  private CSAssignment propose(Round round, CSQueue queue) {
    // A recording is of the walk, so there must be one.
    if (round.purpose != Round.Purpose.PLACE || explanations.isRecording()) {
      shortcut.forget();
    }
    CSAssignment direct = shortcut.propose(round);
    if (direct != null) {
      return direct;
    }
    Resource cluster = scheduler.getClusterResource();
    // The limits are those that the stock loop passes in each case.
    String limiting =
        round.purpose == Round.Purpose.FULFIL
            ? RMNodeLabelsManager.NO_LABEL
            : round.servedPartition();
    ResourceLimits limits =
        new ResourceLimits(
            scheduler.getRMContext().getNodeLabelManager().getResourceByLabel(limiting, cluster));
    return queue.assignContainers(cluster, round, limits, round.mode);
  }

  private Result commit(
      Round round,
      CSAssignment assignment,
      ResourceCommitRequest<FiCaSchedulerApp, FiCaSchedulerNode> request,
      long start) {
    RMContainer unreserved = assignment.getExcessReservation();
    if (unreserved != null) {
      nodes.markDirty(unreserved.getReservedNode());
    }
    if (!request.anythingAllocatedOrReserved()) {
      return scheduler.tryCommit(scheduler.getClusterResource(), request, true)
          ? Result.COMMITTED
          : Result.NOTHING;
    }
    SchedulerContainer<FiCaSchedulerApp, FiCaSchedulerNode> proposed =
        request.getFirstAllocatedOrReservedContainer().getAllocatedOrReservedContainer();
    Ask ask = Ask.of(proposed.getSchedulerApplicationAttempt(), proposed.getSchedulerRequestKey());
    boolean reserves = !proposed.isAllocated() && round.purpose != Round.Purpose.FULFIL;
    boolean committed =
        (!reserves || (ask != null && ask.mayReserve(manager.setup().settings.maxReservations)))
            && scheduler.tryCommit(scheduler.getClusterResource(), request, true);
    TrackedNode tracked = nodes.get(proposed.getSchedulerNode().getNodeID());
    if (tracked != null) {
      nodes.read(tracked, false);
    }
    if (!committed) {
      // The queues would propose the same again, and keep everyone behind this ask waiting.
      if (ask != null) {
        offers.setAside(ask.history(), round.partition);
      }
      return Result.REFUSED;
    }
    Set<String> tags = proposed.getRmContainer().getAllocationTags();
    if (unreserved != null
        || assignment.getContainersToKill() != null
        || (tags != null && !tags.isEmpty())) {
      // There is new room, or a tag that some other ask must be near.
      offers.newEra();
    }
    if (proposed.isAllocated()) {
      killSurvivors(assignment.getContainersToKill());
      allocated(assignment, proposed, ask);
      shortcut.served(round, proposed.getSchedulerApplicationAttempt());
      CapacitySchedulerMetrics.getMetrics().addAllocate(System.nanoTime() - start);
    } else if (reserves) {
      metrics.reservationsMade.incr();
      health.reserved(proposed.getRmContainer());
    }
    return Result.COMMITTED;
  }

  /**
   * Hadoop counts the room of every container that lazy preemption has marked, but then spares
   * those of the asker's own queue, and so overfills the node.
   */
  private void killSurvivors(@Nullable List<RMContainer> victims) {
    if (victims == null) {
      return;
    }
    for (RMContainer victim : victims) {
      if (!victim.completed()) {
        scheduler.completedContainer(
            victim,
            SchedulerUtils.createPreemptedContainerStatus(
                victim.getContainerId(), SchedulerUtils.PREEMPTED_CONTAINER),
            RMContainerEventType.KILL);
      }
    }
  }

  private void allocated(
      CSAssignment assignment,
      SchedulerContainer<FiCaSchedulerApp, FiCaSchedulerNode> placed,
      @Nullable Ask ask) {
    // The AM may have replaced the ask while the container was being placed.
    String policy = ask == null ? AskHistory.NO_POLICY : ask.history().policyName;
    if (ask != null) {
      ask.history().placed(ask.wanted - 1);
    }
    FiCaSchedulerApp app = placed.getSchedulerApplicationAttempt();
    if (app.getNumReservedContainers(placed.getSchedulerRequestKey()) > 0) {
      // One of them may be surplus now.
      app.getReservedContainers().forEach(other -> nodes.markDirty(other.getReservedNode()));
    }
    metrics.placed(policy, assignment.getType(), assignment.isFulfilledReservation());
    health.allocated(placed.getRmContainer(), assignment.isFulfilledReservation());
    if (PLACEMENTS.isDebugEnabled()) {
      PLACEMENTS.debug(
          "Placed {} on {} policy={} locality={}",
          placed.getRmContainer().getContainerId(),
          placed.getSchedulerNode().getNodeID(),
          policy,
          assignment.getType());
    }
  }
}
