package io.heddle.rm.queues;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.filter.FilterChain;
import io.heddle.rm.index.NodeOrder;
import io.heddle.rm.nodes.ActivePolicy;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.QueueRules;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.seam.LocalityDelayBypass;
import io.heddle.rm.seam.ShownNodes;
import io.heddle.rm.select.Choice;
import io.heddle.rm.select.NodeSelector;
import io.heddle.rm.select.RequestState;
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
 *       within their limits. Each is read as a {@link PendingRequest}.
 *   <li><b>Filters.</b> The queue's {@link FilterChain} says which nodes it may have.
 *   <li><b>Order.</b> The load guard, the plugins' scores and the {@link ActivePolicy} rank them.
 *   <li><b>Choice.</b> The {@link NodeSelector} takes a wanted host, a wanted rack or any node, or
 *       else one to reserve.
 *   <li><b>Commit.</b> The {@link Committer} has Hadoop check every limit again, and book it.
 * </ol>
 */
@InterfaceAudience.Private
public final class RequestPlacer {
  private static final int PROBES_TRIED = 16;

  private final SchedulerParts parts;
  private final ActivityRecorder activities;
  private final QueueWalker walker;
  private final Committer committer;
  private long deadline = Long.MAX_VALUE;

  public RequestPlacer(
      SchedulerParts parts, ActivitiesManager activities, LocalityDelayBypass bypass) {
    this.parts = parts;
    this.activities = new ActivityRecorder(activities, parts);
    this.walker = new QueueWalker(parts, this.activities, bypass);
    this.committer = new Committer(parts);
  }

  /** Serves the next ask in a partition. */
  public Outcome place(Partition partition, SchedulingMode mode, long now) {
    activities.begin(ActivitiesManager.EMPTY_NODE_ID);
    try {
      return run(
          new QueueWalk(QueueWalk.Purpose.PLACE, partition, null, mode, this::nodesFor, now));
    } finally {
      activities.end(ActivitiesManager.EMPTY_NODE_ID, partition);
    }
  }

  /** Stages 1 and 5. In between, the queues call {@link #nodesFor}. */
  private Outcome run(QueueWalk walk) {
    long start = parts.clock.nanos();
    CSAssignment proposal = walker.propose(walk);
    return committer.commit(walk, proposal, start, app -> walker.served(walk, app));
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
    return new NodeSelector<>(request, hook.state, filters, order, walk.partition, walk.now)
        .choose(settings.localityWait.toMillis(), settings.maxReservations);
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
    if (request.wanted() <= 0
        || !request.partition().equals(walk.servedPartition())
        || walk.wouldOvertake(request)) {
      return ShownNodes.NONE;
    }
    if (walk.purpose == QueueWalk.Purpose.PLACE
        && hook.state.beginTurn(parts.changes.era(), walk.partition.name(), walk.now)) {
      ShownNodes shown = search(walk, request);
      if (shown != null) {
        return shown;
      }
      hook.state.foundNothing();
    }
    return decline(walk, request);
  }

  private @Nullable ShownNodes search(QueueWalk walk, PendingRequest request) {
    RequestState state = request.hook.state;
    ActivePolicy policy =
        state.trustsPolicy() ? parts.manager.policyOf(request.app) : parts.manager.config().spread;
    Choice<TrackedNode> choice;
    try {
      choice = choose(walk, request, policy);
    } catch (RuntimeException | Error e) {
      parts.manager.reportFailure(policy, request, e);
      state.policyFailed();
      return null;
    }
    TrackedNode last = choice.free != null ? choice.free : choice.closest;
    ShownNodes shown = last == null ? null : ShownNodes.of(last.node);
    if (choice.killable == null) {
      return shown;
    }
    // Only Hadoop knows whether this queue may preempt. If not, it goes on to the next node.
    FiCaSchedulerNode killable = choice.killable.node;
    return (shown != null ? shown : ShownNodes.probe(killable)).after(killable);
  }

  private ShownNodes decline(QueueWalk walk, PendingRequest request) {
    long waitEnds = request.hook.state.holdsOutUntil(parts.settings().localityWait.toMillis());
    if (waitEnds > walk.now) {
      deadline = Math.min(deadline, waitEnds);
      walk.holdsOut(request);
    }
    activities.explain(walk, request, waitEnds > walk.now);
    // A blacklisted probe would make Hadoop skip the application's other asks too.
    Iterator<FiCaSchedulerNode> candidates = walk.getAllNodes().values().iterator();
    for (int tried = 0; tried < PROBES_TRIED && candidates.hasNext(); tried++) {
      FiCaSchedulerNode node = candidates.next();
      if (!request.hasBlacklisted(node.getNodeName())
          && !request.hasBlacklisted(node.getRackName())) {
        return ShownNodes.probe(node);
      }
    }
    return ShownNodes.NONE;
  }

  /** Turns a node's reservation into a container if it fits, and renews it if not. */
  public void fulfil(TrackedNode node, long now) {
    run(single(QueueWalk.Purpose.FULFIL, node, now));
  }

  /**
   * Gives the activities API the walk that it is waiting for, if it is. It expects one with each
   * heartbeat, even when there is nothing to place.
   */
  public void explainIfAsked(TrackedNode node, long now) {
    if (activities.begin(ActivitiesManager.EMPTY_NODE_ID)) {
      parts.changes.beginEra();
      runRecorded(
          new QueueWalk(
              QueueWalk.Purpose.PLACE,
              node.home(),
              null,
              SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY,
              this::nodesFor,
              now),
          ActivitiesManager.EMPTY_NODE_ID);
    }
    if (activities.begin(node.node.getNodeID())) {
      runRecorded(single(QueueWalk.Purpose.EXPLAIN, node, now), node.node.getNodeID());
    }
  }

  /** Takes the earliest end of the waits that walks have met since the last call. */
  public long takeDeadline() {
    long earliest = deadline;
    deadline = Long.MAX_VALUE;
    return earliest;
  }

  /** Publishes what the walks since the last call have done, before the lock is given up. */
  public void finish() {
    walker.forget();
    committer.publishHealth();
  }

  private void runRecorded(QueueWalk walk, NodeId recordedAs) {
    try {
      run(walk);
    } finally {
      activities.end(recordedAs, walk.partition);
      finish();
    }
  }

  private QueueWalk single(QueueWalk.Purpose purpose, TrackedNode node, long now) {
    return new QueueWalk(
        purpose,
        node.home(),
        node.node,
        SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY,
        this::nodesFor,
        now);
  }
}
