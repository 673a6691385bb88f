package io.heddle.rm.nodes;

import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * The one record of what has changed, and of who must look again:
 *
 * <ul>
 *   <li>the indexes, at the nodes that are <i>dirty</i>;
 *   <li>the loop, in a pass, once it is <i>woken</i>;
 *   <li>the requests that found nothing, in the next <i>era</i>;
 *   <li>the reservations, on the nodes that are <i>up for review</i>.
 * </ul>
 *
 * <p>Dirtying and waking need no lock, since an AM releases containers without it.
 */
@InterfaceAudience.Private
public final class ChangeTracker {
  private final Queue<TrackedNode> dirty = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean woken = new AtomicBoolean(true);
  private final Set<TrackedNode> upForReview = new LinkedHashSet<>();
  private long era;

  /** Something happened that may let a waiting request be placed. */
  public void wake() {
    woken.set(true);
  }

  /** A node's containers or reservation have changed outside a pass, or are about to. */
  public void nodeChanged(@Nullable TrackedNode node) {
    readAgain(node);
    wake();
  }

  public void containerEnded(@Nullable TrackedNode node, long now) {
    if (node != null) {
      node.releasedAt = now;
    }
    nodeChanged(node);
  }

  /** Has a node read again, and its reservation reviewed, before the next placement. */
  public void readAgain(@Nullable TrackedNode node) {
    if (node != null && node.dirty.compareAndSet(false, true)) {
      dirty.add(node);
    }
  }

  /** There is new room, or something else that may turn a refusal round, within a pass. */
  public void beginEra() {
    era++;
  }

  public long era() {
    return era;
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
}
