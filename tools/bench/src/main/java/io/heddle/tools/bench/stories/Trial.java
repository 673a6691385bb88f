package io.heddle.tools.bench.stories;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Plays a story on Heddle, and makes the checks. After the last event, tasks with a life come and
 * go for a while, and then the cluster settles. Held-back asks are then withdrawn, gangs time out,
 * and stock takes over if any wait is in doubt. Otherwise an autoscaler does, all jobs end, and the
 * books must be empty. The whole story is played on stock as well whenever that could change the
 * verdict.
 */
final class Trial {
  private static final Logger LOG = LoggerFactory.getLogger(Trial.class);

  /** Longer than the waits for hosts and attributes, a reservation's patience and a ramp. */
  private static final int SHORT_TIMERS_SECONDS = 70;

  /** Longer than a gang's default timeout. */
  private static final int GANG_TIMER_SECONDS = 620;

  /** The checks that are made on stock too. */
  private static final Set<Check> SHARED =
      Set.of(
          Check.NOTHING_THROWS,
          Check.PREEMPTION_GOES_ON,
          Check.BOOKS_ADD_UP,
          Check.BOOKS_END_AT_ZERO,
          Check.NEW_QUEUES_HAVE_GUARANTEES,
          Check.METRICS_END_AT_ZERO,
          Check.KILL_LEADS_TO_GRANT,
          Check.VICTIMS_IN_ORDER,
          Check.HEADROOM_IS_TRUE,
          Check.GPUS_BLOCK_NO_ONE,
          Check.OWED_ROOM_IS_MADE);

  private final Story story;
  private OutcomeChecks.@Nullable Outcome onStock;

  private Trial(Story story) {
    this.story = story;
  }

  /**
   * Returns the checks that the story fails.
   *
   * @throws IllegalArgumentException if stock cannot start with the story's configuration
   */
  static List<Failure> of(Story story) {
    return new Trial(story).judge(check -> true);
  }

  /** The state in which the story settles on Heddle, or why it does not get there. */
  static List<String> summarise(Story story) {
    try (Stage stage = new Stage(story, true)) {
      stage.play(story.events());
      settleAtLast(stage);
      return Summary.of(stage);
    } catch (IOException | RuntimeException e) {
      return List.of("It stops with " + ExceptionUtils.getRootCauseMessage(e));
    }
  }

  /** Whether a story fails that check too. Heddle's own fault must not turn into one of stock's. */
  static boolean failsAlike(Story story, Failure failure) {
    try {
      return new Trial(story)
          .judge(failure.check()::equals).stream()
              .anyMatch(one -> failure.stockToo() || !one.stockToo());
    } catch (IllegalArgumentException refusedByStock) {
      return false;
    }
  }

  private List<Failure> judge(Predicate<Check> wanted) {
    Ledger heddle = play(true);
    heddle.failures.keySet().removeIf(wanted.negate());
    heddle.doubts.removeIf(doubt -> !wanted.test(doubt.check()));
    boolean stockMatters =
        !heddle.doubts.isEmpty()
            || heddle.failures.containsKey(Check.SAME_ANSWERS)
            || heddle.failures.keySet().stream().anyMatch(SHARED::contains);
    Set<Check> failedByStock = stockMatters ? play(false).failures.keySet() : Set.of();
    for (OutcomeChecks.Doubt doubt : heddle.doubts) {
      if (onStock != null && doubt.stockDoesBetter().test(onStock)) {
        heddle.fail(doubt.check(), "%s", doubt.finding());
      }
    }
    return heddle.failures.entrySet().stream()
        .map(one -> new Failure(one.getKey(), one.getValue(), failedByStock.contains(one.getKey())))
        .toList();
  }

  private Ledger play(boolean heddle) {
    Stage stage;
    try {
      stage = new Stage(story, heddle);
    } catch (RuntimeException e) {
      String reason = ExceptionUtils.getRootCauseMessage(e);
      if (!heddle) {
        throw new IllegalArgumentException("Stock refuses the story's settings: " + reason, e);
      }
      Ledger refused = new Ledger();
      refused.fail(Check.SAME_ANSWERS, "the ResourceManager does not start: %s", reason);
      return refused;
    }
    try (stage) {
      playOn(stage);
    } catch (IOException | RuntimeException | AssertionError e) {
      LOG.warn("A story threw on {}", stage.isHeddle() ? "Heddle" : "stock", e);
      // Stock's faults after it has taken over are not Heddle's.
      if (stage.isHeddle() == heddle) {
        stage.ledger.threw(Check.NOTHING_THROWS, e);
      }
    }
    return stage.ledger;
  }

  private void playOn(Stage stage) throws IOException {
    stage.play(story.events());

    if (TurnoverChecks.run(stage)) {
      return;
    }
    int lastEvent = stage.ledger.round;
    boolean settled = settleAtLast(stage);
    Books.addUp(stage);
    Books.newQueuesHaveGuarantees(stage);
    // Switched off, Heddle promises only to be no worse than stock.
    if (stage.setup.isSwitchedOn()) {
      if (stage.setup.steers()) {
        KillChecks.leadToGrants(stage, lastEvent, settled);
      }
      KillChecks.victimsInOrder(stage);
      if (settled) {
        ReportChecks.headroomIsTrue(stage);
      }
    }
    if (!stage.isHeddle()) {
      onStock = OutcomeChecks.Outcome.of(stage);
      if (settled) {
        judgeRoom(stage);
      }
      end(stage);
    } else if (!judgeWaits(stage, settled)) {
      Autoscaler autoscaler = new Autoscaler(stage);
      boolean scaled =
          settled && stage.setup.isSwitchedOn() && !OtherPlugin.isInUse() && autoscaler.serveAll();
      end(stage);
      if (scaled) {
        autoscaler.shrink();
      }
    }
  }

  /** Returns whether stock has taken over. */
  private static boolean judgeWaits(Stage stage, boolean settledAtFirst) throws IOException {
    if (settledAtFirst && stage.setup.isSwitchedOn()) {
      ReportChecks.headroomShowsCap(stage);
      ReportChecks.waitsHaveCauses(stage);
    }
    OutcomeChecks.sameAnswers(stage);
    OutcomeChecks.firstAskerLeavesRoom(stage);
    OutcomeChecks.mastersLeaveRoom(stage);
    OutcomeChecks.jobsOutliveBrokenNodes(stage);
    boolean settled = HeldBackCheck.run(stage, settledAtFirst);
    if (settled) {
      judgeRoom(stage);
    }
    // A gang that has gathered in vain times out, pauses, and may then take what is free.
    for (int timers = 0; timers < 2 && settled && aGangWaits(stage); timers++) {
      settled = settleAfter(stage, GANG_TIMER_SECONDS);
    }
    Books.addUp(stage);
    boolean explains = settled && !OtherPlugin.isInUse();
    if (explains) {
      AdviceChecks.keepSecrets(stage);
    }
    boolean handedOver = ServiceChecks.askStock(stage, settled);
    if (explains && !handedOver) {
      AdviceChecks.followOne(stage);
    }
    return handedOver;
  }

  private static void judgeRoom(Stage stage) {
    if (stage.setup.isSwitchedOn()) {
      ServiceChecks.owedRoomIsMade(stage);
      ServiceChecks.gpusBlockNoOne(stage);
    }
  }

  private static boolean aGangWaits(Stage stage) {
    return Wait.all(stage).stream()
        .anyMatch(wait -> wait.job().gang() > 1 && wait.job().held().isEmpty());
  }

  private static boolean settleAtLast(Stage stage) {
    stage.stopTurnover();
    return stage.settle() && settleAfter(stage, SHORT_TIMERS_SECONDS);
  }

  private static boolean settleAfter(Stage stage, int seconds) {
    stage.pass(seconds);
    return stage.settle();
  }

  private static void end(Stage stage) {
    stage.endSilences();
    for (Job job : stage.allJobs()) {
      if (job.isLive()) {
        job.end();
      }
    }
    stage.pass(3);
    ReportChecks.lastWordsAreTheirOwn(stage);
    // A job whose master's node never confirmed its exit would linger until that expires.
    stage.cluster.admin().killAll();
    stage.pass(3);
    Books.endAtZero(stage);
    stage.countFailures();
  }
}
