package io.heddle.rm.feature.preempt;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.placement.AskState;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.report.Words;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** The asks for which kills have done no good, and for which there are none for a while. */
final class FruitlessKills {
  private final Map<AskState, Long> unusedAt = new WeakHashMap<>();
  private final UndoneKills<ApplicationId> undone = new UndoneKills<>();
  private final Clock clock;

  FruitlessKills(Clock clock) {
    this.clock = clock;
  }

  /** The ask did not take the room that was made for it. */
  void leftUnused(Ask ask, long now) {
    SchedulerLog.PLACEMENTS.debug("{} has not taken the room that was made for it", ask);
    unusedAt.put(ask.state(), now);
  }

  void killed(RMContainer victim, FiCaSchedulerApp gainer) {
    undone.lost(jobOf(victim), clock.startOf(victim), clock.wallMillis());
    undone.gained(gainer.getApplicationId(), clock.wallMillis());
  }

  /** Needs no lock. */
  void exited(RMContainer container) {
    undone.finishedTask(jobOf(container));
  }

  void forgetOld() {
    undone.forgetOld(clock.wallMillis());
  }

  boolean rulesOut(Ask ask, long now) {
    return why(ask, now) != null;
  }

  /** Why nothing is killed for an ask; null if something may be. */
  @Nullable String why(Ask ask, long now) {
    Long since = unusedAt.get(ask.state());
    if (since != null && ask.waitingSince() <= since && now - since < UndoneKills.PAUSE_MILLIS) {
      return pause("it did not take the room that was made for it");
    }
    return undone.isPaused(ask.app.getApplicationId(), clock.wallMillis())
        ? pause("what preemption gave it was preempted in turn, again and again")
        : null;
  }

  private static String pause(String cause) {
    return "For "
        + Words.duration(UndoneKills.PAUSE_MILLIS)
        + " nothing is killed for it: "
        + cause
        + ".";
  }

  private static ApplicationId jobOf(RMContainer container) {
    return container.getApplicationAttemptId().getApplicationId();
  }
}
