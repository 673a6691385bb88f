package io.heddle.rm.feature.preempt;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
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
  private final Map<AskState, Long> missedAt = new WeakHashMap<>();
  private final UndoneKills<ApplicationId> undone = new UndoneKills<>();
  private final Asks asks;
  private final Clock clock;

  FruitlessKills(Asks asks, Clock clock) {
    this.asks = asks;
    this.clock = clock;
  }

  /** A kill was for the ask, which has had no container since. */
  void missed(Ask ask, long now) {
    missedAt.put(ask.state(), now);
  }

  /** Whether someone else gets the room of a kill, unless its node is held for the ask. */
  boolean needsHold(Ask ask, long now) {
    Long since = missedAt.get(ask.state());
    return since != null && now - since < UndoneKills.PAUSE_MILLIS;
  }

  /** The ask did not take the room that was held for it. */
  void leftUnused(Ask ask, long now) {
    SchedulerLog.PLACEMENTS.debug("{} has not taken the room that was made for it", ask);
    unusedAt.put(ask.state(), now);
  }

  void killed(RMContainer victim, FiCaSchedulerApp gainer) {
    FiCaSchedulerApp loser = asks.applicationOf(victim);
    int keeps =
        loser == null ? 0 : loser.getLiveContainersMap().size() - (victim.completed() ? 0 : 1);
    undone.lost(jobOf(victim), keeps, clock.startOf(victim), clock.wallMillis());
    // Under lazy preemption it has its new container already.
    int held = gainer.getLiveContainersMap().size() - (victim.completed() ? 1 : 0);
    undone.gained(gainer.getApplicationId(), held, jobOf(victim), keeps, clock.wallMillis());
  }

  /** Needs no lock. */
  void exited(RMContainer container) {
    undone.finishedTask(jobOf(container));
  }

  /** Needs no lock. */
  void takenBack(RMContainer grant) {
    undone.lost(jobOf(grant), 0, clock.wallMillis(), clock.wallMillis());
  }

  void forgetOld() {
    undone.forgetOld(clock.wallMillis());
  }

  boolean rulesOut(Ask ask, long now) {
    return leftRoomUnused(ask, now) || isUndone(ask);
  }

  /** Why nothing is killed for an ask; null if something may be. */
  @Nullable String why(Ask ask, long now) {
    if (leftRoomUnused(ask, now)) {
      return pause("it did not take the room that was made for it");
    }
    return isUndone(ask)
        ? pause("what preemption gave it was preempted in turn or given back, again and again")
        : null;
  }

  private boolean leftRoomUnused(Ask ask, long now) {
    Long since = unusedAt.get(ask.state());
    return since != null && ask.waitingSince() <= since && now - since < UndoneKills.PAUSE_MILLIS;
  }

  private boolean isUndone(Ask ask) {
    return undone.isPaused(ask.app.getApplicationId(), clock.wallMillis());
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
