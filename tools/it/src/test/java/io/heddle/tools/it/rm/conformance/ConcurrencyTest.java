package io.heddle.tools.it.rm.conformance;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.rm.conformance.ScenarioSettings.MULTI_NODE;
import static io.heddle.tools.it.rm.conformance.ScenarioSettings.PLAIN;
import static io.heddle.tools.it.rm.conformance.ScenarioSettings.PREEMPTION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.Metrics;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Many masters call over RPC while nodes report, queues are refreshed, nodes change, preemption
 * runs and pages are read. Every feature is on, and so are the assertions of the order of locks.
 * Each run goes on until enough of all that has happened.
 */
class ConcurrencyTest {
  private static final int NODES = 24;
  private static final int NODE_GB = 8;
  private static final int MASTERS = 16;
  private static final Duration LIMIT = Duration.ofMinutes(3);
  private static final List<String> FEATURES =
      List.of(
          "heddle.scheduler.ramp=100ms",
          "heddle.scheduler.lending.enabled=true",
          "heddle.scheduler.lending.window=50ms",
          "heddle.scheduler.lending.warm-up=0",
          "root.p.b.heddle.use-lent-room=true",
          "root.p.c.heddle.max-per-host=3",
          "root.heddle.gang.timeout=200ms");
  private static final int GANG = 3;
  private static final List<String> QUEUES = List.of("a", "b", "c");

  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> loops = new ArrayList<>();
  private final BusyMaster.Tally tally = new BusyMaster.Tally();
  private final AtomicInteger refreshes = new AtomicInteger();
  private final AtomicInteger wholeGangs = new AtomicInteger();
  private volatile boolean stopping;

  @AfterEach
  void stopThreads() {
    threads.shutdownNow();
  }

  @Test
  @Tag("every-version")
  void nothingHangsOrIsOvercommittedOrGrantedTwice() throws Exception {
    storm(MULTI_NODE.asynchronous(), 2_000);
  }

  @Test
  @Tag("long")
  void norInALongerRun() throws Exception {
    storm(PLAIN, Integer.getInteger("heddle.conformance.grants", 6_000));
  }

  private void storm(Scheme scheme, int grants) throws Exception {
    ScenarioCluster cluster =
        ScenarioCluster.start(
            FIXTURE,
            SimCluster.builder(scheme).hostsPerRack(6).web(),
            YarnConfiguration.RM_SCHEDULER_CLIENT_THREAD_COUNT + "=" + MASTERS,
            PREEMPTION + "monitoring_interval=20",
            PREEMPTION + "select_based_on_reserved_containers=true");
    List<NodeId> nodes = cluster.nodes(NODES, NODE_GB);

    cluster.configure(FEATURES.toArray(String[]::new));

    List<BusyMaster> masters = new ArrayList<>();
    for (int i = 0; i < MASTERS; i++) {
      // Most are in one small queue, so that it borrows and is preempted.
      Job job = cluster.job(i < 4 ? QUEUES.get(i % 3) : "b", "user" + i % 5);
      masters.add(new BusyMaster(cluster.sim(), job.app(), nodes, i, tally));
    }
    Random random = new Random(1);
    try {
      masters.forEach(master -> repeat(master::call, 2));
      repeat(cluster.sim()::heartbeatAll, 2);
      repeat(() -> administer(cluster, nodes, random), 20);
      repeat(() -> checkNodes(cluster.scheduler()), 1);
      Random loads = new Random(2);
      repeat(() -> reportUse(cluster.sim(), loads), 20);
      repeat(() -> runGang(cluster.sim()), 5);
      repeat(() -> readPages(cluster.sim()), 50);
      awaitEnough(grants);
    } finally {
      stopLoops();
      masters.forEach(BusyMaster::close);
    }

    // The indexes are still true: the whole cluster can be filled, and no more.
    cluster.killAll();
    cluster.configure();
    cluster.settle();
    cluster.until("nothing is borrowed", () -> metric("BorrowedMB") == 0);
    assertThat(metric("PassFailures") + metric("PolicyFailures")).isZero();
    assertThat(cluster.scheduler().getPreemptionManager().getKillableResource("root", ""))
        .as("killable, with nothing running")
        .extracting(Resource::getMemorySize)
        .isEqualTo(0L);
    for (String name : QUEUES) {
      CSQueue queue = cluster.scheduler().getQueue(name);
      assertThat(QueueGetters.orderOf(queue).getSchedulableEntities())
          .as("applications in %s", name)
          .isEmpty();
      assertThat(List.of(queue.getUsedResources(), queue.getQueueResourceUsage().getPending()))
          .as("used and pending in %s", name)
          .extracting(Resource::getMemorySize)
          .containsOnly(0L);
    }
    // Hadoop may finish a decommission, or shrink the node for good, while it is called off.
    int gb = (int) (cluster.scheduler().getClusterResource().getMemorySize() / 1024);
    assertThat(gb).isGreaterThan(NODES * NODE_GB / 2);
    cluster.expect(cluster.job("a").ask(2 * gb, 1), gb);
    cluster.reset();
  }

  private void administer(ScenarioCluster cluster, List<NodeId> nodes, Random random)
      throws Exception {
    NodeId node = nodes.get(random.nextInt(nodes.size()));
    boolean drain = random.nextBoolean();
    if (drain) {
      cluster.admin().decommission(node);
    } else {
      cluster.setHealthy(node, false);
    }
    int share = 30 + 10 * random.nextInt(5);
    List<String> settings =
        new ArrayList<>(
            List.of(
                "root.a.capacity=" + share,
                "root.p.capacity=" + (100 - share),
                "root.p.b.ordering-policy=" + (random.nextBoolean() ? "fair" : "fifo"),
                "lazy-preemption-enabled=" + random.nextBoolean()));
    settings.addAll(FEATURES);
    if (PLAIN.usesHeddleScheduler()) {
      String policy = random.nextBoolean() ? "SpreadPolicy" : "PackPolicy";
      settings.add("multi-node-sorting.policy.names=own");
      settings.add("multi-node-sorting.policy.own.class=io.heddle.rm.policy." + policy);
      settings.add("root.p.b.multi-node-sorting.policy=own");
    }
    cluster.configure(settings.toArray(String[]::new));
    refreshes.incrementAndGet();
    if (drain) {
      cluster.admin().recommission(node);
    } else {
      cluster.setHealthy(node, true);
    }
  }

  /** Most nodes have room to lend, and now and then one needs it back. */
  private static void reportUse(SimCluster sim, Random random) {
    for (SimNode node : sim.nodes()) {
      int mb = NODE_GB * (random.nextInt(200) == 0 ? 1000 : 200) + random.nextInt(10);
      ResourceUtilization use = ResourceUtilization.newInstance(mb, 0, 0);
      node.report(
          status -> {
            status.setNodeUtilization(use);
            status.setContainersUtilization(use);
          });
    }
  }

  /** A gang gets all or nothing. It is given up if that takes long. */
  private void runGang(SimCluster sim) throws InterruptedException {
    SimApp gang =
        sim.submit(
            "trainer",
            submission -> {
              submission.setQueue("a");
              submission.setApplicationTags(Set.of("heddle.gang=" + GANG, "heddle.max-per-host=1"));
            });
    gang.register();
    List<Container> granted = gang.allocate(anywhere(GANG, 2));
    for (int call = 0; call < 50 && granted.isEmpty(); call++) {
      Thread.sleep(10);
      granted = gang.allocate();
    }
    if (!granted.isEmpty()) {
      assertThat(granted).extracting(Container::getNodeId).hasSize(GANG).doesNotHaveDuplicates();
      wholeGangs.incrementAndGet();
    }
    gang.finish();
  }

  private static void readPages(SimCluster sim) throws IOException {
    for (String page : List.of("hosts", "waiting", "nodes", "health")) {
      assertThat(new ObjectMapper().readTree(sim.web().resolve("/heddle/" + page).toURL()))
          .isNotEmpty();
    }
  }

  private static void checkNodes(CapacityScheduler scheduler) throws IOException, YarnException {
    for (FiCaSchedulerNode node : scheduler.getAllNodes()) {
      List<RMContainer> containers = node.getCopiedListOfRunningContainers();
      if (isOverfull(containers)) {
        // Lazy preemption grants first and kills second, under one lock. This call waits for it.
        scheduler.checkAndGetApplicationPriority(
            Priority.newInstance(0), UserGroupInformation.getCurrentUser(), "a", null);
        assertThat(isOverfull(containers)).as("%s holds %s", node, containers).isFalse();
      }
    }
  }

  /** Only queue b may borrow, and only 30% of a node. */
  private static boolean isOverfull(List<RMContainer> containers) {
    return memory(containers.stream()) > 1.3 * NODE_GB * 1024
        || memory(containers.stream().filter(one -> !one.getQueueName().endsWith("b")))
            > NODE_GB * 1024;
  }

  private static long metric(String name) {
    return Metrics.read("HeddleScheduler", name);
  }

  /** A killed container stays on its node's list until the node has reported its end. */
  private static long memory(Stream<RMContainer> containers) {
    return containers
        .filter(container -> !container.completed())
        .mapToLong(container -> container.getAllocatedResource().getMemorySize())
        .sum();
  }

  private void awaitEnough(int grants) {
    Await.until(
        "enough grants, refreshes, preemptions, gangs and loans",
        LIMIT,
        () -> {
          assertThat(ManagementFactory.getThreadMXBean().findDeadlockedThreads())
              .as("deadlocked threads")
              .isNull();
          // A loop ends early only by throwing, which stopLoops then reports.
          return loops.stream().anyMatch(Future::isDone)
              || (tally.granted().size() >= grants
                  && refreshes.get() >= 5
                  && tally.preempted().get() >= 20
                  && wholeGangs.get() >= 3
                  && metric("BorrowedContainers") >= 20
                  && metric("NodesCleared") >= 1);
        });
  }

  private void repeat(Step step, int pauseMillis) {
    loops.add(
        threads.submit(
            () -> {
              while (!stopping) {
                step.run();
                Thread.sleep(pauseMillis);
              }
              return null;
            }));
  }

  private void stopLoops() throws InterruptedException, ExecutionException {
    stopping = true;
    try {
      for (Future<?> loop : loops) {
        loop.get(1, TimeUnit.MINUTES);
      }
    } catch (TimeoutException e) {
      // The JVM's own detection misses a cycle through a read lock.
      fail(
          "A thread hangs: %s",
          Arrays.toString(ManagementFactory.getThreadMXBean().dumpAllThreads(true, true)));
    }
  }

  private interface Step {
    void run() throws Exception;
  }
}
