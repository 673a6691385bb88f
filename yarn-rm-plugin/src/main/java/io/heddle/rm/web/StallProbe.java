package io.heddle.rm.web;

import io.heddle.rm.nodes.SchedulerLock;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Finds out whether the scheduler's lock can be had. Thread-safe. */
final class StallProbe {
  private static final int WAIT_SECONDS = 2;

  static final String MEANING = "its lock could not be had for " + WAIT_SECONDS + " s";

  private final SchedulerLock lock;
  private final AtomicBoolean probing = new AtomicBoolean();
  private volatile boolean stalled;

  StallProbe(SchedulerLock lock) {
    this.lock = lock;
  }

  /** One caller at a time waits for the lock. The others get the last answer. */
  boolean isStalled() {
    if (probing.compareAndSet(false, true)) {
      try {
        stalled = lock.tryCall(TimeUnit.SECONDS.toNanos(WAIT_SECONDS), () -> false, () -> true);
      } finally {
        probing.set(false);
      }
    }
    return stalled;
  }
}
