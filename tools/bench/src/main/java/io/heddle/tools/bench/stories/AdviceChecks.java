package io.heddle.tools.bench.stories;

import io.heddle.rm.explain.WaitingAsk;
import io.heddle.rm.placement.Advice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Judges what the explanations of waits say beside their causes. */
final class AdviceChecks {
  private AdviceChecks() {}

  /** They go into diagnostics too, so they must suit a reader who may see no other job. */
  static void keepSecrets(Stage stage) {
    for (Job job : stage.liveJobs()) {
      List<String> secrets = new ArrayList<>();
      for (Job other : stage.liveJobs()) {
        secrets.addAll(
            List.of(other.app.id().toString(), other.user(), other.queue().getQueuePath()));
      }
      secrets.removeAll(List.of(job.app.id().toString(), job.user()));
      // A queue that is created on demand may have its user's name.
      secrets.removeIf(secret -> job.queue().getQueuePath().contains(secret));
      for (WaitingAsk ask : asksOf(stage, job)) {
        boolean showsAdvice =
            ask.advice != null && ask.mayShowAdvice(job.queue().getQueuePath(), any -> false);
        String text = ask.explanation + (showsAdvice ? " " + ask.advice : "");
        secrets.stream()
            .filter(
                secret ->
                    Pattern.compile("\\b" + Pattern.quote(secret) + "\\b").matcher(text).find())
            .forEach(
                secret ->
                    stage.ledger.fail(
                        Check.EXPLANATIONS_KEEP_SECRETS,
                        "%s reads of %s: %s",
                        job.name,
                        secret,
                        text));
      }
    }
  }

  /** Follows one job's advice, of those that need only a refresh. It changes the settings. */
  static void followOne(Stage stage) {
    List<Job> advised =
        stage.liveJobs().stream()
            .filter(
                job -> asksOf(stage, job).stream().limit(1).anyMatch(AdviceChecks::needsARefresh))
            .toList();
    if (advised.isEmpty()
        || !stage.ledger.refusals.keySet().stream().allMatch(line -> line.verb() != Verb.REFRESH)) {
      return;
    }
    Job job = advised.get(stage.ledger.round % advised.size());
    WaitingAsk before = asksOf(stage, job).get(0);
    Advice advice = before.advice;
    if (advice == null || advice.value == null) {
      return;
    }
    Map<String, String> changes = new HashMap<>(advice.also);
    changes.put(advice.setting, advice.value);
    int round = stage.ledger.round;
    try {
      stage.refresh(changes);
    } catch (IOException | YarnException refused) {
      stage.ledger.fail(
          Check.ADVICE_HOLDS, "%s is told: %s Hadoop refuses: %s", job.name, advice, refused);
      return;
    }
    stage.settle();
    if (job.isLive()
        && stage.ledger.grantsAfter(round).stream().noneMatch(grant -> grant.job().equals(job))) {
      asksOf(stage, job).stream()
          .limit(1)
          .filter(after -> after.cause.equals(before.cause) && isSameWait(before, after))
          .forEach(
              after ->
                  stage.ledger.fail(
                      Check.ADVICE_HOLDS,
                      "%s is told: %s %s Then: %s",
                      job.name,
                      before.explanation,
                      advice,
                      after.explanation));
    }
  }

  /** One cause can stand for several limits, and for several ways in which others come first. */
  private static boolean isSameWait(WaitingAsk before, WaitingAsk after) {
    return (after.advice != null && before.advice != null)
        ? after.advice.setting.equals(before.advice.setting)
        : wordsOf(after).equals(wordsOf(before));
  }

  private static String wordsOf(WaitingAsk ask) {
    return ask.explanation.replace("No setting helps.", "").replaceAll("[^a-z]|\\bs\\b", "");
  }

  private static boolean needsARefresh(WaitingAsk ask) {
    return ask.advice != null && ask.advice.effect == Advice.Effect.REFRESH;
  }

  private static List<WaitingAsk> asksOf(Stage stage, Job job) {
    return ReportChecks.asksOf(stage, job).stream().map(WaitingAsk.class::cast).toList();
  }
}
