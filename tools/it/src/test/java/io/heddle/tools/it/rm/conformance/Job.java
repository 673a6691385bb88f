package io.heddle.tools.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraint;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** An ApplicationMaster that launches what it is granted and remembers what the RM told it. */
final class Job {
  private final SimCluster cluster;
  private final SimApp app;
  private final Map<Long, Ask> asks = new LinkedHashMap<>();
  private final Map<ContainerId, Container> live = new LinkedHashMap<>();
  private final Set<ContainerId> everGranted = new HashSet<>();
  private final Map<Long, Integer> grantsByAsk = new HashMap<>();
  private final List<Integer> exitStatuses = new ArrayList<>();
  private final Set<ContainerId> warnings = new HashSet<>();
  private final Set<NodeId> blacklist = new HashSet<>();
  private Resource headroomAtLastGrant = Resources.none();
  private long lastAskId;

  Job(SimCluster cluster, SimApp app) {
    this.cluster = cluster;
    this.app = app;
  }

  SimApp app() {
    return app;
  }

  ApplicationId id() {
    return app.id();
  }

  Job ask(int count, int gb) {
    return ask(Ask.of(count, gb));
  }

  Job ask(Ask ask) {
    return releaseAndAsk(List.of(), ask);
  }

  /** Does both in one call. */
  Job releaseAndAsk(List<Container> released, Ask ask) {
    asks.put(++lastAskId, ask);
    released.forEach(container -> live.remove(container.getId()));
    return send(
        AllocateRequest.newBuilder()
            .askList(ask.requests(lastAskId))
            .releaseList(released.stream().map(Container::getId).toList()));
  }

  /** Asks for tagged containers under a placement constraint. */
  Job schedule(int count, int gb, String tag, PlacementConstraint.AbstractConstraint constraint) {
    SchedulingRequest request =
        SchedulingRequest.newBuilder()
            .allocationRequestId(++lastAskId)
            .priority(Priority.newInstance(1))
            .executionType(ExecutionTypeRequest.newInstance(ExecutionType.GUARANTEED))
            .allocationTags(Set.of(tag))
            .placementConstraintExpression(constraint.build())
            .resourceSizing(ResourceSizing.newInstance(count, Resource.newInstance(gb * 1024, 1)))
            .build();
    return send(AllocateRequest.newBuilder().schedulingRequests(List.of(request)));
  }

  void cancelAsks() {
    List<ResourceRequest> zeros = new ArrayList<>();
    asks.forEach((id, ask) -> zeros.addAll(ask.cancelled().requests(id)));
    send(AllocateRequest.newBuilder().askList(zeros));
  }

  Job blacklist(List<NodeId> nodes) {
    return editBlacklist(nodes, List.of());
  }

  Job clearBlacklist(List<NodeId> nodes) {
    return editBlacklist(List.of(), nodes);
  }

  void resize(Container container, int gb) {
    Resource size = Resource.newInstance(gb * 1024, 1);
    ContainerUpdateType direction =
        size.getMemorySize() > container.getResource().getMemorySize()
            ? ContainerUpdateType.INCREASE_RESOURCE
            : ContainerUpdateType.DECREASE_RESOURCE;
    update(container, direction, size, null);
  }

  void change(Container container, ExecutionType type) {
    ContainerUpdateType direction =
        type == ExecutionType.GUARANTEED
            ? ContainerUpdateType.PROMOTE_EXECUTION_TYPE
            : ContainerUpdateType.DEMOTE_EXECUTION_TYPE;
    update(container, direction, null, type);
  }

  /** An empty call. */
  void poll() {
    send(AllocateRequest.newBuilder());
  }

  List<Container> live() {
    return List.copyOf(live.values());
  }

  /** The node of each live container. */
  List<NodeId> nodes() {
    return live.values().stream().map(Container::getNodeId).toList();
  }

  long gb() {
    return live.values().stream().mapToLong(c -> c.getResource().getMemorySize()).sum() / 1024;
  }

  /** How many containers were ever granted. */
  int granted() {
    return everGranted.size();
  }

  /** Every ask made, by its allocation request id, which counts from 1. */
  Map<Long, Ask> asks() {
    return Collections.unmodifiableMap(asks);
  }

  /** How many containers an ask has yet to get. */
  int missing(long askId) {
    return asks.get(askId).count() - grantsByAsk.getOrDefault(askId, 0);
  }

  List<Integer> exitStatuses() {
    return List.copyOf(exitStatuses);
  }

  /** The containers that a preemption message has named. */
  Set<ContainerId> warnings() {
    return Set.copyOf(warnings);
  }

  Resource headroomAtLastGrant() {
    return headroomAtLastGrant;
  }

  boolean blacklisted(NodeId node) {
    return blacklist.contains(node);
  }

  private Job editBlacklist(List<NodeId> added, List<NodeId> removed) {
    blacklist.addAll(added);
    removed.forEach(blacklist::remove);
    return send(
        AllocateRequest.newBuilder()
            .resourceBlacklistRequest(
                ResourceBlacklistRequest.newInstance(
                    added.stream().map(NodeId::getHost).toList(),
                    removed.stream().map(NodeId::getHost).toList())));
  }

  private void update(
      Container container,
      ContainerUpdateType direction,
      @Nullable Resource size,
      @Nullable ExecutionType type) {
    UpdateContainerRequest request =
        UpdateContainerRequest.newInstance(
            container.getVersion(), container.getId(), direction, size, type);
    send(AllocateRequest.newBuilder().updateRequests(List.of(request)));
  }

  private Job send(AllocateRequest.AllocateRequestBuilder request) {
    AllocateResponse reply = app.send(request.build());
    assertThat(reply.getUpdateErrors()).isEmpty();
    for (Container container : reply.getAllocatedContainers()) {
      assertThat(everGranted.add(container.getId())).as("first grant of %s", container).isTrue();
      assertThat(container.getContainerToken()).as("token of %s", container).isNotNull();
      grantsByAsk.merge(container.getAllocationRequestId(), 1, Integer::sum);
      headroomAtLastGrant = reply.getAvailableResources();
      run(container);
    }
    reply.getUpdatedContainers().forEach(updated -> run(updated.getContainer()));
    for (ContainerStatus status : reply.getCompletedContainersStatuses()) {
      live.remove(status.getContainerId());
      exitStatuses.add(status.getExitStatus());
    }
    PreemptionMessage preemption = reply.getPreemptionMessage();
    if (preemption != null && preemption.getContract() != null) {
      preemption.getContract().getContainers().forEach(named -> warnings.add(named.getId()));
    }
    return this;
  }

  /** Copies the record, which would otherwise change whenever the RM's does. */
  private void run(Container granted) {
    Container copy =
        Container.newInstance(
            granted.getId(),
            granted.getNodeId(),
            granted.getNodeHttpAddress(),
            Resources.clone(granted.getResource()),
            granted.getPriority(),
            granted.getContainerToken(),
            granted.getExecutionType());
    copy.setVersion(granted.getVersion());
    copy.setAllocationRequestId(granted.getAllocationRequestId());
    live.put(copy.getId(), copy);
    cluster.launch(copy);
  }
}
