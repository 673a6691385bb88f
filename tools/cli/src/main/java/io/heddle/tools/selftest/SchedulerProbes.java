package io.heddle.tools.selftest;

import static io.heddle.tools.selftest.Part.POLICIES;
import static io.heddle.tools.selftest.Part.SCHEDULER;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.List;

/** The seams of yarn-rm-plugin. Each story starts a simulated cluster of its own. */
final class SchedulerProbes {
  static final List<Probe<SimCluster.Builder>> ALL =
      List.of(
          new Probe<>(
              SCHEDULER,
              "SeamCheck AllocatorSeam WrappingAllocator",
              "Containers go where their policy says",
              PlacementStories::policyChoosesTheNode),
          new Probe<>(
              SCHEDULER,
              "SameCallGrants",
              "The call that asks gets containers, tokens and headroom",
              PlacementStories::grantsComeInTheCall),
          new Probe<>(
              SCHEDULER,
              "EventBatches",
              "Containers' events all arrive",
              PlacementStories::eventsArrive),
          new Probe<>(
              SCHEDULER,
              "ConstraintTags",
              "Placement constraints hold",
              PlacementStories::constraintsHold),
          new Probe<>(
              SCHEDULER,
              "StockLoopSwitch",
              "Hadoop's own loop places nothing",
              PlacementStories::hadoopsLoopIsOff),
          new Probe<>(
              SCHEDULER,
              "LocalityDelayBypass",
              "A wait for a host ends with no heartbeat",
              PlacementStories::localityWaitEnds),
          new Probe<>(
              SCHEDULER,
              "WithdrawnPlaces",
              "A withdrawn host leaves its ask",
              PlacementStories::withdrawnPlacesAreForgotten),
          new Probe<>(
              SCHEDULER,
              "PassEvent",
              "An AM is placed with no heartbeat",
              PlacementStories::masterNeedsNoHeartbeat),
          new Probe<>(
              SCHEDULER,
              "Limits QueueRank QueueGetters",
              "Shares, limits and order are those of this Hadoop's own scheduler",
              QueueStories::sharesAreStocks),
          new Probe<>(
              SCHEDULER,
              "LimitGrowth",
              "The advised hosts, and no fewer, lift the limits far enough",
              QueueStories::advisedHostsLiftTheLimits),
          new Probe<>(
              SCHEDULER,
              "ResizedLimits",
              "The advised hosts, and no fewer, free users who hold each other back",
              QueueStories::advisedHostsFreeUsers),
          new Probe<>(
              SCHEDULER,
              "ShownNodes",
              "Headroom is saved up for a large ask",
              QueueStories::headroomIsSavedUp),
          new Probe<>(
              SCHEDULER,
              "HadoopVersion",
              "A policy in a queue template works, or is refused",
              QueueStories::templatePolicyWorksOrIsRefused),
          new Probe<>(
              SCHEDULER,
              "PreemptionGuard",
              "Outdated preemption orders do no harm",
              LossStories::outdatedOrdersAreDropped),
          new Probe<>(
              SCHEDULER,
              "PreemptionPolicy PreemptionRound",
              "Preemption clears one node for a large ask",
              RoomStories::oneNodeIsCleared),
          new Probe<>(
              SCHEDULER,
              "ReservationMove QueueBooks",
              "A reservation moves twice, and follows its job to another queue",
              RoomStories::reservationMoves),
          new Probe<>(
              SCHEDULER,
              "ResizeBooks",
              "Growth that is asked for twice is counted once",
              RoomStories::growthCountsOnce),
          new Probe<>(
              SCHEDULER,
              "NodeBooks",
              "A node loses its label, and leaves",
              RoomStories::nodeLosesItsLabelAndLeaves),
          new Probe<>(
              SCHEDULER,
              "NodeBatch",
              "Queues follow many nodes that join and leave at once",
              RoomStories::queuesFollowManyNodes),
          new Probe<>(
              SCHEDULER,
              "WithheldGrants Diagnostics",
              "A gang comes whole, and says why it waits",
              RoomStories::gangComesWhole),
          new Probe<>(
              SCHEDULER,
              "LentTotals AddedTags",
              "Unused room is lent and taken back, and true sizes stay true",
              LendingStories::roomIsLentAndTakenBack),
          new Probe<>(
              SCHEDULER,
              "WebServerSeam",
              "The ResourceManager serves /heddle/hosts",
              WebStories::hostsAreServed),
          new Probe<>(
              SCHEDULER,
              "UnrecordedProbe",
              "The activities API has no false entry",
              WebStories::activitiesAreTrue),
          new Probe<>(
              SCHEDULER,
              "OpportunisticVictims",
              "An opportunistic victim is preempted, and its AM goes on",
              LossStories::opportunisticVictimIsKilled),
          new Probe<>(
              SCHEDULER,
              "LostContainerGuard",
              "A release loses no other container",
              LossStories::releaseLosesNothing),
          new Probe<>(
              POLICIES,
              "StuckReservations",
              "The stock scheduler follows a policy, and leaves no node idle",
              PlacementStories::stockFollowsAPolicy));

  private SchedulerProbes() {}

  /** HeddleScheduler, with no time limit that a slow machine could reach. */
  static SimCluster.Builder cluster() {
    return SimCluster.builder(Scheme.HEDDLE).set("heddle.scheduler.pass.max-time", "1m");
  }
}
