package io.heddle.tools.cluster.sim;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.ClusterException;
import java.io.IOException;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.nodelabels.NodeAttributesManager;
import org.apache.hadoop.yarn.server.api.protocolrecords.UpdateNodeResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.AdminService;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeDecommissioningEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;

/**
 * What an operator does to the simulated cluster. Each call returns once the RM has taken it in.
 */
public final class SimAdmin {
  private static final Set<RMAppState> ENDED =
      EnumSet.of(RMAppState.FINISHED, RMAppState.FAILED, RMAppState.KILLED);
  private static final HAServiceProtocol.StateChangeRequestInfo BY_HAND =
      new HAServiceProtocol.StateChangeRequestInfo(HAServiceProtocol.RequestSource.REQUEST_BY_USER);

  private final SimCluster cluster;

  SimAdmin(SimCluster cluster) {
    this.cluster = cluster;
  }

  public void addLabel(String label, boolean exclusive) throws IOException {
    cluster
        .context()
        .getNodeLabelManager()
        .addToCluserNodeLabels(List.of(NodeLabel.newInstance(label, exclusive)));
  }

  /** Puts a host into a partition, before or after it has joined. "" is the default one. */
  public void label(String host, String label) throws IOException {
    Set<String> labels = label.isEmpty() ? Set.of() : Set.of(label);
    cluster
        .context()
        .getNodeLabelManager()
        .replaceLabelsOnNode(Map.of(NodeId.newInstance(host, 0), labels));
    cluster.drain();
  }

  /** Replaces hosts' central attributes by one, before or after they have joined. */
  public void setAttribute(Collection<String> hosts, String name, String value) {
    NodeAttribute attribute =
        NodeAttribute.newInstance(
            NodeAttribute.PREFIX_CENTRALIZED, name, NodeAttributeType.STRING, value);
    ClusterException.attempt(
        "set an attribute",
        () -> {
          cluster
              .context()
              .getNodeAttributesManager()
              .replaceNodeAttributes(
                  NodeAttribute.PREFIX_CENTRALIZED,
                  hosts.stream()
                      .collect(Collectors.toMap(host -> host, host -> Set.of(attribute))));
          return attribute;
        });
    cluster.drain();
  }

  /** Sets {@code heddle-drain=true} on a host, or takes it off, and leaves its other attributes. */
  public void mark(String host, boolean drain) {
    Map<String, Set<NodeAttribute>> mark =
        Map.of(
            host,
            Set.of(
                NodeAttribute.newInstance(
                    NodeAttribute.PREFIX_CENTRALIZED,
                    "heddle-drain",
                    NodeAttributeType.STRING,
                    "true")));
    NodeAttributesManager store = cluster.context().getNodeAttributesManager();
    ClusterException.attempt(
        "mark " + host,
        () -> {
          if (drain) {
            store.addNodeAttributes(mark);
          } else {
            store.removeNodeAttributes(mark);
          }
          return mark;
        });
    cluster.drain();
  }

  public void resize(NodeId node, Resource capacity) throws IOException, YarnException {
    service()
        .updateNodeResource(
            UpdateNodeResourceRequest.newInstance(
                Map.of(node, ResourceOption.newInstance(capacity, -1))));
    cluster.drain();
  }

  /** Starts a graceful decommission with no deadline. */
  public void decommission(NodeId node) {
    cluster.dispatch(new RMNodeDecommissioningEvent(node, -1));
  }

  public void recommission(NodeId node) {
    cluster.dispatch(new RMNodeEvent(node, RMNodeEventType.RECOMMISSION));
  }

  public void move(ApplicationId app, String queue) throws YarnException {
    cluster
        .rm()
        .getClientRMService()
        .moveApplicationAcrossQueues(MoveApplicationAcrossQueuesRequest.newInstance(app, queue));
    cluster.drain();
  }

  /** Kills applications. A node frees their room in its next two heartbeats. */
  public void kill(List<RMApp> apps) {
    for (RMApp app : apps) {
      if (app.getState() == RMAppState.FINISHING) {
        // It ignores a kill, and would wait until its master's node reports or its time is up.
        cluster.dispatch(
            new RMAppAttemptEvent(
                app.getCurrentAppAttempt().getAppAttemptId(), RMAppAttemptEventType.EXPIRE));
      } else if (!ENDED.contains(app.getState())) {
        cluster.dispatch(new RMAppEvent(app.getApplicationId(), RMAppEventType.KILL, "It is over"));
      }
    }
    Await.until(
        "killed applications to end",
        () -> apps.stream().allMatch(app -> ENDED.contains(app.getState())));
    cluster.drain();
  }

  public void killAll() {
    kill(List.copyOf(cluster.context().getRMApps().values()));
  }

  public void becomeActive() throws IOException {
    service().transitionToActive(BY_HAND);
    cluster.drain();
  }

  public void becomeStandby() throws IOException {
    service().transitionToStandby(BY_HAND);
  }

  private AdminService service() {
    return cluster.context().getRMAdminService();
  }
}
