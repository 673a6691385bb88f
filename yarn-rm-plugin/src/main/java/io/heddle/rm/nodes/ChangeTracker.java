package io.heddle.rm.nodes;

import io.heddle.rm.placement.WakeCondition;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * The one record of what has changed, and of who must look again:
 *
 * <ul>
 *   <li>the loop, in a pass, once it is <i>woken</i>;
 *   <li>the indexes, at the nodes that are <i>dirty</i>;
 *   <li>the reservations, on the nodes that are <i>up for review</i>;
 *   <li>the filters, at the nodes that they refused, in the next <i>filter epoch</i>;
 *   <li>the applications and queues that sleep, when the {@link Listener} is told.
 * </ul>
 *
 * <p>Reporting a change needs no lock, since an AM asks and releases without it. A change is
 * reported after it is made, or under the lock.
 */
@InterfaceAudience.Private
public final class ChangeTracker {
  /**
   * Hears of all changes but new room, before a walk. A {@link WakeCondition} looks for that
   * itself.
   */
  public interface Listener {
    /** Its use has changed, and with {@code asksToo} what it wants, or where, or may reserve. */
    void applicationChanged(FiCaSchedulerApp app, boolean asksToo);

    /** A container with this allocation tag has come or gone. */
    void tagChanged(String tag);

    /** An application has come to this leaf or left it. The leaf may be new. */
    void applicationsChanged(CSQueue leaf);

    /** Queues, their limits or their active applications may be others. */
    void queuesChanged();

    /** So may they, as these nodes have joined, left, begun to drain or got other attributes. */
    void nodesChanged(Set<TrackedNode> changed);

    /** So may nodes' labels and sizes, and the settings. */
    void everythingChanged();
  }

  private final AtomicBoolean woken = new AtomicBoolean(true);
  private final Queue<TrackedNode> dirty = new ConcurrentLinkedQueue<>();
  private final Queue<Consumer<Listener>> news = new ConcurrentLinkedQueue<>();
  private final Set<TrackedNode> upForReview = new LinkedHashSet<>();
  private long filterEpoch;
  private Set<TrackedNode> changedNodes = new HashSet<>();

  /** Something happened outside a pass that may let a waiting request be placed. */
  public void wake() {
    woken.set(true);
  }

  /** A node's containers or reservation have changed outside a pass. */
  public void nodeChanged(@Nullable TrackedNode node) {
    readAgain(node);
    wake();
  }

  /** Has a node read again, and its reservation reviewed, before the next placement. */
  public void readAgain(@Nullable TrackedNode node) {
    if (node != null && node.dirty.compareAndSet(false, true)) {
      dirty.add(node);
    }
  }

  public void containerEnded(RMContainer container, @Nullable TrackedNode node, long now) {
    if (node != null) {
      node.releasedAt = now;
      if (hasTags(container)) {
        node.endedWithTags.add(container);
      }
    }
    nodeChanged(node);
  }

  public void applicationChanged(@Nullable FiCaSchedulerApp app, boolean asksToo) {
    if (app != null) {
      news.add(listener -> listener.applicationChanged(app, asksToo));
    }
  }

  /** Containers with these allocation tags have come or gone. */
  public void tagsChanged(@Nullable Set<String> tags) {
    if (tags != null && !tags.isEmpty()) {
      news.add(
          listener -> {
            beginFilterEpoch();
            tags.forEach(listener::tagChanged);
          });
    }
  }

  public void applicationsChanged(CSQueue leaf) {
    news.add(listener -> listener.applicationsChanged(leaf));
  }

  public void queuesChanged() {
    news.add(Listener::queuesChanged);
  }

  /** Many such changes are told as one. */
  void nodeReplaced(TrackedNode node) {
    changedNodes.add(node);
  }

  public void everythingChanged() {
    news.add(Listener::everythingChanged);
  }

  /** Passes on the changes since the last call. */
  public void tell(Listener listener) {
    for (Consumer<Listener> one = news.poll(); one != null; one = news.poll()) {
      one.accept(listener);
    }
    if (!changedNodes.isEmpty()) {
      Set<TrackedNode> changed = changedNodes;
      changedNodes = new HashSet<>();
      listener.nodesChanged(changed);
    }
  }

  /** Something has happened that may turn a filter's refusal round. */
  public void beginFilterEpoch() {
    filterEpoch++;
  }

  public long filterEpoch() {
    return filterEpoch;
  }

  public boolean isWoken() {
    return woken.get();
  }

  /** Called before a pass reads anything, so that a change during the pass is not lost. */
  public boolean takeWakeUp() {
    return woken.getAndSet(false);
  }

  public boolean hasReviews() {
    return !upForReview.isEmpty();
  }

  public TrackedNode takeReview() {
    TrackedNode next = upForReview.iterator().next();
    upForReview.remove(next);
    return next;
  }

  void review(TrackedNode node) {
    upForReview.add(node);
  }

  void cancelReview(TrackedNode node) {
    upForReview.remove(node);
  }

  @Nullable TrackedNode takeDirty() {
    TrackedNode node = dirty.poll();
    while (node != null && !node.dirty.getAndSet(false)) {
      node = dirty.poll();
    }
    return node;
  }

  private static boolean hasTags(RMContainer container) {
    Set<String> tags = container.getAllocationTags();
    return tags != null && !tags.isEmpty();
  }
}
