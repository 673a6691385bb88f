package io.heddle.tools.bench.stories;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;

/** Holds how a story ends on Heddle against how it ends on stock, where the path is at fault. */
final class OutcomeChecks {
  static final Set<Check> CHECKS =
      Set.of(Check.SAME_ANSWERS, Check.FIRST_ASKER_LEAVES_ROOM, Check.MASTERS_LEAVE_ROOM);

  private final Map<Line, String> refusals;
  private final Map<String, Integer> containersByJob = new HashMap<>();
  private final Map<String, Long> mbByQueue = new HashMap<>();

  /** Notes the outcome on stock. */
  OutcomeChecks(Stage stock) {
    refusals = Map.copyOf(stock.ledger.refusals);
    for (Job job : stock.liveJobs()) {
      containersByJob.put(job.name, job.held().size());
      mbByQueue.put(job.queue().getQueuePath(), runningMb(job.queue()));
    }
  }

  /** Whether a move is refused depends on what the job holds, so moves are left out. */
  void sameAnswers(Stage stage) {
    stage.ledger.refusals.forEach(
        (line, reason) -> {
          if (line.verb() != Verb.MOVE && !refusals.containsKey(line)) {
            stage.ledger.fail(Check.SAME_ANSWERS, "'%s' is refused: %s", line, reason);
          }
        });
  }

  void firstAskerLeavesRoom(Stage stage) {
    if (stage.setup.preempts() || stage.setup.lends()) {
      return;
    }
    for (Wait wait : Wait.all(stage)) {
      CSQueue queue = wait.job().queue();
      String path = queue.getQueuePath();
      long due =
          Math.min(
              mbByQueue.getOrDefault(path, 0L), queue.getEffectiveCapacity("").getMemorySize());
      long lost = due - runningMb(queue);
      if (wait.label().isEmpty()
          && !new Rules(stage, wait.job()).any()
          && lost > Math.max(due / 2, 2 * wait.size().getMemorySize())
          && stage.watch().rushedPast(path) >= lost) {
        stage.ledger.fail(
            Check.FIRST_ASKER_LEAVES_ROOM,
            "%s has %d MB, and under stock %d",
            path,
            runningMb(queue),
            mbByQueue.getOrDefault(path, 0L));
      }
    }
  }

  void mastersLeaveRoom(Stage stage) {
    List<Job> jobs = stage.liveJobs();
    List<Wait> waits = Wait.all(stage);
    // With one job that could end by itself, there is no deadlock.
    boolean deadlocked =
        jobs.size() > 1
            && jobs.stream().allMatch(job -> job.held().isEmpty())
            && jobs.stream().allMatch(job -> waits.stream().anyMatch(one -> one.job().equals(job)));
    if (!deadlocked) {
      return;
    }
    for (Wait wait : waits) {
      if (!wait.isMaster()
          && wait.first()
          && containersByJob.getOrDefault(wait.job().name, 0) >= wait.together()
          && new Prospects(stage, wait).isKeptOutByMasters()) {
        stage.ledger.fail(Check.MASTERS_LEAVE_ROOM, "only masters run, and stock serves %s", wait);
      }
    }
  }

  private static long runningMb(CSQueue queue) {
    return queue.getQueueResourceUsage().getUsed().getMemorySize()
        - queue.getQueueResourceUsage().getReserved().getMemorySize();
  }
}
