package io.heddle.tools.bench.stories;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;

/** Holds how a story ends on Heddle against how it ends on stock, where the path is at fault. */
final class OutcomeChecks {
  /** How a story ends on stock. */
  record Outcome(
      Set<Line> refusals,
      long givenUp,
      Map<String, Integer> containersByJob,
      Map<String, Long> mbByQueue) {
    static Outcome of(Stage stock) {
      Map<String, Integer> containersByJob = new HashMap<>();
      Map<String, Long> mbByQueue = new HashMap<>();
      for (Job job : stock.liveJobs()) {
        containersByJob.put(job.name, job.held().size());
        mbByQueue.put(job.queue().getQueuePath(), runningMb(job.queue()));
      }
      return new Outcome(
          Set.copyOf(stock.ledger.refusals.keySet()),
          stock.allJobs().stream().filter(Job::gaveUp).count(),
          containersByJob,
          mbByQueue);
    }
  }

  /** What is a failure if stock does better. A JVM runs one cluster at a time, so it must wait. */
  record Doubt(Check check, String finding, Predicate<Outcome> stockDoesBetter) {}

  private OutcomeChecks() {}

  /** Whether a move is refused depends on what the job holds, so moves are left out. */
  static void sameAnswers(Stage stage) {
    stage.ledger.refusals.forEach(
        (line, reason) -> {
          // An earlier release refuses later settings, and plays on without them.
          boolean unknown = OtherPlugin.isInUse() && reason.contains("unknown setting");
          if (line.verb() != Verb.MOVE && !unknown) {
            stage.ledger.doubts.add(
                new Doubt(
                    Check.SAME_ANSWERS,
                    "'" + line + "' is refused: " + reason,
                    stock -> !stock.refusals().contains(line)));
          }
        });
  }

  static void firstAskerLeavesRoom(Stage stage) {
    if (stage.setup.preempts() || stage.setup.lends()) {
      return;
    }
    for (Wait wait : Wait.all(stage)) {
      CSQueue queue = wait.job().queue();
      String path = queue.getQueuePath();
      long guarantee = queue.getEffectiveCapacity("").getMemorySize();
      long has = runningMb(queue);
      long rushed = stage.watch().rushedPast(path);
      if (rushed > 0 && wait.label().isEmpty() && !new Rules(stage, wait.job()).any()) {
        stage.ledger.doubts.add(
            new Doubt(
                Check.FIRST_ASKER_LEAVES_ROOM,
                path + " has " + has + " MB, and under stock over twice that",
                stock -> {
                  long lost = Math.min(guarantee, stock.mbByQueue().getOrDefault(path, 0L)) - has;
                  return lost > Math.max(has, 2 * wait.size().getMemorySize()) && rushed >= lost;
                }));
      }
    }
  }

  static void mastersLeaveRoom(Stage stage) {
    List<Job> jobs = stage.liveJobs();
    List<Wait> waits = Wait.all(stage);
    // With one job that could end by itself, there is no deadlock.
    boolean deadlocked =
        jobs.stream().allMatch(job -> job.held().isEmpty())
            && jobs.stream().allMatch(job -> waits.stream().anyMatch(one -> one.job().equals(job)));
    for (Wait wait : waits) {
      if (deadlocked
          && !wait.isMaster()
          && wait.first()
          && new Prospects(stage, wait).isKeptOutByMasters()) {
        stage.ledger.doubts.add(
            new Doubt(
                Check.MASTERS_LEAVE_ROOM,
                "only masters run, and stock serves " + wait,
                stock ->
                    stock.containersByJob().getOrDefault(wait.job().name, 0) >= wait.together()));
      }
    }
  }

  /** Someone must meet the node first, so one job more than under stock may give up. */
  static void jobsOutliveBrokenNodes(Stage stage) {
    List<String> names =
        stage.allJobs().stream().filter(Job::gaveUpNeedlessly).map(job -> job.name).toList();
    if (names.size() > 1) {
      stage.ledger.doubts.add(
          new Doubt(
              Check.JOBS_OUTLIVE_BROKEN_NODES,
              names + " give up, although sound nodes had room",
              stock -> names.size() > stock.givenUp() + 1));
    }
  }

  private static long runningMb(CSQueue queue) {
    return queue.getQueueResourceUsage().getUsed().getMemorySize()
        - queue.getQueueResourceUsage().getReserved().getMemorySize();
  }
}
