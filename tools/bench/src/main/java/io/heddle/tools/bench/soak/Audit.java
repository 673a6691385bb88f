package io.heddle.tools.bench.soak;

import io.heddle.tools.cluster.sim.Metrics;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/** The checks that need the soak's threads to stand still. */
final class Audit {
  /** The ResourceManager's threads that must last as long as it does. */
  private static final Pattern LASTING =
      Pattern.compile("heddle-.*|.*Event Processor|RM Event dispatcher|SchedulingMonitor.*");

  /** Preemption goes on during a pause, so books count as wrong only if they stay so. */
  private static final int READINGS = 5;

  private static final int FILLING_ROUNDS = 200;
  private static final int FINDINGS_SHOWN = 6;

  private final Scene scene;
  private final SimCluster cluster;
  private final Journal journal;
  private final Set<String> threads = lastingThreads();

  Audit(Scene scene) {
    this.scene = scene;
    this.cluster = scene.cluster();
    this.journal = scene.journal();
  }

  void atPause() throws InterruptedException {
    checkBooks(false, Check.BOOKS_ADD_UP, Check.METRICS_ADD_UP);
    Set<String> alive = lastingThreads();
    threads.stream()
        .filter(name -> !alive.contains(name))
        .forEach(name -> journal.fail(Check.THREADS_LIVE, name + " has ended"));
    if (scene.plan().heddle()) {
      for (String counter :
          List.of("PassFailures", "PolicyFailures", "PluginFailures", "UsageFailures")) {
        if (metric(counter) > 0) {
          journal.fail(Check.NOTHING_THROWS, counter + " is above 0; the log has the exception");
        }
      }
    }
    // Hadoop's timer only logs a round that throws.
    if (scene.plan().has(Ingredient.PREEMPTION)) {
      cluster.runPreemptionPolicy();
    }
  }

  void atEnd() throws IOException, YarnException, InterruptedException {
    if (scene.plan().heddle()) {
      Map.of(
              "BorrowedContainers", "containers in lent room",
              "NodesCleared", "nodes cleared by preemption",
              "ReservationsMade", "reservations",
              "GangTimeouts", "gangs timed out")
          .forEach((name, event) -> journal.add(event, metric(name)));
    }
    scene.operator().openUp();
    scene.machines().restoreAll();
    // A job that has unregistered cannot be killed, and ends once its master's exit is reported.
    cluster.heartbeatAll();
    cluster.admin().killAll();
    checkBooks(true, Check.BOOKS_END_AT_ZERO, Check.METRICS_END_AT_ZERO);
    fill();
  }

  private void checkBooks(boolean empty, Check amounts, Check metrics) throws InterruptedException {
    Books books;
    int readings = 0;
    do {
      Thread.sleep(20L * readings);
      cluster.heartbeatAll();
      books = new Books(cluster, empty);
    } while (!books.areTrue() && ++readings < READINGS);
    report(amounts, books.wrongAmounts);
    report(metrics, books.wrongMetrics);
  }

  /** A node that an index has lost, or that is still held for someone, would stay empty. */
  private void fill() throws InterruptedException {
    SimApp app = cluster.startApp("a");
    app.allocate(SimApp.ask(1, Resource.newInstance(1024, 1), 1000));
    for (int round = 0; round < FILLING_ROUNDS && !isFull(); round++) {
      Thread.sleep(10);
      cluster.heartbeatAll();
      app.allocate();
    }
    if (!isFull()) {
      journal.fail(
          Check.CLUSTER_FILLS,
          "a job got %s of %s, where its queue may have %s; room is left on %s"
              .formatted(
                  cluster.scheduler().getQueue("a").getUsedResources(),
                  cluster.scheduler().getClusterResource(),
                  cluster.scheduler().getQueue("a").getEffectiveMaxCapacity(""),
                  nodesWithRoom()));
    }
  }

  private boolean isFull() {
    return nodesWithRoom().size() <= (scene.plan().heddle() ? metric("SetAsideNodes") : 0);
  }

  private List<String> nodesWithRoom() {
    return cluster.scheduler().getAllNodes().stream()
        .filter(node -> node.getUnallocatedResource().getMemorySize() >= 1024)
        .map(SchedulerNode::getNodeName)
        .toList();
  }

  private void report(Check check, List<String> findings) {
    if (!findings.isEmpty()) {
      journal.fail(
          check, findings.stream().limit(FINDINGS_SHOWN).collect(Collectors.joining("; ")));
    }
  }

  private static long metric(String name) {
    return Metrics.read("HeddleScheduler", name);
  }

  private static Set<String> lastingThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .map(Thread::getName)
        .filter(LASTING.asMatchPredicate())
        .collect(Collectors.toSet());
  }
}
