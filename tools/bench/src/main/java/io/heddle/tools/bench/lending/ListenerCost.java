package io.heddle.tools.bench.lending;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.local.Daemon;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.RemoteMaster;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.jobs.GuardedNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** The CPU time of the listener's threads on a real NodeManager with 100 containers. */
final class ListenerCost {
  private static final int CONTAINERS = 100;
  private static final Duration WARM_UP = Duration.ofSeconds(20);
  private static final Duration SPAN = Duration.ofSeconds(30);

  private ListenerCost() {}

  static String measure() {
    try (LocalCluster cluster =
        GuardedNode.listenerAlone()
            .set(YarnConfiguration.NM_PMEM_MB, 128 * (1 + CONTAINERS))
            .set(CapacitySchedulerConfiguration.PREFIX + "root.default.user-limit-factor", 2)
            .set("heddle.scheduler.lending.enabled", true)
            .set("heddle.scheduler.lending.window", "1s")
            .set("heddle.scheduler.lending.watch-cpu", false)
            .start()) {
      RemoteMaster master =
          RemoteMaster.start(
              cluster,
              submission -> {
                submission.setResource(Resource.newInstance(128, 1));
                submission.setApplicationTags(Set.of("heddle.use-lent-room=true"));
              });
      Daemon node = cluster.nodes().get(0);
      launch(master, 1, CONTAINERS);
      String measuring = shares(node);
      launch(master, 2, 1);
      return "A real NodeManager with %d containers of three processes, in shares of one core.%n"
              .formatted(CONTAINERS)
          + "Measuring: %s%nGuarding one borrowed container too: %s%n"
              .formatted(measuring, shares(node));
    }
  }

  private static void launch(RemoteMaster master, int priority, int count) {
    List<Container> granted =
        new ArrayList<>(master.allocate(SimApp.ask(priority, Resource.newInstance(128, 1), count)));
    LocalCluster cluster = master.app().cluster();
    cluster.await(
        count + " containers",
        () -> {
          granted.addAll(master.allocate());
          return granted.size() == count;
        });
    granted.forEach(one -> master.launch(one, "sleep 900 | sleep 900"));
    cluster.await(
        "them to run",
        () ->
            master.node().get("ws/v1/node/containers").findValuesAsText("state").stream()
                .allMatch("RUNNING"::equals));
  }

  private static String shares(Daemon node) {
    return ClusterException.attempt(
        "read the threads' CPU time",
        () -> {
          Thread.sleep(WARM_UP.toMillis());
          long own = cpuNanos(node, "heddle-");
          long heartbeats = cpuNanos(node, "Node Status");
          Thread.sleep(SPAN.toMillis());
          return String.format(
              Locale.ROOT,
              "%.2f%% in the listener's threads, and %.2f%% in the whole heartbeat thread",
              100.0 * (double) (cpuNanos(node, "heddle-") - own) / (double) SPAN.toNanos(),
              100.0
                  * (double) (cpuNanos(node, "Node Status") - heartbeats)
                  / (double) SPAN.toNanos());
        });
  }

  private static long cpuNanos(Daemon node, String threadPrefix) throws IOException {
    long nanos = 0;
    try (Stream<Path> threads = Files.list(Path.of("/proc/" + node.pid() + "/task"))) {
      for (Path thread : threads.toList()) {
        if (Files.exists(thread)
            && Files.readString(thread.resolve("comm")).startsWith(threadPrefix)) {
          nanos += Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]);
        }
      }
    }
    if (nanos == 0) {
      throw new ClusterException(node + " has no thread whose name begins with " + threadPrefix);
    }
    return nanos;
  }
}
