package io.heddle.tools.cluster.sim;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.hadoop.UseCarrier;
import io.heddle.rm.measure.NodeUse;
import io.heddle.tools.cluster.ClusterException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.UnRegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceTrackerService;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeStatusEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.utils.BuilderUtils;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.jspecify.annotations.Nullable;

/**
 * A synthetic NodeManager. It reports every container that it runs in every heartbeat, and obeys
 * the RM's orders to kill, register again or shut down. Safe from any thread.
 */
public final class SimNode {
  private final SimCluster cluster;
  private final NodeId id;
  private final String rack;
  private final Resource capacity;
  private final @Nullable Resource machine;
  private final Map<ContainerId, Running> running = new LinkedHashMap<>();
  private final List<ContainerStatus> finished = new ArrayList<>();
  private Consumer<NodeStatus> extras = status -> {};
  private Supplier<@Nullable NodeUse> measured = () -> null;

  private @Nullable MasterKey containerKey;
  private @Nullable MasterKey nmKey;
  private int responseId;
  private boolean stopped;

  /** Its status is made once: making it for each heartbeat would cost more than the RM's part. */
  private record Running(Container container, ContainerStatus status) {
    Running(Container container) {
      this(
          container,
          SimNode.status(container, ContainerState.RUNNING, ContainerExitStatus.INVALID));
    }
  }

  SimNode(SimCluster cluster, NodeId id, Resource capacity, @Nullable Resource machine) {
    this.machine = machine;
    this.cluster = cluster;
    this.id = id;
    this.rack = SimRacks.rackOf(id.getHost());
    this.capacity = capacity;
  }

  public NodeId id() {
    return id;
  }

  public String host() {
    return id.getHost();
  }

  public String rack() {
    return rack;
  }

  /** The capacity that the node registered with. */
  public Resource capacity() {
    return capacity;
  }

  public synchronized List<Container> containers() {
    return running.values().stream().map(Running::container).toList();
  }

  /** Lets {@code edit} change every later heartbeat: health, utilisation, opportunistic load. */
  public synchronized void report(Consumer<NodeStatus> edit) {
    extras = edit;
  }

  /**
   * Has every later heartbeat carry what {@code use} then gives, unless that is null, as on a
   * NodeManager with Heddle's listener. {@link SimUse} makes such reports.
   */
  public synchronized void measure(Supplier<@Nullable NodeUse> use) {
    measured = use;
  }

  /** Puts a report into a heartbeat, as the listener does. */
  public static void addReport(NodeStatus status, NodeUse use) {
    status.setNodeHealthStatus(
        ClusterException.attempt(
            "add a report of use", () -> UseCarrier.with(status.getNodeHealthStatus(), use)));
  }

  /** Has every later heartbeat say that the node guards its memory, and nothing of containers. */
  public void claimGuard() {
    NodeUse use = new NodeUse(0, true, List.of());
    measure(() -> use);
  }

  /** Sends a heartbeat that says this, as every later one will. It does not drain. */
  public void reportHealth(boolean healthy) {
    report(status -> status.setNodeHealthStatus(NodeHealthStatus.newInstance(healthy, "", 0)));
    heartbeat();
  }

  /** The scheduler's record of this node, if it has one. */
  public @Nullable SchedulerNode inScheduler() {
    return cluster.rm().getResourceScheduler().getSchedulerNode(id);
  }

  /** Moves its last heartbeat into the past, since Hadoop has no clock to turn forward. */
  public void backdateHeartbeat(Duration age) throws IllegalAccessException {
    SchedulerNode known = inScheduler();
    if (known != null) {
      FieldUtils.writeField(
          known, "lastHeartbeatMonotonicTime", Time.monotonicNow() - age.toMillis(), true);
    }
  }

  /** Runs a container, or replaces the record of one that was resized or promoted. */
  public synchronized void launch(Container container) {
    running.put(container.getId(), new Running(container));
  }

  public synchronized boolean runs(ContainerId container) {
    return running.containsKey(container);
  }

  /** Ends a running container; the next heartbeat says so. */
  public synchronized void finish(ContainerId container, int exitStatus) {
    Running ended = running.remove(container);
    if (ended != null) {
      finished.add(status(ended.container(), ContainerState.COMPLETE, exitStatus));
    }
  }

  /** Registers with the containers that it runs, as after a restart of either side. */
  public synchronized void register() {
    List<NMContainerStatus> containers = containers().stream().map(SimNode::recovered).toList();
    List<ApplicationId> apps = running.keySet().stream().map(SimNode::appOf).distinct().toList();
    RegisterNodeManagerRequest request =
        RegisterNodeManagerRequest.newInstance(
            id, id.getPort() + 1, capacity, YarnVersionInfo.getVersion(), containers, apps);
    responseId = 0;
    request.setNodeStatus(nodeStatus(List.of()));
    if (machine != null) {
      request.setPhysicalResource(machine);
    }
    RegisterNodeManagerResponse response =
        ClusterException.attempt("register " + id, () -> tracker().registerNodeManager(request));
    if (response.getNodeAction() != NodeAction.NORMAL) {
      throw new ClusterException("The RM refused " + id + ": " + response.getDiagnosticsMessage());
    }
    containerKey = response.getContainerTokenMasterKey();
    nmKey = response.getNMTokenMasterKey();
    stopped = false;
  }

  /** Sends one heartbeat, unless the node is stopped. It does not drain. */
  public synchronized void heartbeat() {
    if (stopped) {
      return;
    }
    List<ContainerStatus> statuses = new ArrayList<>(finished);
    running.values().forEach(each -> statuses.add(each.status()));
    NodeStatus status = nodeStatus(statuses);
    NodeUse use = measured.get();
    if (use != null) {
      addReport(status, use);
    }
    NodeHeartbeatRequest request =
        NodeHeartbeatRequest.newInstance(status, containerKey, nmKey, null);
    NodeHeartbeatResponse response =
        ClusterException.attempt("send a heartbeat", () -> tracker().nodeHeartbeat(request));
    if (response.getNodeAction() == NodeAction.RESYNC) {
      register();
    } else if (response.getNodeAction() == NodeAction.SHUTDOWN) {
      stopped = true;
    } else {
      finished.clear();
      obey(response);
    }
  }

  /** Gives the scheduler a heartbeat with nothing new but these measurements, on this thread. */
  public void reportUse(ResourceUtilization machine, ResourceUtilization containers) {
    RMNodeImpl known = (RMNodeImpl) requireNonNull(cluster.context().getRMNodes().get(id));
    known.setNodeUtilization(machine);
    known.setAggregatedContainersUtilization(containers);
    cluster.scheduler().handle(new NodeUpdateSchedulerEvent(known));
  }

  /** Delivers the news of a heartbeat whose reply was made before the RM's latest orders. */
  public synchronized void reportLate() {
    List<ContainerStatus> statuses = running.values().stream().map(Running::status).toList();
    cluster
        .context()
        .getDispatcher()
        .getEventHandler()
        .handle(new RMNodeStatusEvent(id, nodeStatus(statuses)));
  }

  /** Falls silent, as a crashed node does, until {@link #resume} or {@link #register}. */
  public synchronized void silence() {
    stopped = true;
  }

  public synchronized void resume() {
    stopped = false;
  }

  /** Leaves the cluster in good order, ending its containers. It does not drain. */
  public synchronized void unregister() {
    stopped = true;
    running.clear();
    ClusterException.attempt(
        "unregister " + id,
        () -> tracker().unRegisterNodeManager(UnRegisterNodeManagerRequest.newInstance(id)));
  }

  private void obey(NodeHeartbeatResponse response) {
    responseId = response.getResponseId();
    if (response.getContainerTokenMasterKey() != null) {
      containerKey = response.getContainerTokenMasterKey();
    }
    if (response.getNMTokenMasterKey() != null) {
      nmKey = response.getNMTokenMasterKey();
    }
    for (Container updated : response.getContainersToUpdate()) {
      running.replace(updated.getId(), new Running(updated));
    }
    List<ContainerId> doomed = new ArrayList<>(response.getContainersToCleanup());
    for (ApplicationId app : response.getApplicationsToCleanup()) {
      running.keySet().stream()
          .filter(container -> appOf(container).equals(app))
          .forEach(doomed::add);
    }
    doomed.forEach(container -> finish(container, ContainerExitStatus.KILLED_BY_RESOURCEMANAGER));
  }

  private NodeStatus nodeStatus(List<ContainerStatus> containers) {
    NodeStatus status =
        NodeStatus.newInstance(
            id,
            responseId,
            containers,
            List.of(),
            NodeHealthStatus.newInstance(true, "", 0),
            ResourceUtilization.newInstance(0, 0, 0),
            ResourceUtilization.newInstance(0, 0, 0),
            List.of());
    status.setOpportunisticContainersStatus(OpportunisticContainersStatus.newInstance());
    extras.accept(status);
    return status;
  }

  private ResourceTrackerService tracker() {
    return cluster.rm().getResourceTrackerService();
  }

  private static ContainerStatus status(Container container, ContainerState state, int exit) {
    ContainerStatus status =
        ContainerStatus.newInstance(
            container.getId(), container.getExecutionType(), state, "", exit);
    status.setCapability(container.getResource());
    return status;
  }

  /** What a container's token tells a NodeManager; null if it has none. */
  public static @Nullable ContainerTokenIdentifier tokenOf(Container container) {
    return container.getContainerToken() == null
        ? null
        : ClusterException.attempt(
            "read a container token",
            () -> BuilderUtils.newContainerTokenIdentifier(container.getContainerToken()));
  }

  private static NMContainerStatus recovered(Container container) {
    ContainerTokenIdentifier token = tokenOf(container);
    NMContainerStatus status =
        NMContainerStatus.newInstance(
            container.getId(),
            container.getVersion(),
            ContainerState.RUNNING,
            container.getResource(),
            "",
            ContainerExitStatus.INVALID,
            container.getPriority(),
            token == null ? 0 : token.getCreationTime(),
            token == null ? "" : token.getNodeLabelExpression(),
            container.getExecutionType(),
            container.getAllocationRequestId());
    status.setAllocationTags(token == null ? Set.of() : token.getAllcationTags());
    return status;
  }

  private static ApplicationId appOf(ContainerId container) {
    return container.getApplicationAttemptId().getApplicationId();
  }
}
