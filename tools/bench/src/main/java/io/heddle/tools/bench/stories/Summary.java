package io.heddle.tools.bench.stories;

import io.heddle.tools.bench.stories.Fleet.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/** Says in a few lines what state a cluster is in, for whoever reads a failure. */
final class Summary {
  private Summary() {}

  static List<String> of(Stage stage) {
    List<String> lines = new ArrayList<>();
    for (Job job : stage.liveJobs()) {
      Map<String, Integer> byNode = new TreeMap<>();
      for (RMContainer container : job.inScheduler().getLiveContainers()) {
        String node = stage.fleet.host(container.getNodeId()).name;
        byNode.merge(container.isAMContainer() ? "master on " + node : node, 1, Integer::sum);
      }
      lines.add(
          "%s has %s, has lost %d to preemption, and waits for %s; %s holds %d MB, guaranteed %d"
              .formatted(
                  job.name,
                  byNode,
                  stage.ledger.kills.stream().filter(kill -> kill.job().equals(job)).count(),
                  ReportChecks.causes(stage, job),
                  job.queue().getQueuePath(),
                  job.queue().getQueueResourceUsage().getUsed().getMemorySize(),
                  job.queue().getEffectiveCapacity("").getMemorySize()));
    }
    List<String> free = new ArrayList<>();
    for (Host host : stage.fleet.hosts()) {
      SchedulerNode node = host.node.inScheduler();
      if (node != null) {
        free.add(
            host.name
                + "="
                + node.getUnallocatedResource().getMemorySize()
                + (node.getReservedContainer() == null ? "" : " (reserved)"));
      }
    }
    lines.add("Free MB: " + String.join(", ", free));
    return lines;
  }
}
