package io.heddle.rm.explain;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.queues.QueueOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * One look at everything that waits. It takes the applications of each partition in the order in
 * which the queues would serve them, and so knows who is ahead of each.
 */
final class Survey {
  private final CapacityScheduler scheduler;
  private final Diagnosis diagnosis;
  private final ApplicationReasons admission;
  private final WaitNotes notes;
  private final Clock clock;

  private final Map<Object, List<FiCaSchedulerApp>> notRunnable;
  private final Deque<Place> places = new ArrayDeque<>();
  private final Deque<FiCaSchedulerApp> everyone;
  private final Map<FiCaSchedulerApp, List<WaitingAsk>> asks = new HashMap<>();
  private final Map<List<Object>, Ahead> standings = new HashMap<>();

  private @Nullable Place last;
  private Ahead ahead = Ahead.NOBODY;

  Survey(
      CapacityScheduler scheduler,
      Diagnosis diagnosis,
      ApplicationReasons admission,
      WaitNotes notes,
      Clock clock) {
    this.scheduler = scheduler;
    this.diagnosis = diagnosis;
    this.admission = admission;
    this.notes = notes;
    this.clock = clock;
    this.everyone =
        scheduler.getSchedulerApplications().values().stream()
            .map(SchedulerApplication::getCurrentAppAttempt)
            .filter(Objects::nonNull)
            .collect(Collectors.toCollection(ArrayDeque::new));
    this.notRunnable =
        everyone.stream()
            .filter(app -> !app.isRunnable())
            .collect(Collectors.groupingBy(FiCaSchedulerApp::getQueue));
    diagnosis.startAfresh();
    CSQueue root = scheduler.getRootQueue();
    for (String partition : root.getNodeLabelsForQueue()) {
      lineUp(root, partition);
    }
  }

  private void lineUp(CSQueue queue, String partition) {
    if (!QueueOrder.hasAsks(queue, partition)) {
      return;
    }
    if (queue.getChildQueues() != null) {
      QueueOrder.childrenOf(queue, partition, diagnosis.limits)
          .forEach(child -> lineUp(child, partition));
      return;
    }

    Set<FiCaSchedulerApp> apps = new LinkedHashSet<>();
    diagnosis.asks.order.waitingIn(queue, partition).forEachRemaining(apps::add);
    if (apps.size() < queue.getNumApplications()) {
      apps.addAll(QueueGetters.awaitingAdmission(queue));
      apps.addAll(notRunnable.getOrDefault(queue, Collections.emptyList()));
    }
    for (FiCaSchedulerApp app : apps) {
      if (QueueOrder.hasAsks(app, partition)) {
        places.add(new Place(app, queue, partition));
      }
    }
  }

  /** Diagnoses the next application, and says whether there was one. Needs the lock. */
  boolean advance() {
    Place place = places.poll();
    if (place == null) {
      return lookElsewhere(everyone.poll());
    }
    if (last == null || !last.partition.equals(place.partition)) {
      ahead = Ahead.NOBODY;
    } else if (!last.queue.equals(place.queue)) {
      ahead = ahead.inNextQueue();
    }
    last = place;
    if (place.app.isStopped()) {
      return true;
    }
    standings.put(Arrays.asList(place.app.getApplicationAttemptId(), place.partition), ahead);
    boolean counted = false;
    for (Map.Entry<WaitingAsk, Ask> found :
        diagnosis
            .of(
                place.app,
                place.partition,
                admission.ofApplication(place.app),
                ahead,
                clock.millis())
            .entrySet()) {
      WaitingAsk ask = found.getKey();
      asks.computeIfAbsent(place.app, none -> new ArrayList<>(1)).add(ask);
      notes.offer(ask, found.getValue());
      if (ask.savesUp) {
        ahead = ahead.behind(found.getValue(), !counted && Ahead.competes(ask.cause));
        counted |= Ahead.competes(ask.cause);
      }
    }
    return true;
  }

  private boolean lookElsewhere(@Nullable FiCaSchedulerApp app) {
    if (app != null && !app.isStopped()) {
      diagnosis
          .besideItsAsks(app, admission, clock.millis(), clock.wallMillis())
          .forEach(ask -> asks.computeIfAbsent(app, none -> new ArrayList<>(1)).add(ask));
    }
    return app != null;
  }

  /** Who was ahead of an application; null if it was not waiting in that partition. */
  @Nullable Ahead aheadOf(FiCaSchedulerApp app, String partition) {
    return standings.get(Arrays.asList(app.getApplicationAttemptId(), partition));
  }

  /** Needs no lock. */
  WaitingReport report() {
    List<WaitingApplication> applications = new ArrayList<>();
    asks.forEach((app, own) -> applications.add(describe(app, own, clock.wallMillis())));
    return new WaitingReport(clock.wallMillis(), applications);
  }

  WaitingApplication describe(FiCaSchedulerApp app, List<WaitingAsk> own, long takenAtMillis) {
    own.sort(Comparator.comparingInt(ask -> ask.priority));
    return new WaitingApplication(
        takenAtMillis, app, scheduler.getRMContext().getRMApps().get(app.getApplicationId()), own);
  }

  /** One application's place in one partition's order. */
  private static final class Place {
    final FiCaSchedulerApp app;
    final CSQueue queue;
    final String partition;

    Place(FiCaSchedulerApp app, CSQueue queue, String partition) {
      this.app = app;
      this.queue = queue;
      this.partition = partition;
    }
  }
}
