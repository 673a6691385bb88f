package io.heddle.rm.why;

import io.heddle.rm.gang.Gangs;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.queues.PendingRequest;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.seam.QueueOrderings;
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
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.IteratorSelector;
import org.jspecify.annotations.Nullable;

/**
 * One look at everything that waits. It takes the applications of each partition in the order in
 * which the queues would serve them, and so knows who is ahead of each.
 */
final class Survey {
  private final SchedulerParts parts;
  private final Diagnosis diagnosis;
  private final WaitNotes notes;
  private final Map<Object, List<FiCaSchedulerApp>> notRunnable;
  private final Deque<Place> places = new ArrayDeque<>();
  private final Map<FiCaSchedulerApp, List<WaitingAsk>> asks = new HashMap<>();
  private final Map<List<Object>, Ahead> standings = new HashMap<>();

  private @Nullable Place last;
  private Ahead ahead = Ahead.NOBODY;

  /** Reads the order. Needs the lock. */
  Survey(SchedulerParts parts, Gangs gangs, WaitNotes notes) {
    this.parts = parts;
    this.diagnosis = new Diagnosis(parts, gangs);
    this.notes = notes;
    this.notRunnable =
        parts.scheduler.getSchedulerApplications().values().stream()
            .map(SchedulerApplication::getCurrentAppAttempt)
            .filter(app -> app != null && !app.isRunnable())
            .collect(Collectors.groupingBy(FiCaSchedulerApp::getQueue));
    CSQueue root = parts.scheduler.getRootQueue();
    for (String partition : root.getNodeLabelsForQueue()) {
      lineUp(root, partition);
    }
  }

  private void lineUp(CSQueue queue, String partition) {
    if (!Amounts.isAnyAboveZero(queue.getQueueResourceUsage().getPending(partition))) {
      return;
    }
    if (queue.getChildQueues() != null) {
      QueueOrderings.ofParent(queue)
          .getAssignmentIterator(partition)
          .forEachRemaining(child -> lineUp(child, partition));
      return;
    }
    IteratorSelector selector = new IteratorSelector();
    selector.setPartition(partition);
    Set<FiCaSchedulerApp> apps = new LinkedHashSet<>();
    QueueOrderings.ofLeaf(queue).getAssignmentIterator(selector).forEachRemaining(apps::add);
    if (apps.size() < queue.getNumApplications()) {
      apps.addAll(QueueOrderings.awaitingAdmission(queue));
      apps.addAll(notRunnable.getOrDefault(queue, Collections.emptyList()));
    }
    for (FiCaSchedulerApp app : apps) {
      if (Amounts.isAnyAboveZero(app.getAppAttemptResourceUsage().getPending(partition))) {
        places.add(new Place(app, queue, partition));
      }
    }
  }

  /** Diagnoses the next application, and says whether there was one. Needs the lock. */
  boolean advance() {
    Place place = places.poll();
    if (place == null) {
      return false;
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
    for (Map.Entry<WaitingAsk, PendingRequest> found :
        diagnosis.of(place.app, place.partition, ahead).entrySet()) {
      WaitingAsk ask = found.getKey();
      asks.computeIfAbsent(place.app, none -> new ArrayList<>(1)).add(ask);
      notes.offer(ask, found.getValue());
      if (ask.savesUp) {
        ahead = ahead.behind(found.getValue(), !counted && ask.cause.competes());
        counted |= ask.cause.competes();
      }
    }
    return true;
  }

  /** Who was ahead of an application; null if it was not waiting in that partition. */
  @Nullable Ahead aheadOf(FiCaSchedulerApp app, String partition) {
    return standings.get(Arrays.asList(app.getApplicationAttemptId(), partition));
  }

  /** Needs no lock. */
  WaitingReport report() {
    List<WaitingApplication> applications = new ArrayList<>();
    asks.forEach((app, own) -> applications.add(describe(app, own)));
    return new WaitingReport(parts.clock.wallMillis(), applications);
  }

  WaitingApplication describe(FiCaSchedulerApp app, List<WaitingAsk> own) {
    own.sort(Comparator.comparingInt(ask -> ask.priority));
    return new WaitingApplication(
        app, parts.scheduler.getRMContext().getRMApps().get(app.getApplicationId()), own);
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
