package io.heddle.tools.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.HeddleScheduler;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.it.fixture.LogWatch;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.log4j.Level;

/**
 * The cluster that every scenario starts from. Its queues are {@code a} (50%), {@code p.b} and
 * {@code p.c} (25% each), in every partition, with no limits in force.
 */
final class ScenarioSettings {
  static final String PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption.";
  static final String EXCLUSIVE = "gpu";
  static final String SHARED = "spare";

  /**
   * Name the stock scheduler in this property to see whether a scenario expects the right thing.
   */
  static final Scheme PLAIN =
      Scheme.HEDDLE.with(
          YarnConfiguration.RM_SCHEDULER,
          System.getProperty("heddle.conformance.scheduler", HeddleScheduler.class.getName()));

  // Two switches choose the stock scheduler's loop. Heddle promises to work under all four ways.
  static final Scheme MULTI_NODE = PLAIN.multiNode(0).named("heddle-multi", "Heddle, multi-node");
  static final List<Scheme> BOTH_OFF_AND_BOTH_ON = List.of(PLAIN, MULTI_NODE.asynchronous());
  static final List<Scheme> ONE_ON = List.of(MULTI_NODE, PLAIN.asynchronous());

  private ScenarioSettings() {}

  /** Starts a cluster, with {@code extras} written as for {@link ScenarioCluster#configure}. */
  static void start(TestCluster fixture, SimCluster.Builder builder, String... extras)
      throws IOException {
    builder.setAll(parse(baseline())).setAll(parse(List.of(extras)));
    SimCluster cluster;
    try (LogWatch log = new LogWatch("io.heddle.rm", Level.WARN)) {
      cluster = fixture.start(builder);
      if (cluster.context().isHAEnabled()) {
        cluster.admin().becomeActive();
      }
      assertThat(log.lines()).as("warnings at the start").isEmpty();
    }
    cluster.admin().addLabel(EXCLUSIVE, true);
    cluster.admin().addLabel(SHARED, false);
  }

  private static List<String> baseline() {
    List<String> lines =
        new ArrayList<>(
            List.of(
                "root.queues=a,p,unused",
                "root.unused.capacity=0",
                "root.p.queues=b,c",
                "maximum-am-resource-percent=1",
                "yarn.node-labels.enabled=true",
                "yarn.cluster.max-application-priority=10",
                "yarn.resourcemanager.max-completed-applications=20",
                // Rounds here take milliseconds where heartbeats take seconds.
                "heddle.scheduler.locality-wait=20ms",
                // The policy runs only when a scenario calls it, and then takes all that is owed.
                "yarn.resourcemanager.scheduler.monitor.enable=true",
                PREEMPTION + "monitoring_interval=3600000",
                PREEMPTION + "max_wait_before_kill=0",
                PREEMPTION + "total_preemption_per_round=1",
                PREEMPTION + "natural_termination_factor=1",
                PREEMPTION + "max_ignored_over_capacity=0"));
    for (String label : List.of(EXCLUSIVE, SHARED)) {
      lines.add("root.accessible-node-labels." + label + ".capacity=100");
    }
    for (String queue : List.of("root.a", "root.p", "root.p.b", "root.p.c")) {
      lines.add(queue + ".capacity=50");
      lines.add(queue + ".state=RUNNING");
      // Inherited labels are null for a moment in a refresh, which fails calls on Hadoop 3.3.
      lines.add(queue + ".accessible-node-labels=*");
      lines.add(queue + ".user-limit-factor=100");
      for (String label : List.of(EXCLUSIVE, SHARED)) {
        lines.add(queue + ".accessible-node-labels." + label + ".capacity=50");
      }
    }
    return lines;
  }

  static Map<String, String> parse(List<String> lines) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (String line : lines) {
      String[] pair = line.split("=", 2);
      boolean whole = pair[0].startsWith("yarn.") || pair[0].startsWith("heddle.");
      settings.put(whole ? pair[0] : CapacitySchedulerConfiguration.PREFIX + pair[0], pair[1]);
    }
    return settings;
  }
}
