package io.heddle.tools.bench.stories;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Plays a story on stock and then on Heddle, and makes the checks. After the last event, the
 * cluster settles. On Heddle, held-back asks are then withdrawn, gangs time out, and stock takes
 * over if any wait is in doubt. Otherwise all jobs end, and the books must be empty.
 */
final class Trial {
  private static final Logger LOG = LoggerFactory.getLogger(Trial.class);

  /** Longer than the waits for hosts and attributes, a reservation's patience and a ramp. */
  private static final int SHORT_TIMERS_SECONDS = 70;

  /** Longer than a gang's default timeout. */
  private static final int GANG_TIMER_SECONDS = 620;

  private final Story story;
  private @Nullable OutcomeChecks stockOutcome;

  private Trial(Story story) {
    this.story = story;
  }

  /**
   * Returns the checks that the story fails.
   *
   * @throws IllegalArgumentException if stock cannot start with the story's configuration
   */
  static List<Failure> of(Story story) {
    Trial trial = new Trial(story);
    Set<Check> onStock = trial.play(false).failures.keySet();
    return trial.play(true).failures.entrySet().stream()
        .map(one -> new Failure(one.getKey(), one.getValue(), onStock.contains(one.getKey())))
        .toList();
  }

  /** Whether a story fails that check too. Heddle's own fault must not turn into one of stock's. */
  static boolean failsAlike(Story story, Failure failure) {
    Check check = failure.check();
    Trial trial = new Trial(story);
    boolean compares = OutcomeChecks.CHECKS.contains(check);
    if (!compares && !trial.play(true).failures.containsKey(check)) {
      return false;
    }
    try {
      boolean stockToo = trial.play(false).failures.containsKey(check);
      return (failure.stockToo() || !stockToo)
          && (!compares || trial.play(true).failures.containsKey(check));
    } catch (IllegalArgumentException refusedByStock) {
      return false;
    }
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
    int lastEvent = stage.ledger.round;
    boolean settled = stage.settle() && settleAfter(stage, SHORT_TIMERS_SECONDS);
    Books.addUp(stage);
    KillChecks.leadToGrants(stage, lastEvent, settled);
    KillChecks.victimsInOrder(stage, lastEvent);
    if (settled) {
      ReportChecks.headroomIsTrue(stage);
    }
    if (!stage.isHeddle()) {
      stockOutcome = new OutcomeChecks(stage);
      if (settled) {
        judgeRoom(stage);
      }
      end(stage);
    } else if (!judgeWaits(stage, settled)) {
      end(stage);
    }
  }

  /** Returns whether stock has taken over. */
  private boolean judgeWaits(Stage stage, boolean settledAtFirst) throws IOException {
    if (settledAtFirst) {
      ReportChecks.headroomShowsCap(stage);
      ReportChecks.waitsHaveCauses(stage);
    }
    if (stockOutcome != null) {
      stockOutcome.sameAnswers(stage);
      stockOutcome.firstAskerLeavesRoom(stage);
      stockOutcome.mastersLeaveRoom(stage);
    }
    boolean settled = HeldBackCheck.run(stage, settledAtFirst);
    if (settled) {
      judgeRoom(stage);
    }
    // A gang that has gathered in vain times out, pauses, and may then take what is free.
    for (int timers = 0; timers < 2 && settled && aGangWaits(stage); timers++) {
      settled = settleAfter(stage, GANG_TIMER_SECONDS);
    }
    Books.addUp(stage);
    return ServiceChecks.askStock(stage, settled);
  }

  private static void judgeRoom(Stage stage) {
    ServiceChecks.owedRoomIsMade(stage);
    ServiceChecks.gpusBlockNoOne(stage);
  }

  private static boolean aGangWaits(Stage stage) {
    return Wait.all(stage).stream()
        .anyMatch(wait -> wait.job().gang() > 1 && wait.job().held().isEmpty());
  }

  private static boolean settleAfter(Stage stage, int seconds) {
    stage.pass(seconds);
    return stage.settle();
  }

  private static void end(Stage stage) {
    stage.fleet.endSilences();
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
