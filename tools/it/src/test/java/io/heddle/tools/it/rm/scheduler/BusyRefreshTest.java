package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Grants.ids;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A refresh gives each queue a new ordering policy, while masters wait for the lock to run a pass.
 */
class BusyRefreshTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private final AtomicBoolean done = new AtomicBoolean();

  /** A job that stayed in the order would still be demand to preemption. */
  @Test
  void aFairQueuesOrderForgetsEveryJobThatEnds() throws Exception {
    SimCluster cluster =
        FIXTURE.start(
            twoQueues()
                .set(CAPACITY + "root.b.ordering-policy", "fair")
                .set(CAPACITY + "maximum-am-resource-percent", 1));
    cluster.addNodes(8, gb(32));
    ExecutorService threads = Executors.newCachedThreadPool();
    List<CompletableFuture<Void>> masters = new ArrayList<>();
    for (int seed = 0; seed < 12; seed++) {
      SimApp app = cluster.startApp("b");
      Random dice = new Random(seed);
      masters.add(CompletableFuture.runAsync(() -> askAndRelease(app, dice), threads));
    }

    try {
      for (int refresh = 0; refresh < 60; refresh++) {
        cluster.refreshQueues(Map.of());
        LockSupport.parkNanos(3_000_000);
      }
    } finally {
      done.set(true);
      threads.shutdown();
    }
    masters.forEach(CompletableFuture::join);
    cluster.admin().killAll();
    cluster.drain();

    assertThat(
            QueueGetters.orderOf(cluster.scheduler().getQueue("b"))
                .getSchedulableEntities()
                .iterator())
        .isExhausted();
  }

  private void askAndRelease(SimApp app, Random dice) {
    List<ContainerId> held = new ArrayList<>();
    while (!done.get()) {
      List<ContainerId> released = held.subList(0, Math.min(held.size(), dice.nextInt(4)));
      List<Container> granted =
          app.allocate(List.of(anywhere(200, 1)), List.copyOf(released)).getAllocatedContainers();
      released.clear();
      held.addAll(ids(granted));
      LockSupport.parkNanos(2_000_000);
    }
  }
}
