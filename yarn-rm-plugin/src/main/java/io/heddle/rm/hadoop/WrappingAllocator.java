package io.heddle.rm.hadoop;

import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AppSchedulingInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.NodeType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.DiagnosticsCollector;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ContainerRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.CandidateNodeSet;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.LocalityAppPlacementAllocator;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.PendingAskUpdateResult;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.SingleConstraintAppPlacementAllocator;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop builds one of these for each ask (an application's priority and allocation request id),
 * and asks it for nodes once the queues have picked that ask. This is what makes the lookup aware
 * of the request.
 *
 * <p>The counting is left to the allocator that Hadoop would have used: its own for plain asks or
 * for those with placement constraints, or one that the application names. Its methods are
 * thread-safe; the rest is for scheduling passes.
 */
@InterfaceAudience.Private
public abstract class WrappingAllocator extends AppPlacementAllocator<SchedulerNode> {
  /** Such a Hadoop saves up headroom for an ask before it has asked for that ask's nodes. */
  private static final boolean CHECKS_HEADROOM_FIRST = !HadoopVersion.isBefore("3.5.0");

  @SuppressWarnings("NullAway.Init") // Hadoop calls initialize before anything else.
  private volatile AppPlacementAllocator<SchedulerNode> books;

  /**
   * What Hadoop's own allocator for plain asks wants in all, as of its last change. A turn reads
   * that several times. Null with any other allocator.
   */
  private volatile @Nullable PendingAsk plainTotal;

  private boolean unused = true;

  /** The node that Hadoop is looking at, if the ask is turning it down. */
  private @Nullable FiCaSchedulerNode probe;

  /**
   * The nodes for the ask's turn, the same however often it is asked; null if the calling thread is
   * in none of Heddle's walks, or is just finding them.
   */
  @SeamCheck.Own
  protected abstract @Nullable ShownNodes shownNodes();

  /** Whether the ask is having its turn in a walk of the calling thread. */
  @SeamCheck.Own
  protected abstract boolean isInWalk();

  /** Whether no amount of room would serve the ask. Needs no lock. */
  @SeamCheck.Own
  protected abstract boolean isHeldBack();

  /** Called, without the scheduler's lock, when the ask has been changed. */
  @SeamCheck.Own
  protected abstract void askChanged(int wantedBefore);

  @Override
  public void initialize(AppSchedulingInfo info, SchedulerRequestKey key, RMContext context) {
    super.initialize(info, key, EventBatches.unwrap(context));
    books = AllocatorSeam.newWrapped(info, key, rmContext);
  }

  /** Whether every node of the ask's partition passes {@link #precheckNode}. */
  @SeamCheck.Own
  public final boolean isUnconstrained() {
    return books.getClass() == LocalityAppPlacementAllocator.class;
  }

  /** Whether the application named an allocator of its own, which may have its own order. */
  @SeamCheck.Own
  public final boolean isCustom() {
    return !isUnconstrained() && books.getClass() != SingleConstraintAppPlacementAllocator.class;
  }

  /** The nodes that an application's own allocator prefers. */
  @SuppressWarnings("unchecked") // Every node of the Capacity Scheduler is a FiCaSchedulerNode.
  @SeamCheck.Own
  public final Iterator<FiCaSchedulerNode> customOrder(CandidateNodeSet<?> candidates) {
    Iterator<?> order =
        books.getPreferredNodeIterator((CandidateNodeSet<SchedulerNode>) candidates);
    return (Iterator<FiCaSchedulerNode>) order;
  }

  @Override
  public Iterator<SchedulerNode> getPreferredNodeIterator(
      CandidateNodeSet<SchedulerNode> candidates) {
    probe = null;
    ShownNodes shown = shownNodes();
    if (shown == null) {
      return books.getPreferredNodeIterator(candidates);
    }
    return new Iterator<SchedulerNode>() {
      private int next;

      @Override
      public boolean hasNext() {
        if (probe instanceof UnrecordedProbe) {
          ((UnrecordedProbe) probe).done();
        }
        return next < shown.size();
      }

      @Override
      public SchedulerNode next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        probe = shown.isProbe(next) ? shown.node(next) : null;
        return shown.node(next++);
      }
    };
  }

  /** A probe is turned down by seeming to be a strict ask for some other place. */
  private boolean isDeclining() {
    return probe != null && isInWalk();
  }

  /**
   * An ask that is shown no node seems to have no size, and so has no headroom saved up. One that
   * is held back seems gone to preemption, which would give it a share of its queue.
   */
  @Override
  public PendingAsk getPendingAsk(String resourceName) {
    if (!ResourceRequest.ANY.equals(resourceName)) {
      return isDeclining() ? PendingAsk.ZERO : books.getPendingAsk(resourceName);
    } else if (isHeldBack() && PreemptionPolicy.isAsking()) {
      return PendingAsk.ZERO;
    }
    return CHECKS_HEADROOM_FIRST && ShownNodes.NONE.equals(shownNodes())
        ? new PendingAsk(Resources.none(), total().getCount())
        : total();
  }

  /** What the ask wants in all, whatever it is made to seem to Hadoop. */
  @SeamCheck.Own
  public final PendingAsk total() {
    PendingAsk known = plainTotal;
    return known != null ? known : books.getPendingAsk(ResourceRequest.ANY);
  }

  /** Hadoop changes an ask only under a lock of its application's. */
  private <T extends @Nullable Object> T changePlainAsk(Supplier<T> change) {
    try {
      return change.get();
    } finally {
      plainTotal = books.getPendingAsk(ResourceRequest.ANY);
    }
  }

  @Override
  public boolean canDelayTo(String resourceName) {
    if (!isDeclining()) {
      return books.canDelayTo(resourceName);
    }
    if (probe instanceof UnrecordedProbe) {
      ((UnrecordedProbe) probe).decline();
    }
    return false;
  }

  @Override
  public @Nullable PendingAskUpdateResult updatePendingAsk(
      Collection<ResourceRequest> requests, boolean recovered) {
    if (requests.isEmpty()) {
      return null;
    }
    unused = false;
    int before = total().getCount();
    PendingAskUpdateResult result;
    if (isUnconstrained()) {
      result = changePlainAsk(() -> books.updatePendingAsk(requests, recovered));
      WithdrawnPlaces.forget(requests, books);
    } else {
      result = books.updatePendingAsk(requests, recovered);
    }
    askChanged(before);
    return result;
  }

  @Override
  public @Nullable PendingAskUpdateResult updatePendingAsk(
      SchedulerRequestKey key, SchedulingRequest request, boolean recovered) {
    if (unused) {
      AppPlacementAllocator<SchedulerNode> constrained =
          new SingleConstraintAppPlacementAllocator<>();
      constrained.initialize(appSchedulingInfo, key, rmContext);
      books = constrained;
      unused = false;
    }
    int before = total().getCount();
    PendingAskUpdateResult result = books.updatePendingAsk(key, request, recovered);
    askChanged(before);
    return result;
  }

  @Override
  public Map<String, ResourceRequest> getResourceRequests() {
    return books.getResourceRequests();
  }

  @Override
  public int getOutstandingAsksCount(String resourceName) {
    PendingAsk known = ResourceRequest.ANY.equals(resourceName) ? plainTotal : null;
    return known != null ? known.getCount() : books.getOutstandingAsksCount(resourceName);
  }

  @Override
  public ContainerRequest allocate(SchedulerRequestKey key, NodeType type, SchedulerNode node) {
    if (isUnconstrained()) {
      return changePlainAsk(
          () -> books.allocate(key, WithdrawnPlaces.stillWanted(type, node, books), node));
    } else if (books.getSchedulingRequest() == null) {
      return books.allocate(key, type, node);
    }
    SchedulerApplicationAttempt app =
        ((CapacityScheduler) rmContext.getScheduler())
            .getApplicationAttempt(appSchedulingInfo.getApplicationAttemptId());
    return QueueBooks.countConstrained(books, key, app, () -> books.allocate(key, type, node));
  }

  @Override
  public boolean canAllocate(NodeType type, SchedulerNode node) {
    return books.canAllocate(type, node);
  }

  @Override
  public boolean precheckNode(
      SchedulerNode node, SchedulingMode mode, Optional<DiagnosticsCollector> diagnostics) {
    return books.precheckNode(
        node instanceof UnrecordedProbe ? ((UnrecordedProbe) node).real : node, mode, diagnostics);
  }

  @Override
  public boolean precheckNode(SchedulerNode node, SchedulingMode mode) {
    return books.precheckNode(node, mode);
  }

  @Override
  public String getPrimaryRequestedNodePartition() {
    return books.getPrimaryRequestedNodePartition();
  }

  @Override
  public int getUniqueLocationAsks() {
    return books.getUniqueLocationAsks();
  }

  @Override
  public void showRequests() {
    books.showRequests();
  }

  @Override
  public @Nullable SchedulingRequest getSchedulingRequest() {
    return books.getSchedulingRequest();
  }

  @Override
  public int getPlacementAttempt() {
    return books.getPlacementAttempt();
  }

  @Override
  public void incrementPlacementAttempt() {
    books.incrementPlacementAttempt();
  }
}
