package io.heddle.workbench.it.rm.conformance;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** The configuration that every {@link Rig} starts from. */
final class RigSettings {
  static final String PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption.";

  private RigSettings() {}

  static List<String> baseline() {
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
    for (String label : List.of(Rig.EXCLUSIVE, Rig.SHARED)) {
      lines.add("root.accessible-node-labels." + label + ".capacity=100");
    }
    for (String queue : List.of("root.a", "root.p", "root.p.b", "root.p.c")) {
      lines.add(queue + ".capacity=50");
      lines.add(queue + ".state=RUNNING");
      // Inherited labels are null for a moment in a refresh, which fails calls on Hadoop 3.3.
      lines.add(queue + ".accessible-node-labels=*");
      lines.add(queue + ".user-limit-factor=100");
      for (String label : List.of(Rig.EXCLUSIVE, Rig.SHARED)) {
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
