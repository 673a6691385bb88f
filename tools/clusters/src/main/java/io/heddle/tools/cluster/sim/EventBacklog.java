package io.heddle.tools.cluster.sim;

import io.heddle.tools.cluster.ClusterException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Counts the events that an RM's dispatchers have taken and not yet handled. */
final class EventBacklog {
  private static final Duration LIMIT = Duration.ofMinutes(2);

  private final AtomicInteger events = new AtomicInteger();
  private volatile @Nullable Throwable failure;

  void add() {
    events.incrementAndGet();
  }

  void remove() {
    if (events.decrementAndGet() == 0) {
      synchronized (this) {
        notifyAll();
      }
    }
  }

  /** Records what would have ended a real RM's process. */
  void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
  }

  synchronized void awaitEmpty() {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    try {
      while (events.get() > 0) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          throw new ClusterException("The ResourceManager is stuck with " + events + " events");
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ClusterException("Interrupted while waiting for the ResourceManager", e);
    }
    Throwable fatal = failure;
    if (fatal != null) {
      throw new ClusterException("The ResourceManager would have exited: " + fatal, fatal);
    }
  }
}
