package io.heddle.rm.engine;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.hadoop.AddedTags;
import io.heddle.rm.hadoop.LocalityDelayBypass;
import io.heddle.rm.hadoop.ShownNodes;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.CpuBudget;
import io.heddle.rm.nodes.HeddleSortingManager;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Choice;
import io.heddle.rm.placement.FitCheck;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Request;
import io.heddle.rm.placement.SearchRations;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.QueueTraversal;
import io.heddle.rm.queues.Turn;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.metrics2.lib.MutableCounterLong;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.AssignmentInformation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/**
 * The stages that every container goes through.
 *
 * <ol>
 *   <li><b>Turn.</b> The {@link QueueWalker} gives each {@link Ask} its turn, in the queues' order
 *       and within their {@link Limits}.
 *   <li><b>Admission.</b> Any {@link Feature} may hold the ask back.
 *   <li><b>Choice.</b> The {@link Placer} takes the policy's best node that passes the {@link
 *       FitCheck}: a wanted host, a wanted rack, any node, or one to reserve.
 *   <li><b>Commit.</b> The {@link Committer} has Hadoop check every limit again, and book it.
 * </ol>
 *
 * <p>A stage that refuses gives a {@link Wait}, and the ask sleeps until that is over.
 */
@InterfaceAudience.Private
public final class PlacementPipeline {
  private static final int PROBES_TRIED = 16;

  /** Chooses nodes in a feature's own pool. */
  public interface Chooser {
    /** {@code limits} are those of the ask's leaf, as Hadoop has worked them out. */
    @Nullable TrackedNode nodeFor(Ask ask, ResourceLimits limits);

    /** An allocation tag that the application's container is to get beside its own. */
    default @Nullable String tagFor(FiCaSchedulerApp app) {
      return null;
    }
  }

  private final HeddleSortingManager manager;
  private final ChangeTracker changes;
  private final Asks asks;
  private final QueueWalker walker;
  private final Features features;
  private final Placer placer;
  private final Committer committer;
  private final ActivityRecorder activities;
  private final CpuBudget budget;
  private final MutableCounterLong turns;
  private final Clock clock;
  private final Map<String, SearchRations<FiCaSchedulerApp>> rationsByPartition = new HashMap<>();

  private long deadline = Long.MAX_VALUE;

  public PlacementPipeline(
      HeddleSortingManager manager,
      ChangeTracker changes,
      Asks asks,
      QueueWalker walker,
      Features features,
      Placer placer,
      Committer committer,
      ActivityRecorder activities,
      CpuBudget budget,
      SchedulerMetrics metrics,
      Clock clock) {
    this.budget = budget;
    this.turns =
        metrics.counter("AskTurns", "Turns that asks have had, whether or not they were served");
    this.manager = manager;
    this.changes = changes;
    this.asks = asks;
    this.walker = walker;
    this.features = features;
    this.placer = placer;
    this.committer = committer;
    this.activities = activities;
    this.clock = clock;
  }

  /** Wakes whoever the changes since the last call concern. It comes before every walk. */
  public void catchUp() {
    asks.nodes.catchUp();
    changes.tell(walker.traversals);
  }

  /**
   * Serves the next ask in a partition.
   *
   * @param watched whether someone may be reading the activities API
   * @param endNanos when the pass must end
   */
  Outcome place(
      Partition partition, SchedulingMode mode, boolean watched, long now, long endNanos) {
    QueueTraversal traversal = walker.traversals.get(partition, mode);
    traversal.readHeadroom();
    boolean carriesOn = rationsIn(partition).beginWalk(now);
    boolean recorded =
        watched
            && (activities.begin(ActivitiesManager.EMPTY_NODE_ID)
                || activities.followsAnApplication());
    if (traversal.servesUnlabelled()
        && !recorded
        && !ownTraversal(partition).canShare(walker.minimumAllocation())) {
      return Outcome.NOTHING;
    }
    AskWalk walk = new AskWalk(AskWalk.Purpose.PLACE, traversal, null, this::nodesFor, now);
    walk.activities = watched ? activities : null;
    walk.endNanos = endNanos;
    try {
      Outcome outcome = run(walk, recorded);
      wakeBy(traversal.nextWaking(), now);
      return outcome == Outcome.NOTHING && (carriesOn || walk.isCutShort())
          ? Outcome.UNFINISHED
          : outcome;
    } finally {
      if (watched) {
        activities.end(ActivitiesManager.EMPTY_NODE_ID, partition);
      }
    }
  }

  /**
   * Serves the next ask of one leaf on a node of a feature's choice, and returns the container, if
   * any. Nothing is reserved, and no one sleeps. A run of calls ends with {@link #finish}.
   *
   * @param among the applications that may be served, which Hadoop takes in its own order
   */
  public @Nullable RMContainer placeFor(
      CSQueue leaf,
      Predicate<FiCaSchedulerApp> among,
      Partition partition,
      Chooser chooser,
      long now) {
    ResourceLimits limits = walker.wholeOf(partition.name());
    BiFunction<AskWalk, AskHook, ShownNodes> nodes =
        (walk, hook) -> {
          Ask ask = begin(hook);
          if (ask == null || !among.test(ask.app) || !mayHaveTurn(walk, ask)) {
            return ShownNodes.NONE;
          }
          TrackedNode node = chooser.nodeFor(ask, limits);
          if (node == null && ask.relaxesTo(Request.ANYWHERE)) {
            // Reducers must not take the room that their maps wait for.
            walk.holdsUpLessUrgent(ask);
          }
          return node == null ? ShownNodes.NONE : ShownNodes.of(node.node);
        };
    AskWalk walk = new AskWalk(AskWalk.Purpose.PLACE, ownTraversal(partition), null, nodes, now);
    long start = committer.startTiming();
    CSAssignment proposal = walker.proposeFrom(leaf, walk, limits);
    AssignmentInformation what = proposal.getAssignmentInformation();
    RMContainer proposed =
        what.getNumAllocations() > 0 ? what.getFirstAllocatedOrReservedRMContainer() : null;
    FiCaSchedulerApp app = proposed == null ? null : asks.applicationOf(proposed);
    AskHook hook =
        proposed == null || app == null
            ? null
            : AskHook.of(app, proposed.getAllocatedSchedulerKey());
    if (proposed == null || app == null || hook == null) {
      return null;
    }
    hook.addedTag = chooser.tagFor(app);
    try {
      if (hook.addedTag != null) {
        AddedTags.add(proposed, hook.addedTag);
      }
      return committer.commit(walk, proposal, start) == Outcome.COMMITTED ? proposed : null;
    } finally {
      hook.addedTag = null;
    }
  }

  /** The first stage and the last. In between, the queues call {@link #nodesFor}. */
  private Outcome run(AskWalk walk, boolean recorded) {
    long start = committer.startTiming();
    CSAssignment proposal = walker.propose(walk, recorded);
    return proposal == null ? Outcome.NOTHING : committer.commit(walk, proposal, start);
  }

  /** What Hadoop is shown when an ask has its turn. */
  private ShownNodes nodesFor(AskWalk walk, AskHook hook) {
    if (walk.isCutShort()) {
      return ShownNodes.NONE;
    }
    turns.incr();
    Wait ofItsLike = walk.refusalOfItsLike(hook);
    if (ofItsLike != null && !activities.checkRecording()) {
      // The first of its kind has told Hadoop and the turn all that this one could.
      return ShownNodes.NONE;
    }
    Ask ask = begin(hook);
    if (ask != null && walk.node != null && walk.purpose == AskWalk.Purpose.FULFIL) {
      hook.policyName = manager.policyOf(ask.app).name();
      return ShownNodes.of(walk.node);
    } else if (ask == null || !mayHaveTurn(walk, ask)) {
      return ShownNodes.NONE;
    } else if (ofItsLike != null) {
      return decline(walk, ask, ofItsLike);
    }
    Wait last = walk.traversal.sleepers.of(ask.app, hook.state);
    if (last != null && !last.until.isMet(walk.now)) {
      walk.refused(ask, last);
      return decline(walk, ask, last);
    } else if (last != null) {
      walk.traversal.sleepers.remove(ask.app, hook.state);
    }
    if (walk.purpose == AskWalk.Purpose.EXPLAIN) {
      return decline(walk, ask, null);
    }
    Wait given = putOff(walk, ask);
    if (given != null) {
      return putToSleep(walk, ask, given);
    }
    walk.retryBegan =
        last != null && walk.now >= last.until.until() ? clock.cpuNanos() : AskWalk.NO_RETRY;
    return search(walk, ask);
  }

  /** Admission and choice. */
  private ShownNodes search(AskWalk walk, Ask ask) {
    Wait objection = features.admit(ask, walk.partition, walk.now);
    if (objection != null) {
      return searchedInVain(walk, ask, objection);
    }
    // Without headroom a search is in vain, but the queue must not save up for an ask that no node
    // suits. Nor for one from another partition, unless this one can share: only show() finds that
    // out.
    Turn turn = walk.turn();
    if (turn != null
        && !walk.traversal.servesUnlabelled()
        && ask.hook.isUnconstrained()
        && turn.lacksHeadroom(ask.resource)) {
      Wait barred = placer.ifNoNodeSuits(ask, walk.partition, walk.now);
      return barred == null ? decline(walk, ask, null) : searchedInVain(walk, ask, barred);
    }
    Choice<TrackedNode> choice = placer.choose(ask, walk, features.placesAtOnce(ask.app));
    return choice.refusal == null
        ? show(walk, ask, choice)
        : searchedInVain(walk, ask, choice.refusal);
  }

  private @Nullable Wait putOff(AskWalk walk, Ask ask) {
    SearchRations<FiCaSchedulerApp> rations = rationsIn(walk.partition);
    long until = rations.putOffUntil(ask.app, ask.state());
    return until > walk.now || rations.passesOver(ask.state())
        ? Wait.until(
            Math.max(until, walk.now),
            rations.kindOf(ask.app, ask.state()),
            walk.partition,
            () ->
                new Reason(
                    Cause.NEXT_PASS,
                    "Its application has so many asks that they take turns.",
                    null))
        : null;
  }

  private SearchRations<FiCaSchedulerApp> rationsIn(Partition partition) {
    return rationsByPartition.computeIfAbsent(partition.name(), none -> new SearchRations<>());
  }

  private ShownNodes searchedInVain(AskWalk walk, Ask ask, Wait wait) {
    if (walk.retryBegan != AskWalk.NO_RETRY && wait.isRetried()) {
      long next =
          budget.charge(
              CpuBudget.Use.RETRIES,
              ask.app.getApplicationId(),
              clock.cpuNanos() - walk.retryBegan,
              walk.now);
      wait.until.putOffTo(Math.min(next, walk.now + Wait.LONGEST_MILLIS));
    }
    long nanos = clock.nanos();
    SearchRations<FiCaSchedulerApp> rations = rationsIn(walk.partition);
    rations.searchedInVain(
        ask.app,
        ask.state(),
        wait.kind,
        walk.partition.members().size(),
        manager.settings().passMaxTime.toMillis(),
        TimeUnit.NANOSECONDS.toMillis(nanos));
    if (nanos >= walk.endNanos && rations.cutWalkShort()) {
      walk.cutShort();
    }
    return putToSleep(walk, ask, wait);
  }

  private @Nullable Ask begin(AskHook hook) {
    Ask ask = asks.of(hook);
    if (ask != null && ask.namesPlaces()) {
      LocalityDelayBypass.missOneTurn(ask.app, ask.key);
    }
    return ask;
  }

  private static boolean mayHaveTurn(AskWalk walk, Ask ask) {
    return ask.wanted() > 0
        && ask.partition().equals(walk.traversal.servedPartition())
        && !walk.wouldOvertake(ask);
  }

  private ShownNodes putToSleep(AskWalk walk, Ask ask, Wait wait) {
    if (ask.state().holds > 0) {
      wait.until.countHeldNodes();
    }
    walk.traversal.sleepers.add(ask.app, ask.state(), wait, ask.hook.tags());
    walk.refused(ask, wait);
    return decline(walk, ask, wait);
  }

  private ShownNodes show(AskWalk walk, Ask ask, Choice<TrackedNode> choice) {
    Turn turn = walk.turn();
    if (walk.traversal.servesUnlabelled() && !ownTraversal(walk.partition).canShare(ask.resource)) {
      return withoutSharedRoom(walk, ask);
    } else if (turn == null) {
      activities.checkRecording();
    } else {
      // If Hadoop turns the node down, the application's other asks wait until this one is tried
      // again. That may be put off only for an ask that will have some node whenever there is room.
      boolean steady =
          ask.relaxesTo(Request.ANYWHERE)
              && ask.hook.isUnconstrained()
              && (choice.free == null || ask.mayReserve(manager.settings().maxReservations));
      turn.shown(ask.size(), walk.now + (steady ? Wait.REFUSAL_MILLIS : 0));
    }
    TrackedNode last = choice.free != null ? choice.free : choice.closest;
    ShownNodes shown = last == null ? null : ShownNodes.of(last.node);
    if (choice.killable == null) {
      return requireNonNull(shown);
    }
    // If Hadoop finds too little to kill there, it goes on to the next node.
    FiCaSchedulerNode killable = choice.killable.node;
    return (shown != null ? shown : ShownNodes.probe(killable)).after(killable);
  }

  /**
   * Nothing announces that the partition's own asks have stopped saving up, so an ask stays awake
   * unless it lacks headroom without them too.
   */
  private ShownNodes withoutSharedRoom(AskWalk walk, Ask ask) {
    Limits limits = walk.traversal.limits();
    boolean sleeps = !limits.fits(ask.resource, limits.unused());
    Wait wait =
        Wait.until(
            walk.now + (sleeps ? Wait.REFUSAL_MILLIS : 0),
            Wait.Kind.HELD_BACK,
            walk.partition,
            () -> RoomReasons.savedForOwnAsks(walk.partition));
    if (!sleeps) {
      return decline(walk, ask, wait);
    }
    wait.until.untilHeadroom(ask.size());
    return putToSleep(walk, ask, wait);
  }

  /** Shows Hadoop no node that the ask would take. Without a {@code wait}, no search was made. */
  private ShownNodes decline(AskWalk walk, Ask ask, @Nullable Wait wait) {
    boolean recording = activities.checkRecording();
    if (recording) {
      activities.recordNodes(walk, ask);
    }
    Turn turn = walk.turn();
    if (wait != null) {
      wakeBy(wait.until.until(), walk.now);
      if (wait.holdsUpLessUrgent()) {
        walk.holdsUpLessUrgent(ask);
      }
      if (wait.savesUp() && ask.rules().check.hasFilters() && ask.isPlain()) {
        walk.letsOthersPass(ask);
      }
      if (turn != null) {
        turn.waits(wait.until);
      }
    }
    // Hadoop would not have come to an ask that has passed another, so it keeps nothing back.
    if ((wait == null || wait.savesUp()) && !walk.hasPassed(ask)) {
      if (turn != null) {
        turn.reached(ask.resource);
      }
      FiCaSchedulerNode probe = probeFor(walk, ask);
      if (probe != null) {
        return recording
            ? ShownNodes.unrecordedProbe(probe, () -> activities.recordReason(ask, wait))
            : ShownNodes.probe(probe);
      }
    }
    if (recording) {
      activities.recordReason(ask, wait);
    }
    return ShownNodes.NONE;
  }

  /**
   * A node for the ask to turn down. A blacklisted one would make Hadoop skip the whole
   * application.
   */
  private static @Nullable FiCaSchedulerNode probeFor(AskWalk walk, Ask ask) {
    Iterator<FiCaSchedulerNode> candidates = walk.getAllNodes().values().iterator();
    for (int tried = 0; tried < PROBES_TRIED && candidates.hasNext(); tried++) {
      FiCaSchedulerNode node = candidates.next();
      if (!ask.hasBlacklisted(node.getNodeName(), node.getRackName())) {
        return node;
      }
    }
    return null;
  }

  /** Turns a node's reservation into a container if it fits, and renews it if not. */
  void fulfil(TrackedNode node, long now) {
    run(single(AskWalk.Purpose.FULFIL, node, now), false);
  }

  /**
   * Gives the activities API the walk that it is waiting for, if it is. It expects one with each
   * heartbeat, even when there is nothing to place.
   */
  void explainIfAsked(TrackedNode node, long now) {
    if (activities.begin(ActivitiesManager.EMPTY_NODE_ID)) {
      runRecorded(AskWalk.Purpose.PLACE, node, ActivitiesManager.EMPTY_NODE_ID, now);
    }
    if (activities.begin(node.node.getNodeID())) {
      runRecorded(AskWalk.Purpose.EXPLAIN, node, node.node.getNodeID(), now);
    }
  }

  /** Whether the activities API has recorded anything since the last call. */
  boolean takeRecorded() {
    return activities.takeRecorded();
  }

  /** Takes the earliest end of the waits that walks have met since the last call. */
  long takeDeadline() {
    long earliest = deadline;
    deadline = Long.MAX_VALUE;
    return earliest;
  }

  /** Publishes what the walks since the last call have done, before the lock is given up. */
  public void finish() {
    committer.publishHealth();
  }

  private void wakeBy(long time, long now) {
    if (time > now) {
      deadline = Math.min(deadline, time);
    }
  }

  private void runRecorded(AskWalk.Purpose purpose, TrackedNode node, NodeId recordedAs, long now) {
    try {
      catchUp();
      run(single(purpose, node, now), true);
    } finally {
      activities.end(recordedAs, node.home());
      finish();
    }
  }

  /** A walk in a node's partition. Unless it is to place, it has that node alone. */
  private AskWalk single(AskWalk.Purpose purpose, TrackedNode node, long now) {
    FiCaSchedulerNode only = purpose == AskWalk.Purpose.PLACE ? null : node.node;
    return new AskWalk(purpose, ownTraversal(node.home()), only, this::nodesFor, now);
  }

  private QueueTraversal ownTraversal(Partition partition) {
    return walker.traversals.get(partition, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
  }
}
