package io.heddle.tools.cluster.sim;

import io.heddle.tools.cluster.ClusterException;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.client.api.async.AMRMClientAsync;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.jspecify.annotations.Nullable;

/** An application's master on the simulated cluster, with Hadoop's real clients over RPC. */
public final class SimMaster implements AutoCloseable {
  private final SimCluster cluster;
  private final SimApp app;
  private final UserGroupInformation identity;
  private final YarnConfiguration conf;
  private final MeteredClient client = new MeteredClient();
  private final YarnClient yarn = YarnClient.createYarnClient();
  private @Nullable AMRMClientAsync<ContainerRequest> async;
  private volatile @Nullable Throwable callbackFailure;

  /** Connects as the application's current attempt, which is not yet registered. */
  public SimMaster(SimCluster cluster, SimApp app) {
    this.cluster = cluster;
    this.app = app;
    this.identity = app.awaitMaster();
    this.conf = cluster.conf();
    conf.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, 100);
    start(yarn);
  }

  private void start(Service service) {
    as(
        () -> {
          service.init(conf);
          service.start();
          return service;
        });
  }

  public SimApp app() {
    return app;
  }

  public MeteredClient client() {
    return client;
  }

  public YarnClient yarn() {
    return yarn;
  }

  /** Runs an action with the master's credentials. */
  public <T> T as(PrivilegedExceptionAction<T> action) {
    return ClusterException.attempt("act as the master", () -> identity.doAs(action));
  }

  public RegisterApplicationMasterResponse register() {
    start(client);
    return register(() -> client.registerApplicationMaster("localhost", 0, ""));
  }

  private RegisterApplicationMasterResponse register(
      PrivilegedExceptionAction<RegisterApplicationMasterResponse> call) {
    RegisterApplicationMasterResponse registration = as(call);
    cluster.drain();
    return registration;
  }

  /**
   * Registers through an asynchronous client, which heartbeats by itself from then on.
   *
   * @param setUp returns where grants and completions go
   */
  public void registerAsync(int intervalMillis, Function<Async, Callbacks> setUp) {
    Handler handler = new Handler();
    AMRMClientAsync<ContainerRequest> started =
        AMRMClientAsync.createAMRMClientAsync(client, intervalMillis, handler);
    async = started;
    start(started);
    RegisterApplicationMasterResponse registration =
        register(() -> started.registerApplicationMaster("localhost", 0, ""));
    handler.callbacks = setUp.apply(new Async(started, registration));
  }

  /** One heartbeat of the synchronous client. */
  public AllocateResponse heartbeat() {
    AllocateResponse response = ClusterException.attempt("heartbeat", () -> client.allocate(0));
    cluster.drain();
    return response;
  }

  /** The scheduler's record of this attempt. */
  public SchedulerApplicationAttempt inScheduler() {
    return ((AbstractYarnScheduler<?, ?>) cluster.rm().getResourceScheduler())
        .getApplicationAttempt(app.attemptId());
  }

  /** The containers that the scheduler still means to grant. */
  public int pending() {
    SchedulerApplicationAttempt attempt = inScheduler();
    return attempt.getSchedulerKeys().stream().mapToInt(attempt::getOutstandingAsksCount).sum();
  }

  /** Stops the clients and leaves the application as it is, as a crash would. */
  public void disconnect() {
    if (async != null) {
      async.stop();
    }
    client.stop();
    yarn.stop();
  }

  /** Stops the clients and kills the application. */
  @Override
  public void close() {
    Throwable failure = callbackFailure;
    disconnect();
    kill(cluster, app);
    if (failure != null) {
      throw new ClusterException("The asynchronous client failed: " + failure, failure);
    }
  }

  /** Kills any application, and waits until the scheduler has its containers back. */
  public static void kill(SimCluster cluster, SimApp app) {
    cluster.admin().kill(List.of(app.rmApp()));
    // A node hears of the kill in one heartbeat, and frees the room by confirming it in the next.
    cluster.heartbeatAll();
    cluster.heartbeatAll();
  }

  /** A registered asynchronous client. */
  public record Async(
      AMRMClientAsync<ContainerRequest> client, RegisterApplicationMasterResponse registration) {}

  /** Where an asynchronous client's grants and completions go. */
  public record Callbacks(
      Consumer<List<Container>> allocated, Consumer<List<ContainerStatus>> completed) {}

  private final class Handler extends AMRMClientAsync.AbstractCallbackHandler {
    volatile Callbacks callbacks = new Callbacks(containers -> {}, statuses -> {});

    @Override
    public void onContainersAllocated(List<Container> containers) {
      callbacks.allocated().accept(containers);
    }

    @Override
    public void onContainersCompleted(List<ContainerStatus> statuses) {
      callbacks.completed().accept(statuses);
    }

    @Override
    public void onContainersUpdated(List<UpdatedContainer> containers) {}

    @Override
    public void onShutdownRequest() {}

    @Override
    public void onNodesUpdated(List<NodeReport> updatedNodes) {}

    @Override
    public float getProgress() {
      return 0;
    }

    @Override
    public void onError(Throwable e) {
      callbackFailure = e;
    }
  }
}
