package io.heddle.tools.bench.stories;

import io.heddle.tools.bench.stories.Ledger.Kill;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Container;

/** Judges the kills of preemption. */
final class KillChecks {
  /** Where kills never stop, the last rounds' may yet lead to a grant. */
  private static final int UNFINISHED_ROUNDS = 30;

  private KillChecks() {}

  /** Only the kills since the last event count, because after that nobody changes their mind. */
  static void leadToGrants(Stage stage, int lastEvent, boolean settled) {
    Ledger ledger = stage.ledger;
    int until = settled ? ledger.round : ledger.round - UNFINISHED_ROUNDS;
    List<Kill> wasted =
        since(stage, lastEvent).stream()
            .filter(
                kill -> kill.round() <= until && !kill.overMaximum() && !servedAnyone(stage, kill))
            .toList();
    if (!wasted.isEmpty()) {
      Kill first = wasted.get(0);
      ledger.fail(
          Check.KILL_LEADS_TO_GRANT,
          "%d kills served no one%s; the first was of %s on %s",
          wasted.size(),
          settled ? "" : ", and they go on",
          first.job().name,
          stage.fleet.host(first.container().getNodeId()).name);
    }
  }

  static void victimsInOrder(Stage stage) {
    Setup setup = stage.setup;
    // Under each of these, Hadoop itself, or lending, goes by another order.
    if (setup.preemptsWithinQueues()
        || setup.lends()
        || setup.isOn("lazy-preemption-enabled")
        || setup.isOn("preemption.select_based_on_reserved_containers")
        || setup.isOn("ordering-policy.priority-utilization.underutilized-preemption.enabled")) {
      return;
    }
    for (Kill kill : stage.ledger.kills) {
      boolean fifo = !setup.ofQueue(kill.queue(), true, "ordering-policy").equals("fair");
      for (Job other : stage.liveJobs()) {
        if (fifo
            && other.gang() == 1
            && other.isRegistered()
            && labelsOf(other).equals(labelsOf(kill.job()))
            && !other.hasMoved
            && !kill.job().hasMoved
            && other.priority() < kill.job().priority()
            && other.queue().getQueuePath().equals(kill.queue())
            && other.held().stream().anyMatch(one -> wouldHaveDone(stage, one, kill))) {
          stage.ledger.fail(
              Check.VICTIMS_IN_ORDER,
              "%s of priority %d lost a container on %s, where %s of priority %d kept one like it",
              kill.job().name,
              kill.job().priority(),
              stage.fleet.host(kill.container().getNodeId()).name,
              other.name,
              other.priority());
        }
      }
    }
  }

  /** In a shared partition, Hadoop takes the containers without a label first. */
  private static Set<String> labelsOf(Job job) {
    return job.asks().stream().map(ask -> ask.label).collect(Collectors.toSet());
  }

  /** A job hears of a kill up to a round after it. */
  private static List<Kill> since(Stage stage, int lastEvent) {
    return stage.ledger.kills.stream().filter(kill -> kill.round() > lastEvent + 1).toList();
  }

  private static boolean servedAnyone(Stage stage, Kill kill) {
    return stage.ledger.grantsAfter(kill.round() - 2).stream()
        .anyMatch(
            grant ->
                !grant.queue().equals(kill.queue())
                    || (stage.setup.preemptsWithinQueues() && !grant.job().equals(kill.job())));
  }

  /** Only a container that was there as early as the victim can have been warned in its place. */
  private static boolean wouldHaveDone(Stage stage, Container survivor, Kill kill) {
    Container victim = kill.container();
    return survivor.getNodeId().equals(victim.getNodeId())
        && survivor.getResource().equals(victim.getResource())
        && stage.watch().placedAt(survivor.getId()) <= stage.watch().placedAt(victim.getId());
  }
}
