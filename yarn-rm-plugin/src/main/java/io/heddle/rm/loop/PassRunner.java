package io.heddle.rm.loop;

import io.heddle.rm.gang.Gangs;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.preempt.Clearings;
import io.heddle.rm.queues.RequestPlacer;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.seam.PassEvent;
import io.heddle.rm.seam.SameCallGrants;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;

/** Runs passes under the scheduler's lock: in an AM's call, on a heartbeat, or as an event. */
@InterfaceAudience.Private
public final class PassRunner {
  /** An allocate call waits for the lock this fraction of the time that a pass may hold it. */
  private static final int LOCK_WAIT_DIVISOR = 4;

  /** After so many calls in a row whose passes brought them nothing, calls stop waiting for it. */
  private static final int FRUITLESS_CALLS = 16;

  private final SchedulerParts parts;
  private final Gangs gangs;
  private final Lock lock;
  private final SchedulingLoop loop;
  private final AtomicBoolean queued = new AtomicBoolean();
  private final AtomicInteger fruitlessCalls = new AtomicInteger();

  /** Whether no node has room. Whatever frees some runs a pass itself, so calls need not. */
  private volatile boolean full;

  public PassRunner(
      SchedulerParts parts, RequestPlacer placer, Clearings clearings, Gangs gangs, Lock lock) {
    this.gangs = gangs;
    this.parts = parts;
    this.lock = lock;
    this.loop =
        new SchedulingLoop(parts, placer, new Reservations(parts, placer), clearings, gangs);
  }

  /**
   * Finishes an allocate call that Hadoop has taken in.
   *
   * @param asked whether the call changed what the application wants, or where
   * @param released whether it gave containers back
   * @param fromAm false if the reply is dropped, and with it any container pulled into it
   * @return the reply, with what a pass has placed since
   */
  public Allocation afterCall(
      FiCaSchedulerApp app, Allocation reply, boolean asked, boolean released, boolean fromAm) {
    if (asked) {
      parts.changes.applicationChanged(app, true);
      parts.nodes.reviewReservationsOf(app);
      parts.changes.wake();
    } else if (!released
        && (app.getSchedulerKeys().isEmpty() || !loop.isDue(parts.clock.millis()))) {
      return reply;
    }
    if (!fromAm || !parts.settings().sameCallGrants) {
      request();
      return reply;
    }
    if (full && !released && !gangs.isWaiting(app) && app.getReservedContainers().isEmpty()) {
      return reply;
    }
    boolean unfinished = runInCall();
    Allocation whole =
        gangs.deliver(app)
            ? SameCallGrants.addNewGrants(reply, app, parts.metrics.sameCallGrants::incr)
            : reply;
    boolean fruitless = whole.equals(reply);
    fruitlessCalls.updateAndGet(calls -> fruitless ? Math.min(calls + 1, FRUITLESS_CALLS) : 0);
    if (unfinished) {
      queue();
    }
    return whole;
  }

  /** Finishes a heartbeat that Hadoop has taken in. */
  public void afterHeartbeat(NodeId node) {
    queueIf(() -> noteRoom(loop.heartbeat(node)));
  }

  /**
   * Handles any event but a heartbeat. Hadoop leaves some unlocked, since its own loop runs on the
   * thread that handles them.
   */
  public void handle(SchedulerEvent event, Runnable handler) {
    queueIf(
        () -> {
          if (event instanceof PassEvent) {
            queued.set(false);
            return noteRoom(loop.runIfDue());
          }
          full = false;
          handler.run();
          parts.changes.wake();
          return loop.isAnythingPending();
        });
  }

  /** Has the scheduler's thread run a pass in which no one sleeps. Needs no lock. */
  public void startAfresh() {
    parts.changes.everythingChanged();
    request();
  }

  private void request() {
    full = false;
    parts.changes.wake();
    queue();
  }

  /** Someone has turned to the activities API. Needs no lock. */
  public void watch() {
    loop.watch();
  }

  /** Runs a pass on an AM's thread, if the lock can be had soon. Says whether work is left. */
  private boolean runInCall() {
    long start = parts.clock.nanos();
    boolean hopeful = fruitlessCalls.get() < FRUITLESS_CALLS;
    long longestWait = hopeful ? parts.settings().passMaxTime.toNanos() / LOCK_WAIT_DIVISOR : 0;
    try {
      if (!lock.tryLock(longestWait, TimeUnit.NANOSECONDS)) {
        parts.metrics.lockTimeouts.incr(hopeful ? 1 : 0);
        return true;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
    try {
      parts.metrics.waitedForLock(parts.clock.nanos() - start);
      return noteRoom(loop.runIfDue());
    } finally {
      lock.unlock();
    }
  }

  /** Follows a pass, under the lock, and hands on whether it left work undone. */
  private boolean noteRoom(boolean unfinished) {
    boolean none = !unfinished;
    for (Partition partition : parts.nodes.partitions()) {
      none &= !partition.hasRoom();
    }
    full = none;
    return unfinished;
  }

  private void queueIf(BooleanSupplier underLock) {
    boolean needsPass;
    lock.lock();
    try {
      needsPass = underLock.getAsBoolean();
    } finally {
      lock.unlock();
    }
    if (needsPass) {
      queue();
    }
  }

  private void queue() {
    if (parts.scheduler.isInState(Service.STATE.STARTED) && queued.compareAndSet(false, true)) {
      parts.scheduler.getRMContext().getDispatcher().getEventHandler().handle(new PassEvent());
    }
  }
}
