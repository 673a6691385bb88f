package io.heddle.tools.bench.stories;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Withdraws the asks that their own rules or gangs hold back, and sees whether others gain. */
final class HeldBackCheck {
  private HeldBackCheck() {}

  /**
   * Leaves those asks withdrawn.
   *
   * @return whether the cluster is settled afterwards
   */
  static boolean run(Stage stage, boolean settled) {
    List<String> withdrawn = new ArrayList<>();
    Set<Job> mayGain = new HashSet<>();
    for (Wait wait : Wait.all(stage)) {
      Prospects prospects = new Prospects(stage, wait);
      boolean heldBack = prospects.isHeldBack();
      if (!heldBack && !prospects.isLimitedGang()) {
        continue;
      }
      withdrawn.add(wait.toString());
      mayGain.add(wait.job());
      if (!heldBack) {
        // It may gather the room that the maximum leaves, as it would get that singly under stock.
        // It must only not keep the turn from another queue's gang.
        stage.liveJobs().stream()
            .filter(job -> job.queue().equals(wait.job().queue()) || !job.awaitsWholeGang())
            .forEach(mayGain::add);
      }
      Ask ask = wait.ask();
      if (ask == null && wait.job().inScheduler().getLiveContainers().isEmpty()) {
        // A job that has gone takes no part of the limit on masters either.
        stage.liveJobs().stream()
            .filter(job -> job.queue().equals(wait.job().queue()))
            .forEach(mayGain::add);
        wait.job().kill();
      } else if (ask != null) {
        ask.want(ask.held.size());
      }
    }
    if (withdrawn.isEmpty()) {
      return settled;
    }
    Map<Job, Integer> before = new HashMap<>();
    stage.liveJobs().forEach(job -> before.put(job, size(job)));
    long timeouts = timeouts(stage);
    boolean settledAgain = stage.settle();
    if (!settled && settledAgain && stage.setup.steers()) {
      stage.ledger.fail(
          Check.HELD_BACK_COSTS_NOTHING, "kills go on until %s is withdrawn", withdrawn);
    }
    // A gang or a reservation that times out frees room, whoever has withdrawn. So does a job that
    // gives up.
    boolean anyEnded = !before.keySet().stream().allMatch(Job::isLive);
    if (settled && settledAgain && !anyEnded && timeouts(stage) == timeouts) {
      for (Job job : stage.liveJobs()) {
        int had = before.getOrDefault(job, 0);
        if (!mayGain.contains(job) && size(job) > had) {
          stage.ledger.fail(
              Check.HELD_BACK_COSTS_NOTHING,
              "%s goes from %d containers to %d once %s is withdrawn",
              job.name,
              had,
              size(job),
              withdrawn);
        }
      }
    }
    return settledAgain;
  }

  private static long timeouts(Stage stage) {
    return stage.metric("GangTimeouts") + stage.metric("ReservationsMoved");
  }

  private static int size(Job job) {
    return job.held().size() + (job.isRegistered() && job.line.has("am") ? 1 : 0);
  }
}
