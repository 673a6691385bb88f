package io.heddle.tools.bench.stories;

import static java.util.Objects.requireNonNull;

import io.heddle.tools.cluster.sim.Metrics;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/**
 * Counts what the scheduler does for one event or round. Each change, such as a grant or a
 * container's end, may give every waiting ask a few turns, and each turn may look at every node a
 * few times. Where nothing changes, a heartbeat must cost neither.
 */
final class WorkCheck {
  private static final int TURNS_PER_ASK = 6;
  private static final int LOOKS_PER_NODE = 15;

  private final Stage stage;
  private final long turns;
  private final long looks;
  private final long changes;

  /** A container that has ended leaves its node only with a later heartbeat. */
  private final int onNodes;

  private final int waits;

  private WorkCheck(Stage stage) {
    this.stage = stage;
    Map<String, Long> counts = Metrics.readAll("HeddleScheduler");
    this.turns = requireNonNull(counts.get("AskTurns"));
    this.looks = requireNonNull(counts.get("NodesChecked"));
    QueueMetrics root = stage.scheduler().getRootQueueMetrics();
    this.changes =
        Stream.of("Placements", "ReservationsMade", "ReservationsMoved", "NodesCleared")
                .mapToLong(counts::get)
                .sum()
            + root.getAggegatedReleasedContainers();
    this.onNodes =
        stage.scheduler().getAllNodes().stream().mapToInt(SchedulerNode::getNumContainers).sum();
    this.waits =
        stage.liveJobs().stream()
            .mapToInt(
                job ->
                    job.inScheduler().getSchedulerKeys().size()
                        + job.inScheduler().getReservedContainers().size())
            .sum();
  }

  /** Returns what to run once the event or round is over. */
  static Runnable begin(Stage stage, Object what) {
    if (!stage.isHeddle() || OtherPlugin.isInUse()) {
      return () -> {};
    }
    WorkCheck before = new WorkCheck(stage);
    return () -> new WorkCheck(stage).judge(before, what);
  }

  private void judge(WorkCheck before, Object what) {
    long changed = Math.max(0, changes - before.changes) + Math.max(0, before.onNodes - onNodes);
    long allowance = (1 + changed) * (1 + Math.max(waits, before.waits));
    int nodes = stage.fleet.hosts().size();
    if (turns - before.turns > TURNS_PER_ASK * allowance
        || looks - before.looks > LOOKS_PER_NODE * allowance * nodes) {
      stage.ledger.fail(
          Check.WORK_IS_BOUNDED,
          "%s takes %d turns and %d looks at nodes, for %d changes, %d asks or reservations and %d nodes",
          what,
          turns - before.turns,
          looks - before.looks,
          changed,
          waits,
          nodes);
    }
  }
}
