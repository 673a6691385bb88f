package io.heddle.tools.bench.preemption;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/**
 * One run. Queue a fills nodes of 64 GB with containers of different ages that never end, and wants
 * more. Then b, which is owed half, asks for some of 32 GB. Hadoop's policy reads the real clock,
 * so a second here is a short real pause, and its waits are scaled to match.
 */
final class Takeback {
  static final int LIMIT_SECONDS = 300;
  private static final int AGEING_SECONDS = 60;
  private static final int SECONDS_PER_ROUND = 3;
  private static final long SECOND_MILLIS = 20;
  private static final String CAPACITY = CapacitySchedulerConfiguration.PREFIX;

  record Case(int nodes, List<Integer> sizesGb, int asks) {
    @Override
    public String toString() {
      return "%d x 32 GB on %d nodes".formatted(asks, nodes);
    }
  }

  private record Running(Container container, long since) {}

  int granted;
  int kills;
  double lostGbSeconds;
  double lastGrantSeconds = Double.NaN;

  private final SimCluster cluster;
  private final List<SimApp> borrowers = new ArrayList<>();
  private final Map<ContainerId, Running> running = new LinkedHashMap<>();

  private Takeback(SimCluster cluster) {
    this.cluster = cluster;
  }

  static Takeback play(Case story, Scheme scheme) {
    SimCluster.Builder builder =
        SimCluster.builder(scheme)
            .set(CAPACITY + "root.queues", "a,b")
            .set(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, true)
            .set(
                CapacitySchedulerConfiguration.PREEMPTION_MONITORING_INTERVAL,
                Duration.ofHours(1).toMillis())
            .set(
                CapacitySchedulerConfiguration.PREEMPTION_WAIT_TIME_BEFORE_KILL,
                15 * SECOND_MILLIS);
    for (String queue : List.of("root.a", "root.b")) {
      builder
          .set(CAPACITY + queue + ".capacity", 50)
          .set(CAPACITY + queue + ".user-limit-factor", 2);
    }
    try (SimCluster cluster = builder.start()) {
      Takeback run = new Takeback(cluster);
      run.fill(story);
      run.takeBack(story.asks());
      return run;
    }
  }

  /** Containers end at random and are replaced, which mixes their sizes and ages on every node. */
  private void fill(Case story) {
    cluster.addNodes(story.nodes(), gb(64));
    for (int size : story.sizesGb()) {
      SimApp app = cluster.startApp("a");
      borrowers.add(app);
      note(
          app.allocate(
              SimApp.ask(1, gb(size), story.nodes() * 64 / size / story.sizesGb().size())));
    }
    Random dice = new Random(1);
    for (int second = 0; second < AGEING_SECONDS; second++) {
      tick();
      for (int i = 0; i < borrowers.size() && second == story.sizesGb().size(); i++) {
        note(borrowers.get(i).allocate(SimApp.ask(1, gb(story.sizesGb().get(i)), 100_000)));
      }
      List<Running> all = new ArrayList<>(running.values());
      Collections.shuffle(all, dice);
      all.stream()
          .limit(all.size() / 30)
          .map(Running::container)
          .forEach(one -> cluster.node(one.getNodeId()).finish(one.getId(), 0));
    }
    tick();
    tick();
  }

  private void takeBack(int asks) {
    SimApp owed = cluster.startApp("b");
    long start = System.nanoTime();
    granted = owed.allocate(SimApp.ask(1, gb(32), asks)).size();
    for (int second = 0; granted < asks && secondsSince(start) < LIMIT_SECONDS; second++) {
      if (second % SECONDS_PER_ROUND == 0) {
        cluster.runPreemptionPolicy();
      }
      tick();
      int more = owed.allocate().size();
      granted += more;
      lastGrantSeconds = more > 0 ? secondsSince(start) : lastGrantSeconds;
    }
  }

  /** Lets a second pass, in which every node reports and every borrower calls. */
  private void tick() {
    long start = System.nanoTime();
    cluster.heartbeatAll();
    for (SimApp app : borrowers) {
      AllocateResponse reply = app.allocate(List.of(), List.of());
      note(reply.getAllocatedContainers());
      for (ContainerStatus status : reply.getCompletedContainersStatuses()) {
        Running ended = running.remove(status.getContainerId());
        if (ended != null && status.getExitStatus() == ContainerExitStatus.PREEMPTED) {
          kills++;
          lostGbSeconds +=
              secondsSince(ended.since())
                  * (double) ended.container().getResource().getMemorySize()
                  / 1024;
        }
      }
    }
    while (secondsSince(start) < 1) {
      LockSupport.parkNanos(200_000);
    }
  }

  private void note(List<Container> grants) {
    grants.forEach(one -> running.put(one.getId(), new Running(one, System.nanoTime())));
  }

  private static double secondsSince(long nanos) {
    return (double) (System.nanoTime() - nanos) / TimeUnit.MILLISECONDS.toNanos(SECOND_MILLIS);
  }

  private static Resource gb(int gigabytes) {
    return Resource.newInstance(gigabytes * 1024L, 1);
  }
}
