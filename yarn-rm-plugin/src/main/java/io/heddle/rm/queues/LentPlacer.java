package io.heddle.rm.queues;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.filter.Request;
import io.heddle.rm.nodes.ActivePolicy;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.QueueRules;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.seam.LocalityDelayBypass;
import io.heddle.rm.seam.QueueLimits;
import io.heddle.rm.seam.QueueOrderings;
import io.heddle.rm.seam.QueueRank;
import io.heddle.rm.seam.ShownNodes;
import io.heddle.rm.select.NodeSelector;
import io.heddle.rm.select.RequestState;
import io.heddle.rm.walk.Lane;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.AssignmentInformation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Places containers in lent room, for asks that may borrow and for which no node has room of its
 * own. The leaf queue that is furthest below its guarantee goes first. Hadoop's leaf picks the ask,
 * and filters, policy and commit are the usual ones. Nothing is reserved, and no one sleeps.
 */
@InterfaceAudience.Private
public final class LentPlacer {
  private final SchedulerParts parts;
  private final LocalityDelayBypass bypass;
  private final Function<Partition, Lane> lanes;
  private final Admission admission;
  private final Committer committer;

  /** The asks that have found nothing since {@link #begin}. */
  private final Set<RequestHook> refused = new HashSet<>();

  private final NavigableMap<QueueRank, CSQueue> leaves = new TreeMap<>();

  /** The node whose loan is open for the ask that Hadoop is looking at. */
  private @Nullable TrackedNode shown;

  /** The limits of the leaf that is being served, as Hadoop has worked them out. */
  private ResourceLimits limits = new ResourceLimits(Resources.none());

  /** A node whose reservation a borrowed container there is about to make surplus. */
  private @Nullable TrackedNode inTheWay;

  LentPlacer(
      SchedulerParts parts,
      LocalityDelayBypass bypass,
      Function<Partition, Lane> lanes,
      Admission admission,
      Committer committer) {
    this.parts = parts;
    this.bypass = bypass;
    this.lanes = lanes;
    this.admission = admission;
    this.committer = committer;
  }

  /** The leaves with an ask that some lent room of a partition would serve. */
  public List<CSQueue> borrowersIn(Partition partition, long now) {
    List<CSQueue> found = new ArrayList<>();
    addBorrowers(parts.scheduler.getRootQueue(), partition, found, now);
    return found;
  }

  private void addBorrowers(CSQueue queue, Partition partition, List<CSQueue> to, long now) {
    if (!Amounts.isAnyAboveZero(queue.getQueueResourceUsage().getPending(partition.name()))) {
      return;
    }
    List<CSQueue> children = queue.getChildQueues();
    if (children != null) {
      children.forEach(child -> addBorrowers(child, partition, to, now));
      return;
    }
    for (FiCaSchedulerApp app : QueueOrderings.ofLeaf(queue).getSchedulableEntities()) {
      if (parts.manager.config().rulesOf(app).placement.usesLentRoom()
          && PendingRequest.allOf(app, parts.nodes).stream()
              .anyMatch(request -> needsLoan(request, partition, now))) {
        to.add(queue);
        return;
      }
    }
  }

  /** Lines leaves up, once their limits have room for what is lent. */
  public void begin(List<CSQueue> borrowers, Partition partition) {
    end();
    for (CSQueue leaf : borrowers) {
      lineUp(new QueueRank(leaf, partition.name(), false, leaves.size()), leaf);
    }
  }

  /**
   * Places the next container, and returns its node; null if there is none.
   *
   * @param stillOffers has a node work out its offer again, and says whether that holds a size
   */
  public @Nullable TrackedNode place(
      Partition partition, BiPredicate<TrackedNode, long[]> stillOffers, long now) {
    while (!leaves.isEmpty()) {
      Map.Entry<QueueRank, CSQueue> first = leaves.pollFirstEntry();
      QueueWalk walk =
          new QueueWalk(
              QueueWalk.Purpose.PLACE,
              lanes.apply(partition),
              null,
              (same, hook) -> nodeFor(same, hook, stillOffers),
              now);
      TrackedNode node = serve(first.getValue(), walk);
      if (node != null) {
        lineUp(first.getKey(), first.getValue());
        return node;
      }
      if (dropSurplusReservation()) {
        lineUp(first.getKey(), first.getValue());
      }
    }
    return null;
  }

  public void end() {
    refused.clear();
    inTheWay = null;
    leaves.clear();
  }

  private boolean dropSurplusReservation() {
    TrackedNode node = inTheWay;
    inTheWay = null;
    RMContainer reservation = node == null ? null : node.node.getReservedContainer();
    if (node == null || reservation == null) {
      return false;
    }
    parts.scheduler.killReservedContainer(reservation);
    parts.nodes.read(node);
    return node.node.getReservedContainer() == null;
  }

  /**
   * Whether Hadoop would give up one of the ask's reservations for the container, and might pick
   * that of this node, which the loan sets aside. If it would only be surplus, it is dropped first.
   */
  private boolean needsItsReservation(PendingRequest request, TrackedNode node) {
    RMContainer reservation = node.node.getReservedContainer();
    if (reservation == null || !request.made(reservation)) {
      return false;
    }
    if (Amounts.isAnyAboveZero(limits.getAmountNeededUnreserve())
        || !parts
            .scheduler
            .getResourceCalculator()
            .fitsIn(request.resource, limits.getHeadroom())) {
      return true;
    }
    inTheWay = request.wanted() <= request.reservations() ? node : null;
    return inTheWay != null;
  }

  private void lineUp(QueueRank rank, CSQueue leaf) {
    rank.capture(1);
    leaves.put(rank, leaf);
  }

  private @Nullable TrackedNode serve(CSQueue leaf, QueueWalk walk) {
    long start = parts.clock.nanos();
    RMContainer placed = null;
    try {
      CSAssignment proposal = propose(leaf, walk);
      AssignmentInformation what = proposal.getAssignmentInformation();
      if (shown == null
          || what.getNumAllocations() == 0
          || committer.commit(walk, proposal, start) != Outcome.COMMITTED) {
        return null;
      }
      placed = what.getFirstAllocatedOrReservedRMContainer();
      return shown;
    } finally {
      closeLoan(placed);
    }
  }

  private CSAssignment propose(CSQueue leaf, QueueWalk walk) {
    limits = new ResourceLimits(QueueLimits.sizeOf(walk.getPartition(), parts.scheduler));
    walk.begin();
    try {
      CSAssignment proposal =
          requireNonNull(
              bypass.during(
                  () ->
                      leaf.assignContainers(
                          parts.scheduler.getClusterResource(), walk, limits, walk.lane.mode)));
      proposal.setSchedulingMode(walk.lane.mode);
      return proposal;
    } finally {
      walk.end();
    }
  }

  private ShownNodes nodeFor(
      QueueWalk walk, RequestHook hook, BiPredicate<TrackedNode, long[]> stillOffers) {
    closeLoan(null);
    FiCaSchedulerApp app = parts.scheduler.getApplicationAttempt(hook.attempt());
    if (app == null
        || inTheWay != null
        || !parts.manager.config().rulesOf(app).placement.usesLentRoom()) {
      return ShownNodes.NONE;
    }
    PendingRequest request = PendingRequest.of(app, hook, parts.nodes);
    if (walk.wouldOvertake(request)) {
      return ShownNodes.NONE;
    }
    if (!refused.contains(hook)
        && needsLoan(request, walk.partition, walk.now)
        && admission.objectionInAnyRoom(request, walk.partition, walk.now) == null) {
      if (request.namesPlaces()) {
        LocalityDelayBypass.missOneTurn(app, request.key);
      }
      TrackedNode node;
      do {
        hook.state.enter(parts.changes.era());
        node =
            freeNode(
                request,
                hook.state,
                lentRoomOf(walk.partition),
                parts.settings().localityWait.toMillis(),
                walk.now);
      } while (node != null && !stillOffers.test(node, request.size()));
      if (node != null && !needsItsReservation(request, node)) {
        shown = node;
        node.loan.open(request.resource);
        return ShownNodes.of(node.node);
      }
    }
    refused.add(hook);
    // As in own room: reducers must not take the room that their maps wait for.
    if (request.wanted() > 0
        && request.relaxesTo(Request.ANYWHERE)
        && request.partition().equals(walk.getPartition())) {
      walk.holdsUpLessUrgent(request);
    }
    return ShownNodes.NONE;
  }

  private boolean needsLoan(PendingRequest request, Partition partition, long now) {
    return request.wanted() > 0
        && request.partition().equals(partition.name())
        && request.mayBorrow(parts.manager.config().rulesOf(request.app))
        && lentRoomOf(partition).hasRoomFor(request.size())
        && (!partition.hasRoomFor(request.size())
            || freeNode(request, new RequestState(), partition, 0, now) == null);
  }

  private Partition lentRoomOf(Partition partition) {
    return partition.lentRoom(parts.manager.config());
  }

  private @Nullable TrackedNode freeNode(
      PendingRequest request, RequestState state, Partition pool, long waitMillis, long now) {
    QueueRules rules = parts.manager.config().rulesOf(request.app);
    ActivePolicy policy = parts.manager.policyOf(request.app);
    request.hook.policyName = policy.name();
    try {
      return new NodeSelector<>(
              request, state, rules.filters, policy.orderOf(pool, rules.scorers), pool, now)
          .freeNode(waitMillis);
    } catch (RuntimeException | Error e) {
      parts.manager.reportFailure(policy, request, e);
      return null;
    }
  }

  private void closeLoan(@Nullable RMContainer placed) {
    TrackedNode node = shown;
    shown = null;
    if (node != null) {
      node.loan.close(placed);
      parts.nodes.read(node);
    }
  }
}
