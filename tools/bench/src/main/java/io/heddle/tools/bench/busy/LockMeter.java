package io.heddle.tools.bench.busy;

import io.heddle.rm.HeddleScheduler;
import io.heddle.tools.bench.shared.CpuClock;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.commons.lang3.reflect.FieldUtils;

/** Stands in for a scheduler's write lock, and measures the CPU that is spent holding it. */
@SuppressWarnings("serial") // It is never serialised.
final class LockMeter extends ReentrantReadWriteLock.WriteLock {
  private final ReentrantReadWriteLock.WriteLock real;

  // Written only by the holder.
  private long takenAt;
  private volatile long totalNanos;
  private volatile long longestNanos;

  private LockMeter(ReentrantReadWriteLock.WriteLock real) {
    super(new ReentrantReadWriteLock());
    this.real = real;
  }

  /** Measures the cluster's present scheduler from now on. */
  static LockMeter on(SimCluster cluster) {
    Object scheduler = cluster.scheduler();
    return ClusterException.attempt(
        "measure the scheduler's lock",
        () -> {
          Object lock = FieldUtils.readField(scheduler, "writeLock", true);
          LockMeter meter = new LockMeter((ReentrantReadWriteLock.WriteLock) lock);
          meter.real.lock();
          try {
            FieldUtils.writeField(scheduler, "writeLock", meter, true);
            if (scheduler instanceof HeddleScheduler) {
              FieldUtils.writeField(
                  FieldUtils.readField(scheduler, "lock", true), "lock", meter, true);
            }
          } finally {
            meter.real.unlock();
          }
          return meter;
        });
  }

  double seconds() {
    return (double) totalNanos / 1e9;
  }

  /** The longest single hold since the last call. */
  double takeLongestMillis() {
    double longest = (double) longestNanos / 1e6;
    longestNanos = 0;
    return longest;
  }

  @Override
  public void lock() {
    real.lock();
    taken();
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    real.lockInterruptibly();
    taken();
  }

  @Override
  public boolean tryLock() {
    return real.tryLock() && taken();
  }

  @Override
  public boolean tryLock(long timeout, TimeUnit unit) throws InterruptedException {
    return real.tryLock(timeout, unit) && taken();
  }

  @Override
  @SuppressWarnings("NonAtomicVolatileUpdate") // The lock is still held.
  public void unlock() {
    if (real.getHoldCount() == 1) {
      long held = CpuClock.threadNanos() - takenAt;
      totalNanos += held;
      longestNanos = Math.max(longestNanos, held);
    }
    real.unlock();
  }

  @Override
  public boolean isHeldByCurrentThread() {
    return real.isHeldByCurrentThread();
  }

  @Override
  public int getHoldCount() {
    return real.getHoldCount();
  }

  private boolean taken() {
    if (real.getHoldCount() == 1) {
      takenAt = CpuClock.threadNanos();
    }
    return true;
  }
}
