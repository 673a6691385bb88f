package io.heddle.rm.nodes;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler's write lock. The root package says in which order locks are taken, and what each
 * thread may touch. The assertions here hold callers to that wherever Java's are on, as in tests.
 */
@InterfaceAudience.Private
public final class SchedulerLock {
  private final ReentrantReadWriteLock.WriteLock lock;

  /** Shared by the ends of containers, which need not have the scheduler's lock. */
  private final ReentrantReadWriteLock ends = new ReentrantReadWriteLock();

  public SchedulerLock(ReentrantReadWriteLock.WriteLock lock) {
    this.lock = lock;
  }

  public void run(Runnable work) {
    lock.lock();
    try {
      work.run();
    } finally {
      lock.unlock();
    }
  }

  public <T> T call(Supplier<T> work) {
    lock.lock();
    try {
      return work.get();
    } finally {
      lock.unlock();
    }
  }

  /** Returns {@code otherwise} if the lock cannot be had in time. */
  public <T> T tryCall(long nanos, Supplier<T> work, Supplier<T> otherwise) {
    try {
      if (!lock.tryLock(nanos, TimeUnit.NANOSECONDS)) {
        return otherwise.get();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return otherwise.get();
    }
    try {
      return work.get();
    } finally {
      lock.unlock();
    }
  }

  /** Runs the end of a container. It needs no lock, and waits only for {@link #holdEnds}. */
  public void runEnd(Runnable end) {
    ends.readLock().lock();
    try {
      end.run();
    } finally {
      ends.readLock().unlock();
    }
  }

  /**
   * Keeps other threads from ending containers until {@link #resumeEnds}. Hadoop would credit an
   * end to the old queue or partition in some books, and to the new one in others.
   */
  public void holdEnds() {
    assertHeld();
    ends.writeLock().lock();
  }

  public void resumeEnds() {
    ends.writeLock().unlock();
  }

  public boolean isHeld() {
    return lock.isHeldByCurrentThread();
  }

  public void assertHeld() {
    assert isHeld() : "this needs the scheduler's lock";
  }

  public void assertNotHeld() {
    assert !isHeld() : "this takes a lock that must come before the scheduler's";
  }

  /** For a caller that is about to take the lock on behalf of an application, or for a node. */
  public void assertMayTake(
      @Nullable SchedulerApplicationAttempt app, @Nullable SchedulerNode node) {
    assert isHeld()
            || ((app == null || !app.getWriteLock().isHeldByCurrentThread())
                && (node == null || !Thread.holdsLock(node)))
        : "the scheduler's lock must be taken before an application's or a node's";
  }
}
