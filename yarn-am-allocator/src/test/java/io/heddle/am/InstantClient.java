package io.heddle.am;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.impl.AMRMClientImpl;
import org.apache.hadoop.yarn.util.Records;

/** Hadoop's client, for a framework's own type of request, with an RM that grants all at once. */
class InstantClient extends AMRMClientImpl<InstantClient.TaskRequest> {
  static final Resource SIZE = Resource.newInstance(1024, 1);
  private static final ApplicationAttemptId ATTEMPT =
      ApplicationAttemptId.newInstance(ApplicationId.newInstance(1, 1), 1);

  final Set<ContainerId> granted = ConcurrentHashMap.newKeySet();
  final List<ContainerId> released = new CopyOnWriteArrayList<>();

  static final class TaskRequest extends ContainerRequest {
    TaskRequest() {
      super(SIZE, null, null, Priority.newInstance(1));
    }
  }

  InstantClient() {
    init(new Configuration(false));
  }

  static List<NodeReport> nodes() {
    NodeReport report = Records.newRecord(NodeReport.class);
    report.setNodeId(NodeId.newInstance("127.0.0.1", 1));
    report.setNodeState(NodeState.RUNNING);
    report.setCapability(Resource.newInstance(1 << 20, 1000));
    return List.of(report);
  }

  Allocator allocator(NodeSource nodes, Container... inherited) {
    RegisterApplicationMasterResponse registration =
        Records.newRecord(RegisterApplicationMasterResponse.class);
    registration.setContainersFromPreviousAttempts(List.of(inherited));
    return Allocator.builder(this, registration, nodes)
        .heartbeatInterval(Duration.ofMillis(10))
        .build();
  }

  /** Returns a grant for each container that was asked for since the last call. */
  synchronized List<Container> heartbeat() {
    List<Container> grants = new ArrayList<>();
    for (ResourceRequest request : ask) {
      for (int i = 0;
          request.getResourceName().equals("*") && i < request.getNumContainers();
          i++) {
        grants.add(grant(request.getAllocationRequestId()));
      }
    }
    ask.clear();
    return grants;
  }

  synchronized Container grant(long requestId) {
    ContainerId id = ContainerId.newContainerId(ATTEMPT, granted.size() + 1);
    Container container =
        Container.newInstance(id, nodes().get(0).getNodeId(), "", SIZE, null, null);
    container.setAllocationRequestId(requestId);
    granted.add(id);
    return container;
  }

  @Override
  public void releaseAssignedContainer(ContainerId id) {
    released.add(id);
  }
}
