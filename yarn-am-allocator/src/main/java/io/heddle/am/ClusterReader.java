package io.heddle.am;

import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Host;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.net.Node;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.RackResolver;
import org.jspecify.annotations.Nullable;

/** Does the slow work of looking at the cluster: remote calls and rack resolution. One thread. */
final class ClusterReader {
  private static final long QUEUE_LIFETIME_NANOS = TimeUnit.MINUTES.toNanos(1);

  private static final String GANG_TAG = "heddle.gang=";
  private static final String DRAIN_ATTRIBUTE = "heddle-drain";

  private final NodeSource source;
  private final Configuration conf;
  private final String queueName;

  private @Nullable QueueInfo queue;
  private @Nullable Resource maximum;

  /** The largest node's size when the maximum was read. */
  private @Nullable Resource maximumHoldsFor;

  private @Nullable Boolean hasGangTag;
  private long queueReadAt = System.nanoTime() - QUEUE_LIFETIME_NANOS;

  ClusterReader(NodeSource source, Configuration conf, @Nullable String queueName) {
    this.source = source;
    this.conf = conf;
    this.queueName = queueName == null ? "" : queueName;
  }

  Cluster read(boolean withMaximum, boolean withContainers) throws IOException, YarnException {
    if (System.nanoTime() - queueReadAt >= QUEUE_LIFETIME_NANOS) {
      queue = source.queue(queueName).orElse(null);
      queueReadAt = System.nanoTime();
      maximumHoldsFor = null;
    }
    if (hasGangTag == null) {
      hasGangTag = source.tags().stream().anyMatch(tag -> tag.startsWith(GANG_TAG));
    }
    Set<NodeId> draining = new HashSet<>();
    Map<String, List<NodeReport>> byHost = new LinkedHashMap<>();
    for (NodeReport report : source.nodes()) {
      if (isDraining(report)) {
        draining.add(report.getNodeId());
      } else if (report.getNodeState() == NodeState.RUNNING) {
        byHost.computeIfAbsent(report.getNodeId().getHost(), h -> new ArrayList<>(1)).add(report);
      }
    }
    // This is the resolver that AMRMClient uses, so its cache is warm when the ask is added.
    List<Node> resolved = RackResolver.resolve(conf, new ArrayList<>(byHost.keySet()));
    boolean portsInNames =
        conf.getBoolean(YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME, false);
    List<Host> hosts = new ArrayList<>();
    for (List<NodeReport> reports : byHost.values()) {
      hosts.add(toHost(reports, resolved.get(hosts.size()).getNetworkLocation()));
      // The setting is the RM's, and this process may lack it. Naming ports as well does no harm.
      portsInNames |= reports.size() > 1;
    }
    Cluster cluster = new Cluster(hosts, portsInNames, queue);
    if (!Objects.equals(cluster.largest, maximumHoldsFor)) {
      maximum = withMaximum ? source.maximumAllocation(queueName).orElse(null) : null;
      maximumHoldsFor = withMaximum ? cluster.largest : null;
    }
    cluster.maximum = maximum;
    // In a federation, an RM lists neither the containers nor the nodes of the others.
    boolean whole = !conf.getBoolean(YarnConfiguration.FEDERATION_ENABLED, false);
    cluster.containers = withContainers && whole ? source.containers().orElse(null) : null;
    cluster.mayOmitNodes = !(whole && source instanceof YarnNodeSource);
    cluster.hasGangTag = hasGangTag;
    cluster.draining.addAll(draining);
    return cluster;
  }

  static boolean isDraining(NodeReport report) {
    Set<NodeAttribute> attributes = report.getNodeAttributes();
    return report.getNodeState() == NodeState.DECOMMISSIONING
        || (report.getNodeState() == NodeState.RUNNING
            && attributes != null
            && attributes.stream()
                .anyMatch(
                    attribute ->
                        attribute.getAttributeKey().getAttributeName().equals(DRAIN_ATTRIBUTE)
                            && Boolean.parseBoolean(attribute.getAttributeValue())));
  }

  private static Host toHost(List<NodeReport> reports, String localRack) {
    NodeReport first = reports.get(0);
    String rack = first.getRackName() == null ? NetworkTopology.DEFAULT_RACK : first.getRackName();
    Host host = new Host(first.getNodeId().getHost(), rack, localRack);
    for (NodeReport report : reports) {
      Set<String> labels = report.getNodeLabels();
      String label = labels == null || labels.isEmpty() ? "" : labels.iterator().next();
      host.nodes.add(
          new Host.Node(
              report.getNodeId().getPort(), label, report.getCapability(), report.getUsed()));
    }
    return host;
  }
}
