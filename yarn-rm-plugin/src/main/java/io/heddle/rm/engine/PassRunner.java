package io.heddle.rm.engine;

import io.heddle.rm.hadoop.PassEvent;
import io.heddle.rm.hadoop.SameCallGrants;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.HeddleSortingManager;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.SchedulerLock;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;

/** Runs passes under the scheduler's lock: in an AM's call, on a heartbeat, or as an event. */
@InterfaceAudience.Private
public final class PassRunner {
  /** An allocate call waits for the lock this fraction of the time that a pass may hold it. */
  private static final int LOCK_WAIT_DIVISOR = 4;

  /** After so many calls in a row whose passes brought them nothing, calls stop waiting for it. */
  private static final int FRUITLESS_CALLS = 16;

  private final CapacityScheduler scheduler;
  private final HeddleSortingManager manager;
  private final NodeTable nodes;
  private final NodeEvents nodeEvents;
  private final ChangeTracker changes;
  private final SchedulingLoop loop;
  private final Features features;
  private final SchedulerLock lock;
  private final SchedulerMetrics metrics;
  private final Clock clock;

  private final AtomicBoolean queued = new AtomicBoolean();
  private final AtomicInteger fruitlessCalls = new AtomicInteger();

  /** Whether no node has room. Whatever frees some runs a pass itself, so calls need not. */
  private volatile boolean full;

  public PassRunner(
      CapacityScheduler scheduler,
      HeddleSortingManager manager,
      NodeTable nodes,
      NodeEvents nodeEvents,
      ChangeTracker changes,
      SchedulingLoop loop,
      Features features,
      SchedulerLock lock,
      SchedulerMetrics metrics,
      Clock clock) {
    this.scheduler = scheduler;
    this.manager = manager;
    this.nodes = nodes;
    this.nodeEvents = nodeEvents;
    this.changes = changes;
    this.loop = loop;
    this.features = features;
    this.lock = lock;
    this.metrics = metrics;
    this.clock = clock;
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
      changes.applicationChanged(app, true);
      nodes.reviewReservationsOf(app);
      changes.wake();
    } else if (!released && (app.getSchedulerKeys().isEmpty() || !loop.isDue(clock.millis()))) {
      return reply;
    }
    if (!features.offSwitch.isOn()) {
      return reply;
    } else if (!fromAm || !manager.settings().sameCallGrants) {
      request();
      return reply;
    }
    if (full && !released && !lock.isHeld() && app.getReservedContainers().isEmpty()) {
      return reply;
    }

    boolean unfinished = runInCall();
    Allocation whole =
        features.mayDeliver(app)
            ? SameCallGrants.addNewGrants(reply, app, metrics.sameCallGrants::incr)
            : reply;
    boolean fruitless = whole.equals(reply);
    fruitlessCalls.updateAndGet(calls -> fruitless ? Math.min(calls + 1, FRUITLESS_CALLS) : 0);
    if (unfinished) {
      queue();
    }
    return whole;
  }

  /** Finishes a heartbeat that Hadoop has taken in. Another may be waiting to {@code follow}. */
  public void afterHeartbeat(NodeId node, boolean follow) {
    queueIf(() -> noteRoom(loop.heartbeat(node, follow)));
  }

  /**
   * Handles any event but a heartbeat. Hadoop leaves some unlocked, since its own loop runs on the
   * thread that handles them.
   */
  public void handle(SchedulerEvent event, Runnable handler) {
    lock.assertNotHeld();
    features.forEach(feature -> feature.beforeEvent(event));
    queueIf(
        () -> {
          if (nodeEvents.changesNothing(event)) {
            return false;
          }
          nodeEvents.before(event);
          if (event instanceof PassEvent) {
            queued.set(false);
            return noteRoom(loop.runIfDue());
          }
          full = false;
          handler.run();
          changes.wake();
          return nodeEvents.isInBatch() || loop.isAnythingPending();
        });
  }

  /** Has the scheduler's thread run a pass in which no one sleeps. Needs no lock. */
  public void startAfresh() {
    changes.everythingChanged();
    request();
  }

  private void request() {
    full = false;
    changes.wake();
    queue();
  }

  /** Someone has turned to the activities API. Needs no lock. */
  public void watch() {
    loop.watch();
  }

  /** Runs a pass on an AM's thread, if the lock can be had soon. Says whether work is left. */
  private boolean runInCall() {
    long start = clock.nanos();
    boolean hopeful = fruitlessCalls.get() < FRUITLESS_CALLS;
    long longestWait = hopeful ? manager.settings().passMaxTime.toNanos() / LOCK_WAIT_DIVISOR : 0;
    return lock.tryCall(
        longestWait,
        () -> {
          metrics.waitedForLock(clock.nanos() - start);
          return noteRoom(loop.runIfDue());
        },
        () -> {
          metrics.lockTimeouts.incr(hopeful ? 1 : 0);
          return true;
        });
  }

  /** Follows a pass, under the lock, and hands on whether it left work undone. */
  private boolean noteRoom(boolean unfinished) {
    full = !unfinished && loop.isFull();
    return unfinished;
  }

  private void queueIf(Supplier<Boolean> underLock) {
    if (lock.call(underLock)) {
      queue();
    }
  }

  private void queue() {
    if (scheduler.isInState(Service.STATE.STARTED) && queued.compareAndSet(false, true)) {
      scheduler.getRMContext().getDispatcher().getEventHandler().handle(new PassEvent());
    }
  }
}
