package io.heddle.rm.feature.autoscale;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.hadoop.QueueGetters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/** What the applications wait for, but those that a limit on running applications holds. */
final class WaitingContainers {
  /**
   * Masters and asks with few nodes first. Then from the last type on, so devices before memory.
   */
  private static final Comparator<Want> HARDEST_FIRST =
      Comparator.<Want, Boolean>comparing(want -> want.ask.isPlain() && !want.ask.isMaster())
          .thenComparing(
              (one, other) -> {
                int type = one.ask.size().length - 1;
                while (type > 0 && one.ask.size()[type] == other.ask.size()[type]) {
                  type--;
                }
                return Long.compare(other.ask.size()[type], one.ask.size()[type]);
              });

  /** Of the applications that have been admitted. */
  final List<Want> wants = new ArrayList<>();

  /** The applications that await admission, the oldest first. */
  final List<FiCaSchedulerApp> unadmitted = new ArrayList<>();

  private final Asks asks;

  WaitingContainers(CapacityScheduler scheduler, Asks asks) {
    this.asks = asks;
    Map<CSQueue, Set<FiCaSchedulerApp>> awaiting = new HashMap<>();
    scheduler.getSchedulerApplications().values().stream()
        .map(SchedulerApplication::getCurrentAppAttempt)
        .filter(Objects::nonNull)
        .filter(app -> !app.isStopped() && app.isRunnable())
        .sorted(Comparator.comparing(FiCaSchedulerApp::getApplicationId))
        .forEach(
            app -> {
              if (awaiting
                  .computeIfAbsent(
                      (CSQueue) app.getQueue(),
                      leaf -> new HashSet<>(QueueGetters.awaitingAdmission(leaf)))
                  .contains(app)) {
                unadmitted.add(app);
              } else {
                wants.addAll(of(app));
              }
            });
    wants.sort(HARDEST_FIRST);
  }

  List<Want> of(FiCaSchedulerApp app) {
    List<Want> own = new ArrayList<>();
    for (Ask ask : asks.of(app)) {
      Want last = own.isEmpty() ? null : own.get(own.size() - 1);
      if (last != null && ask.isLike(last.ask)) {
        last.count += ask.wanted();
      } else if (ask.wanted() > 0) {
        own.add(new Want(ask));
      }
    }
    return own;
  }

  /** So many containers of one ask, and of those like it. */
  static final class Want {
    final Ask ask;
    long count;

    Want(Ask ask) {
      this.ask = ask;
      this.count = ask.wanted();
    }
  }
}
