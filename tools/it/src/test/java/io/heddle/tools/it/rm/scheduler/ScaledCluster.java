package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.LOCALITY_WAIT;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.PACK;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.policy;

import io.heddle.rm.HeddleScheduler;
import io.heddle.rm.feature.autoscale.HostAdvice;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.VirtualClock;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Pack on hosts of 64 GB. Each test has its own cluster, since that remembers kinds of host. */
@SuppressWarnings("NullAway.Init") // Each test starts the cluster first.
abstract class ScaledCluster {
  static final String AM_RULE = "root.heddle.am.nodes.require=lifecycle!=spot";

  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  final VirtualClock clock = new VirtualClock();
  SimCluster cluster;
  private long elapsedMillis;

  /** Takes settings as key=value. A key that starts with root is a queue's. */
  void start(String... settings) {
    Map<String, String> keys = new HashMap<>();
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      keys.put((setting.startsWith("root") ? CAPACITY : "") + parts[0], parts[1]);
    }
    cluster =
        FIXTURE.start(
            heddle()
                .onClock(clock)
                .setAll(policy("pack", PACK))
                .set(LOCALITY_WAIT, 0)
                .set("heddle.scheduler.attribute-wait", 0)
                .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
                .set(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, "scheduler")
                .setAll(keys));
  }

  List<SimNode> hosts(int count) {
    List<SimNode> hosts = cluster.addNodes(count, gb(64));
    cluster.heartbeatAll();
    return hosts;
  }

  SimNode host(String lifecycle) {
    SimNode node = hosts(1).get(0);
    cluster.admin().setAttribute(List.of(node.host()), "lifecycle", lifecycle);
    return node;
  }

  SimApp job(String... tags) {
    SimApp app = cluster.submit("user", submission -> submission.setApplicationTags(Set.of(tags)));
    app.register();
    return app;
  }

  /** A job whose master waits for its container. */
  SimApp managed(int gigabytes) {
    return cluster.submit(
        "user",
        submission -> {
          submission.setUnmanagedAM(false);
          submission.setAMContainerResourceRequests(List.of(anywhere(1, gigabytes)));
        });
  }

  /** Dates containers on the test's clock. */
  List<Container> started(List<Container> containers) {
    containers.forEach(container -> clock.started(container.getId()));
    return containers;
  }

  void pass(int seconds) {
    elapsedMillis += seconds * 1000L;
    clock.moveTo(elapsedMillis);
    cluster.heartbeatAll();
  }

  HostAdvice advice() {
    cluster.heartbeatAll();
    return ((HeddleScheduler) cluster.scheduler()).adviseOnHosts();
  }

  List<String> toMark() {
    return advice().mark.stream().map(spare -> spare.host).toList();
  }

  static List<String> names(List<SimNode> nodes) {
    return nodes.stream().map(SimNode::host).toList();
  }
}
