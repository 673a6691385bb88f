package io.heddle.tools.cluster;

import java.util.List;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/**
 * An AM's side of the protocol. What a call throws arrives as a {@link ClusterException}'s cause.
 */
public final class Master {
  private ApplicationMasterProtocol service;
  private int responseId;

  public Master(ApplicationMasterProtocol service) {
    this.service = service;
  }

  /** An opportunistic ask for containers of one vcore, anywhere. */
  public static ResourceRequest ask(int priority, long memoryMb, int count) {
    return ResourceRequest.newBuilder()
        .priority(Priority.newInstance(priority))
        .capability(Resource.newInstance(memoryMb, 1))
        .numContainers(count)
        .executionTypeRequest(ExecutionTypeRequest.newInstance(ExecutionType.OPPORTUNISTIC, true))
        .build();
  }

  /** A request with these asks. */
  public static AllocateRequest request(ResourceRequest... asks) {
    return AllocateRequest.newInstance(0, 0, List.of(asks), List.of(), null);
  }

  /** Sends later calls elsewhere, as after a NodeManager's restart. */
  public void reconnect(ApplicationMasterProtocol replacement) {
    service = replacement;
  }

  public RegisterApplicationMasterResponse register() {
    responseId = 0;
    return ClusterException.attempt(
        "register",
        () ->
            service.registerApplicationMaster(
                RegisterApplicationMasterRequest.newInstance("localhost", 0, "")));
  }

  /** One call with these asks, or none. */
  public List<Container> allocate(ResourceRequest... asks) {
    return send(request(asks)).getAllocatedContainers();
  }

  public AllocateResponse release(List<Container> containers, ResourceRequest... asks) {
    AllocateRequest request = request(asks);
    request.setReleaseList(containers.stream().map(Container::getId).toList());
    return send(request);
  }

  /** One call under the next response id. */
  public AllocateResponse send(AllocateRequest request) {
    AllocateResponse response = sendAndForget(request);
    responseId = response.getResponseId();
    return response;
  }

  /** One call whose answer counts as lost, so that the next call repeats its response id. */
  public AllocateResponse sendAndForget(AllocateRequest request) {
    request.setResponseId(responseId);
    return ClusterException.attempt("allocate", () -> service.allocate(request));
  }
}
