package io.heddle.tools.bench.stories;

import io.heddle.tools.bench.stories.Fleet.Host;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Judges the asks that still wait. Two schedulers part ways early in a story, for good reasons, so
 * their ends say little. Instead, stock takes over the very state that Heddle has reached. What it
 * can serve from there, Heddle could have.
 */
final class ServiceChecks {
  /** A wait that looks as if it could be served on these nodes. */
  private record Suspect(
      Wait waiting, List<Host> hosts, boolean owed, Check check, String finding) {}

  private ServiceChecks() {}

  static void owedRoomIsMade(Stage stage) {
    // Lending widens the guarantees that Hadoop shows, and a gang may pause after its timeout.
    if (stage.setup.lends()
        || stage.ledger.failures.containsKey(Check.PREEMPTION_GOES_ON)
        || !stage.setup.steers()
        || (stage.isHeddle() && stage.metric("GangTimeouts") > 0)) {
      return;
    }
    List<Wait> waits = Wait.all(stage);
    for (Wait wait : waits) {
      // Another ask of its queue may be ahead of it, and too large to be owed.
      boolean alone =
          waits.stream().filter(other -> other.job().queue().equals(wait.job().queue())).count()
              == 1;
      Prospects prospects = new Prospects(stage, wait);
      // A gang's own timeout may be too short for the warnings.
      boolean patient =
          wait.together() == 1 || new Rules(stage, wait.job()).gangTimeout().toMinutes() >= 5;
      if (alone
          && patient
          && wait.first()
          && wait.together() == (wait.job().awaitsWholeGang() ? wait.job().gang() : 1)
          && prospects.freeRoom().isEmpty()
          && prospects.canBeCleared()) {
        stage.ledger.fail(
            Check.OWED_ROOM_IS_MADE,
            "%s is within its guarantee, and waits for %s",
            wait,
            ReportChecks.causes(stage, wait.job()));
      }
    }
  }

  static void gpusBlockNoOne(Stage stage) {
    List<Wait> waits = Wait.all(stage);
    for (Wait wait : waits) {
      if (wait.first()
          && wait.job().gang() == 1
          && onlyGpusAreAwaited(stage, waits, wait)
          && exceedsWhatTheyNeed(stage, waits)
          && !new Prospects(stage, wait).freeRoom().isEmpty()) {
        stage.ledger.fail(
            Check.GPUS_BLOCK_NO_ONE,
            "%s waits for %s beside free room",
            wait,
            ReportChecks.causes(stage, wait.job()));
      }
    }
  }

  /** Returns whether there was a reason to ask stock, which then runs the cluster. */
  static boolean askStock(Stage stage, boolean settled) throws IOException {
    List<Suspect> suspects = settled ? suspects(stage) : List.of();
    if (settled ? suspects.isEmpty() : !stage.setup.steers()) {
      return false;
    }

    int kills = stage.ledger.kills.size();
    Map<Job, Integer> held = new HashMap<>();
    stage.liveJobs().forEach(job -> held.put(job, job.held().size()));
    Map<Wait, List<Job>> debtors = new HashMap<>();
    suspects.forEach(one -> debtors.put(one.waiting(), mayOwe(stage, one.waiting())));
    List<Wait> waits = Wait.all(stage);
    Set<Job> behindOthers =
        waits.stream()
            .map(Wait::job)
            .filter(job -> isBehindOthers(stage, job))
            .collect(Collectors.toSet());
    Set<Job> behindLessWork =
        waits.stream()
            .filter(wait -> isBehindLessWork(stage, waits, wait))
            .map(Wait::job)
            .collect(Collectors.toSet());
    Takeover takeover = new Takeover(stage);
    if (stage.settle() && !settled) {
      stage.ledger.fail(Check.IT_SETTLES, "after %d kills there is no end in sight", kills);
    }
    for (Suspect suspect : takeover.hasFreedRoom() ? List.<Suspect>of() : suspects) {
      Wait wait = suspect.waiting();
      long served =
          stage.ledger.grantsAfter(takeover.round).stream()
              .filter(grant -> grant.job().equals(wait.job()) && grant.ask() == wait.id())
              .filter(grant -> isKept(wait, grant))
              .map(grant -> stage.fleet.host(grant.container().getNodeId()))
              .filter(suspect.hosts()::contains)
              .count();

      // A kill in vain can change whose turn it is, but only a guarantee is worth one.
      boolean killed = stage.ledger.kills.size() > kills;
      boolean killedADebtor =
          stage.ledger.kills.stream()
              .skip(kills)
              .anyMatch(kill -> debtors.getOrDefault(wait, List.of()).contains(kill.job()));
      boolean asSuspected =
          suspect.check() == Check.STOCK_PREEMPTS_NO_MORE
              ? killedADebtor && !takeover.brokeARuleBeforeServing(wait.job())
              : (!killed || suspect.owed())
                  && !(behindOthers.contains(wait.job())
                      && takeover.changedTheOrderBeforeServing(wait, behindLessWork));
      // A grant may only replace what the job has lost.
      boolean gains =
          wait.isMaster() || wait.job().held().size() > held.getOrDefault(wait.job(), 0);
      if (served >= wait.together() && gains && asSuspected) {
        stage.ledger.fail(suspect.check(), "%s; stock serves it", suspect.finding());
      }
    }
    return true;
  }

  private static boolean isKept(Wait wait, Ledger.Grant grant) {
    return wait.isMaster() || wait.job().held().contains(grant.container());
  }

  private static List<Suspect> suspects(Stage stage) {
    List<Suspect> suspects = new ArrayList<>();
    List<Wait> waits = Wait.all(stage);
    boolean hasReserved =
        stage.scheduler().getAllNodes().stream()
            .anyMatch(node -> node.getReservedContainer() != null);
    boolean borrows = stage.setup.lends() && stage.metric("BorrowedMB") > 0;
    for (Wait wait : waits) {
      // Hadoop's own loop can be stuck behind a reservation or another ask, until any restart.
      boolean stuck =
          !stage.setup.isSwitchedOn()
              && (hasReserved
                  || waits.stream()
                      .anyMatch(other -> new Prospects(stage, other).freeRoom().isEmpty()));
      if (!wait.first()
          || borrows
          || stuck
          || isBehindLessWork(stage, waits, wait)
          || (hasReserved && isBehindSavedHeadroom(stage, waits, wait))) {
        continue;
      }
      Prospects prospects = new Prospects(stage, wait);
      List<Host> free = prospects.freeRoom();
      List<Host> owed = prospects.owedRoom();
      boolean gang = wait.job().gang() > 1 && !wait.isMaster() && wait.job().held().isEmpty();
      String waitsFor = wait + " waits for " + ReportChecks.causes(stage, wait.job());
      if (!free.isEmpty()) {
        String finding =
            waitsFor + " with room on " + free.stream().map(host -> host.name).toList();
        suspects.add(
            new Suspect(
                wait,
                free,
                !owed.isEmpty(),
                gang ? Check.GANG_STARTS : Check.STOCK_FINDS_NO_ROOM,
                finding));

      } else if (!owed.isEmpty()
          && !gang
          && stage.setup.steers() == stage.setup.isSwitchedOn()
          && !mayOwe(stage, wait).isEmpty()) {
        suspects.add(
            new Suspect(
                wait,
                owed,
                true,
                Check.STOCK_PREEMPTS_NO_MORE,
                waitsFor + " within its guarantee"));
      }
    }
    return suspects;
  }

  private static boolean isBehindOthers(Stage stage, Job job) {
    return ReportChecks.causes(stage, job).contains("others-ahead");
  }

  /** A job that the order by work puts first saves up for a large ask, as stock's first would. */
  private static boolean isBehindLessWork(Stage stage, List<Wait> waits, Wait wait) {
    return new Rules(stage, wait.job()).goesByWork()
        && isBehindOthers(stage, wait.job())
        && waits.stream()
            .filter(other -> !other.job().equals(wait.job()))
            .anyMatch(
                other ->
                    other.job().queue().equals(wait.job().queue())
                        && !Resources.fitsIn(other.size(), wait.size()));
  }

  /** The neighbours that hold anything, and the jobs of queues beyond their guarantees. */
  private static List<Job> mayOwe(Stage stage, Wait wait) {
    return stage.liveJobs().stream()
        .filter(
            job ->
                owesAsAQueue(stage, job.queue(), wait)
                    || (stage.setup.preemptsWithinQueues()
                        && !job.equals(wait.job())
                        && job.queue().equals(wait.job().queue())
                        && !job.held().isEmpty()
                        && !isOnlyYounger(stage, job, wait.job())))
        .toList();
  }

  /** Stock may kill for a job's age, which the order by work does not count. */
  private static boolean isOnlyYounger(Stage stage, Job job, Job other) {
    String share =
        stage.setup.ofQueue(job.queue().getQueuePath(), true, "minimum-user-limit-percent");
    return new Rules(stage, job).goesByWork()
        && job.priority() == other.priority()
        && (share.isEmpty() || share.equals("100"));
  }

  /** What a leaf holds within its parent's guarantee, it owes only to others below that parent. */
  private static boolean owesAsAQueue(Stage stage, CSQueue leaf, Wait wait) {
    List<CSQueue> shared = Limits.chain(wait.job().queue());
    return Limits.chain(leaf).stream()
        .filter(queue -> queue.equals(leaf) || !shared.contains(queue))
        .allMatch(queue -> isBeyondGuarantee(stage, queue, wait.label()));
  }

  private static boolean isBeyondGuarantee(Stage stage, CSQueue queue, String partition) {
    double margin =
        queue.getChildQueues() == null
            ? Double.parseDouble(stage.setup.get("preemption.max_ignored_over_capacity", "0.1"))
            : 0;
    return !stage
        .scheduler()
        .getResourceCalculator()
        .fitsIn(
            Resources.subtract(
                queue.getQueueResourceUsage().getUsed(partition),
                queue.getQueueResourceUsage().getReserved(partition)),
            Resources.multiply(queue.getEffectiveCapacity(partition), 1 + margin));
  }

  /**
   * Whether a queue ahead saves up the headroom that reservations are charged for, as under stock.
   * A restart drops those for a moment, in which anyone may slip through.
   */
  private static boolean isBehindSavedHeadroom(Stage stage, List<Wait> waits, Wait wait) {
    CSQueue root = stage.scheduler().getRootQueue();
    Resource unused =
        Resources.subtract(
            root.getEffectiveCapacity(wait.label()),
            root.getQueueResourceUsage().getUsed(wait.label()));
    return isBehindOthers(stage, wait.job())
        && waits.stream()
            .filter(other -> !other.job().equals(wait.job()) && other.label().equals(wait.label()))
            .anyMatch(
                other ->
                    !other.job().inScheduler().getReservedContainers().isEmpty()
                        && other.size().getMemorySize() > unused.getMemorySize());
  }

  /** Room for one container may be kept for each ask. */
  private static boolean exceedsWhatTheyNeed(Stage stage, List<Wait> waits) {
    Resource needed = waits.stream().map(Wait::size).reduce(Resources.none(), Resources::add);
    Resource free =
        Resources.subtract(
            stage.scheduler().getRootQueue().getEffectiveCapacity(""),
            stage.scheduler().getRootQueue().getUsedResources());
    return needed.getMemorySize() <= free.getMemorySize()
        && needed.getVirtualCores() <= free.getVirtualCores();
  }

  /** Whether other queues wait, and only for GPUs, of which this wait wants none. */
  private static boolean onlyGpusAreAwaited(Stage stage, List<Wait> waits, Wait wait) {
    List<Wait> others = waits.stream().filter(other -> !other.job().equals(wait.job())).toList();
    return stage.setup.hasGpus()
        && wait.size().getResourceValue(Setup.GPU) == 0
        && !others.isEmpty()
        && others.stream()
            .allMatch(
                other ->
                    !other.job().queue().equals(wait.job().queue())
                        && other.size().getResourceValue(Setup.GPU) > 0
                        && new Prospects(stage, other).lacksGpus());
  }
}
