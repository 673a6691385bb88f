package io.heddle.rm.queues;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.filter.FilterChain;
import io.heddle.rm.filter.Request;
import io.heddle.rm.index.NodeOrder;
import io.heddle.rm.nodes.ActivePolicy;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.QueueRules;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.seam.LocalityDelayBypass;
import io.heddle.rm.seam.ShownNodes;
import io.heddle.rm.select.Choice;
import io.heddle.rm.select.Miss;
import io.heddle.rm.select.NodeSelector;
import io.heddle.rm.select.RequestState;
import io.heddle.rm.walk.Lane;
import io.heddle.rm.walk.Lanes;
import io.heddle.rm.walk.Turn;
import java.util.Iterator;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline that every container goes through.
 *
 * <ol>
 *   <li><b>Request.</b> The {@link QueueWalker} gives asks their turns, in the queues' order and
 *       within their limits. Each is read as a {@link PendingRequest}, and must pass {@link
 *       Admission}.
 *   <li><b>Filters.</b> The queue's {@link FilterChain} says which nodes it may have.
 *   <li><b>Order.</b> The load guard, the plugins' scores and the {@link ActivePolicy} rank them.
 *   <li><b>Choice.</b> The {@link NodeSelector} takes a wanted host, a wanted rack or any node, or
 *       else one to reserve. If there is none, the ask sleeps until its {@link Miss} is over.
 *   <li><b>Commit.</b> The {@link Committer} has Hadoop check every limit again, and book it.
 * </ol>
 */
@InterfaceAudience.Private
public final class RequestPlacer {
  private static final int PROBES_TRIED = 16;

  private final SchedulerParts parts;
  private final ActivityRecorder activities;
  private final Lanes lanes;
  private final QueueWalker walker;
  private final Gate gate;
  private final Admission admission;
  private final Committer committer;
  private long deadline = Long.MAX_VALUE;

  public RequestPlacer(
      SchedulerParts parts, ActivitiesManager activities, LocalityDelayBypass bypass, Gate gate) {
    this.gate = gate;
    this.parts = parts;
    this.activities = new ActivityRecorder(activities, parts);
    this.lanes = new Lanes(parts.scheduler, parts.manager);
    this.walker = new QueueWalker(parts.scheduler, bypass);
    this.admission = new Admission(parts, gate);
    this.committer = new Committer(parts, gate);
  }

  /** The same pipeline, for lent room. */
  public LentPlacer forLentRoom(LocalityDelayBypass bypass) {
    return new LentPlacer(parts, bypass, this::ownLane, admission, committer);
  }

  /** Wakes whoever the changes since the last call concern. It comes before every walk. */
  public void catchUp() {
    parts.nodes.catchUp();
    parts.changes.tell(lanes);
  }

  /**
   * Serves the next ask in a partition.
   *
   * @param watched whether someone may be reading the activities API
   */
  public Outcome place(Partition partition, SchedulingMode mode, boolean watched, long now) {
    Lane lane = lanes.get(partition, mode);
    if (lane.borrows()
        && !watched
        && !ownLane(partition).canLend(parts.scheduler.getMinimumResourceCapability())) {
      return Outcome.NOTHING;
    }
    QueueWalk walk = new QueueWalk(QueueWalk.Purpose.PLACE, lane, null, this::nodesFor, now);
    if (!watched) {
      Outcome outcome = run(walk, false);
      wakeBy(lane.nextWaking(), now);
      return outcome;
    }
    activities.begin(ActivitiesManager.EMPTY_NODE_ID);
    try {
      return run(walk, true);
    } finally {
      activities.end(ActivitiesManager.EMPTY_NODE_ID, partition);
    }
  }

  /** Stages 1 and 5. In between, the queues call {@link #nodesFor}. */
  private Outcome run(QueueWalk walk, boolean recorded) {
    long start = parts.clock.nanos();
    CSAssignment proposal = walker.propose(walk, recorded);
    return proposal == null ? Outcome.NOTHING : committer.commit(walk, proposal, start);
  }

  /** Stages 2, 3 and 4. */
  private Choice<TrackedNode> choose(QueueWalk walk, PendingRequest request, ActivePolicy policy) {
    RequestHook hook = request.hook;
    QueueRules rules = parts.manager.config().rulesOf(request.app);
    FilterChain filters = rules.filters;

    boolean ownOrder = hook.isCustom() && hook.state.trustsPolicy();
    hook.policyName = ownOrder ? "own-allocator" : policy.name();
    NodeOrder<TrackedNode> order =
        ownOrder
            ? walk.partition.foreignOrder(
                () -> hook.customOrder(walk), node -> false, rules.scorers)
            : policy.orderOf(walk.partition, rules.scorers);

    SchedulerSettings settings = parts.settings();
    hook.state.enter(parts.changes.era());
    return new NodeSelector<>(request, hook.state, filters, order, walk.partition, walk.now)
        .choose(
            gate.isRushing(request.app) ? 0 : settings.localityWait.toMillis(),
            settings.maxReservations);
  }

  /** What Hadoop is shown when an ask has its turn. */
  private ShownNodes nodesFor(QueueWalk walk, RequestHook hook) {
    FiCaSchedulerApp app = parts.scheduler.getApplicationAttempt(hook.attempt());
    if (app == null) {
      return ShownNodes.NONE;
    }
    PendingRequest request = PendingRequest.of(app, hook, parts.nodes);
    if (request.namesPlaces()) {
      LocalityDelayBypass.missOneTurn(app, request.key);
    }
    if (walk.node != null && walk.purpose == QueueWalk.Purpose.FULFIL) {
      hook.policyName = parts.manager.policyOf(app).name();
      return ShownNodes.of(walk.node);
    }
    Turn turn = walk.turn();
    if (request.wanted() <= 0
        || !request.partition().equals(walk.lane.servedPartition())
        || walk.wouldOvertake(request)) {
      return ShownNodes.NONE;
    }
    Miss miss = walk.lane.sleepers.of(app, hook.state, walk.now);
    if (miss != null || walk.purpose == QueueWalk.Purpose.EXPLAIN) {
      return decline(walk, request, miss);
    }
    miss = admission.objectionTo(request, walk.partition, walk.now);
    if (miss != null) {
      return putToSleep(walk, request, miss);
    }
    FilterChain filters = parts.manager.config().rulesOf(app).filters;
    filters.takeRefusal();
    // A borrower must search even so: if the partition will not lend, nothing is saved up for it.
    if (turn != null
        && !walk.lane.borrows()
        && hook.isUnconstrained()
        && turn.lacksHeadroom(request.resource)) {
      miss = Miss.ifNoNodeSuits(request, hook.state, filters, walk.partition, walk.now);
      return miss == null
          ? decline(walk, request, null)
          : afterSearch(walk, request, miss, filters);
    }
    ActivePolicy policy =
        hook.state.trustsPolicy() ? parts.manager.policyOf(app) : parts.manager.config().spread;
    try {
      Choice<TrackedNode> choice = choose(walk, request, policy);
      miss = choice.miss;
      if (miss == null) {
        return show(walk, request, choice);
      }
    } catch (RuntimeException | Error e) {
      parts.manager.reportFailure(policy, request, e);
      hook.state.policyFailed();
      miss = Miss.retrySoon(walk.partition, walk.now);
    }
    return afterSearch(walk, request, miss, filters);
  }

  private ShownNodes afterSearch(
      QueueWalk walk, PendingRequest request, Miss miss, FilterChain filters) {
    RequestState state = request.state();
    state.filtered = filters.takeRefusal() || (state.filtered && state.hasRefusals());
    return putToSleep(walk, request, miss);
  }

  private ShownNodes putToSleep(QueueWalk walk, PendingRequest request, Miss miss) {
    walk.lane.sleepers.add(request.app, request.hook.state, miss, request.hook.tags());
    return decline(walk, request, miss);
  }

  private ShownNodes show(QueueWalk walk, PendingRequest request, Choice<TrackedNode> choice) {
    Turn turn = walk.turn();
    if (walk.lane.borrows() && !ownLane(walk.partition).canLend(request.resource)) {
      // Nothing announces that the lender has stopped saving up, so the ask stays awake.
      return decline(walk, request, Miss.heldBack(walk.partition, walk.now));
    } else if (turn == null) {
      activities.checkRecording();
    } else {
      // A refusal holds up the application's other asks while this one has a node to show. Only one
      // that may reserve anywhere is sure to have one for as long as there is any room.
      boolean steady =
          request.relaxesTo(Request.ANYWHERE)
              && request.hook.isUnconstrained()
              && (choice.free == null || request.mayReserve(parts.settings().maxReservations));
      turn.shown(request.size(), walk.now + (steady ? Miss.REFUSAL_MILLIS : 0));
    }
    TrackedNode last = choice.free != null ? choice.free : choice.closest;
    ShownNodes shown = last == null ? null : ShownNodes.of(last.node);
    if (choice.killable == null) {
      return requireNonNull(shown);
    }
    // Only Hadoop knows whether this queue may preempt. If not, it goes on to the next node.
    FiCaSchedulerNode killable = choice.killable.node;
    return (shown != null ? shown : ShownNodes.probe(killable)).after(killable);
  }

  private ShownNodes decline(QueueWalk walk, PendingRequest request, @Nullable Miss miss) {
    Miss.Cause cause = miss == null ? Miss.Cause.OTHER : miss.cause;
    activities.explain(walk, request, cause == Miss.Cause.HOLDING_OUT);
    Turn turn = walk.turn();
    if (miss != null) {
      wakeBy(miss.sleep.until(), walk.now);
      if (miss.holdsUpLessUrgent()) {
        walk.holdsUpLessUrgent(request);
      }
      if (turn != null) {
        turn.waits(miss.sleep);
      }
    }
    if (cause == Miss.Cause.HELD_BACK) {
      return ShownNodes.NONE;
    }
    if (turn != null) {
      turn.reached(request.resource);
    }
    // A blacklisted probe would make Hadoop skip the application's other asks too.
    Iterator<FiCaSchedulerNode> candidates = walk.getAllNodes().values().iterator();
    for (int tried = 0; tried < PROBES_TRIED && candidates.hasNext(); tried++) {
      FiCaSchedulerNode node = candidates.next();
      if (!request.hasBlacklisted(node.getNodeName(), node.getRackName())) {
        return activities.probe(node, request);
      }
    }
    return ShownNodes.NONE;
  }

  /** Turns a node's reservation into a container if it fits, and renews it if not. */
  public void fulfil(TrackedNode node, long now) {
    run(single(QueueWalk.Purpose.FULFIL, node, now), false);
  }

  /**
   * Gives the activities API the walk that it is waiting for, if it is. It expects one with each
   * heartbeat, even when there is nothing to place.
   */
  public void explainIfAsked(TrackedNode node, long now) {
    if (activities.begin(ActivitiesManager.EMPTY_NODE_ID)) {
      runRecorded(QueueWalk.Purpose.PLACE, node, ActivitiesManager.EMPTY_NODE_ID, now);
    }
    if (activities.begin(node.node.getNodeID())) {
      runRecorded(QueueWalk.Purpose.EXPLAIN, node, node.node.getNodeID(), now);
    }
  }

  /** Whether the activities API has recorded anything since the last call. */
  public boolean takeRecorded() {
    return activities.takeRecorded();
  }

  /** Takes the earliest end of the sleeps that walks have met since the last call. */
  public long takeDeadline() {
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

  private void runRecorded(
      QueueWalk.Purpose purpose, TrackedNode node, NodeId recordedAs, long now) {
    try {
      catchUp();
      run(single(purpose, node, now), true);
    } finally {
      activities.end(recordedAs, node.home());
      finish();
    }
  }

  /** A walk in a node's partition. Unless it is to place, it has that node alone. */
  private QueueWalk single(QueueWalk.Purpose purpose, TrackedNode node, long now) {
    FiCaSchedulerNode only = purpose == QueueWalk.Purpose.PLACE ? null : node.node;
    return new QueueWalk(purpose, ownLane(node.home()), only, this::nodesFor, now);
  }

  private Lane ownLane(Partition partition) {
    return lanes.get(partition, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
  }
}
