package io.heddle.tools.cluster.sim;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.ClusterException;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.server.resourcemanager.ApplicationMasterService;
import org.apache.hadoop.yarn.server.resourcemanager.ClientRMService;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.util.Records;
import org.jspecify.annotations.Nullable;

/**
 * An application and its AM, which calls the RM's ApplicationMasterService on the caller's thread.
 * What the RM throws arrives as the cause of a {@link ClusterException}. For one thread at a time.
 */
public final class SimApp {
  private static final Set<RMAppState> SUBMITTING =
      EnumSet.of(
          RMAppState.NEW, RMAppState.NEW_SAVING, RMAppState.SUBMITTED, RMAppState.FINAL_SAVING);
  private static final Set<RMAppAttemptState> STARTED =
      EnumSet.of(RMAppAttemptState.LAUNCHED, RMAppAttemptState.RUNNING);

  private final SimCluster cluster;
  private final ApplicationId id;
  private @Nullable UserGroupInformation master;
  private int responseId;

  private SimApp(SimCluster cluster, ApplicationId id) {
    this.cluster = cluster;
    this.id = id;
  }

  static SimApp submit(
      SimCluster cluster, String user, Consumer<ApplicationSubmissionContext> customise) {
    UserGroupInformation owner = UserGroupInformation.createRemoteUser(user);
    ClientRMService clients = cluster.rm().getClientRMService();
    ApplicationId id =
        call(owner, () -> clients.getNewApplication(GetNewApplicationRequest.newInstance()))
            .getApplicationId();
    ApplicationSubmissionContext submission = Records.newRecord(ApplicationSubmissionContext.class);
    submission.setApplicationId(id);
    submission.setQueue("default");
    submission.setUnmanagedAM(true);
    submission.setResource(Resource.newInstance(1024, 1));
    submission.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
    customise.accept(submission);
    call(owner, () -> clients.submitApplication(SubmitApplicationRequest.newInstance(submission)));
    SimApp app = new SimApp(cluster, submission.getApplicationId());
    cluster.drain();
    Await.until(app.id + " to be accepted", () -> !SUBMITTING.contains(app.rmApp().getState()));
    cluster.drain();
    if (app.rmApp().getState() != RMAppState.ACCEPTED) {
      throw new ClusterException("The RM rejected " + app.id + ": " + app.rmApp().getDiagnostics());
    }
    return app;
  }

  /** A guaranteed ask for {@code count} containers anywhere. */
  public static ResourceRequest ask(int priority, Resource size, int count) {
    return ResourceRequest.newInstance(
        Priority.newInstance(priority), ResourceRequest.ANY, size, count);
  }

  public SimCluster cluster() {
    return cluster;
  }

  public ApplicationId id() {
    return id;
  }

  public ApplicationAttemptId attemptId() {
    return attempt().getAppAttemptId();
  }

  public RMApp rmApp() {
    RMApp app = cluster.context().getRMApps().get(id);
    if (app == null) {
      throw new ClusterException("The RM does not know " + id);
    }
    return app;
  }

  /**
   * Waits for the current attempt to start, sending heartbeats if its AM needs a container.
   *
   * @return its identity: in its {@code doAs}, a real {@code AMRMClient} reaches the RM over RPC
   */
  public UserGroupInformation awaitMaster() {
    boolean managed = !rmApp().getApplicationSubmissionContext().getUnmanagedAM();
    RMAppAttempt current;
    // Another thread may end the attempt meanwhile, and the next has no token yet.
    do {
      Await.until(
          "the AM of " + id,
          () -> {
            if (managed && !started()) {
              cluster.heartbeatAll();
            }
            return started();
          });
      cluster.drain();
      current = attempt();
    } while (current.getAMRMToken() == null);
    Token<AMRMTokenIdentifier> token = new Token<>(current.getAMRMToken());
    UserGroupInformation identity =
        UserGroupInformation.createRemoteUser(current.getAppAttemptId().toString());
    identity.addToken(token);
    identity.addTokenIdentifier(ClusterException.attempt("read a token", token::decodeIdentifier));
    return identity;
  }

  /** Registers the current attempt's AM: at first, after an RM restart, or as a new attempt. */
  public RegisterApplicationMasterResponse register() {
    return register(RegisterApplicationMasterRequest.newInstance("localhost", 0, ""));
  }

  public RegisterApplicationMasterResponse register(RegisterApplicationMasterRequest request) {
    master = awaitMaster();
    responseId = 0;
    RegisterApplicationMasterResponse response =
        asMaster(() -> service().registerApplicationMaster(request));
    cluster.drain();
    return response;
  }

  /** One call with these asks, or none. Returns its grants, which are launched. */
  public List<Container> allocate(ResourceRequest... asks) {
    return allocate(List.of(asks));
  }

  public List<Container> allocate(List<ResourceRequest> asks) {
    return allocate(asks, List.of()).getAllocatedContainers();
  }

  /** Makes these asks, and lets nodes and the AM report until {@code count} grants have come. */
  public List<Container> await(int count, ResourceRequest... asks) {
    List<Container> granted = new ArrayList<>(asks.length == 0 ? List.of() : allocate(asks));
    if (granted.size() < count) {
      cluster.heartbeatUntil(
          count + " containers",
          () -> {
            granted.addAll(allocate());
            return granted.size() >= count;
          });
    }
    return granted;
  }

  /** One call that edits the blacklist. Its grants are not launched. */
  public AllocateResponse blacklist(List<String> add, List<String> remove) {
    return send(
        AllocateRequest.newInstance(
            0, 0, List.of(), List.of(), ResourceBlacklistRequest.newInstance(add, remove)));
  }

  /** One call, whose grants are launched. */
  public AllocateResponse allocate(List<ResourceRequest> asks, List<ContainerId> releases) {
    AllocateResponse response = send(AllocateRequest.newInstance(0, 0, asks, releases, null));
    response.getAllocatedContainers().forEach(cluster::launch);
    return response;
  }

  /** One call under the next response id. It neither launches the grants nor drains. */
  public AllocateResponse send(AllocateRequest request) {
    request.setResponseId(responseId);
    AllocateResponse response = asMaster(() -> service().allocate(request));
    responseId = response.getResponseId();
    return response;
  }

  /** Unregisters, ends the AM's container if it has one, and waits until the RM has cleaned up. */
  public void finish() {
    FinishApplicationMasterRequest request =
        FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", "");
    Await.until(
        id + " to unregister",
        () -> {
          cluster.drain();
          return asMaster(() -> service().finishApplicationMaster(request)).getIsUnregistered();
        });
    Container own = attempt().getMasterContainer();
    if (own != null) {
      SimNode node = cluster.node(own.getNodeId());
      node.finish(own.getId(), 0);
      node.heartbeat();
    }
    Await.until(
        id + " to finish",
        () -> {
          cluster.drain();
          return rmApp().getState() == RMAppState.FINISHED;
        });
    cluster.drain();
  }

  /** Runs {@code action} as the registered AM. */
  public <T> T asMaster(PrivilegedExceptionAction<T> action) {
    if (master == null) {
      throw new IllegalStateException("The AM of " + id + " has not registered");
    }
    return call(master, action);
  }

  private boolean started() {
    RMAppAttempt attempt = attempt();
    return attempt != null && STARTED.contains(attempt.getAppAttemptState());
  }

  private RMAppAttempt attempt() {
    return rmApp().getCurrentAppAttempt();
  }

  private ApplicationMasterService service() {
    return cluster.rm().getApplicationMasterService();
  }

  private static <T> T call(UserGroupInformation caller, PrivilegedExceptionAction<T> action) {
    try {
      return caller.doAs(action);
    } catch (UndeclaredThrowableException e) {
      throw refusal(e.getUndeclaredThrowable());
    } catch (IOException e) {
      throw refusal(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw refusal(e);
    }
  }

  private static ClusterException refusal(Throwable cause) {
    return new ClusterException("The RM refused the call: " + cause.getMessage(), cause);
  }
}
