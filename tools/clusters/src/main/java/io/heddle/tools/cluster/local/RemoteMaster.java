package io.heddle.tools.cluster.local;

import io.heddle.opportunistic.nm.MasterRouting;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.Master;
import java.io.IOException;
import java.nio.file.Files;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.NMTokenCache;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * An AM of the local cluster, driven from this JVM. Its container only hands over its token and
 * sleeps; calls go to the proxy that the container was told of, or else to the RM.
 */
public final class RemoteMaster implements AutoCloseable {
  private static final String TOKENS = "tokens";
  private static final String PROXY = "proxy";

  private final LocalCluster cluster;
  private final LocalApp app;
  private final ContainerId container;
  private final ApplicationMasterProtocol service;
  private final Master master;
  private final String proxy;
  private final NMTokenCache nmTokens = new NMTokenCache();
  private final NMClient nodes = NMClient.createNMClient();

  /** Submits an application with an AM of 512 MB, and registers it. */
  public static RemoteMaster start(
      LocalCluster cluster, Consumer<ApplicationSubmissionContext> customise) {
    String handOver =
        "printenv "
            + MasterRouting.ADDRESS_VARIABLE
            + " ><LOG_DIR>/"
            + PROXY
            + "; cp $HADOOP_TOKEN_FILE_LOCATION <LOG_DIR>/new && mv <LOG_DIR>/new <LOG_DIR>/"
            + TOKENS
            + " && exec sleep 1800";
    LocalApp app =
        LocalApp.submit(
            cluster,
            RemoteMaster.class,
            List.of(),
            customise.andThen(
                submission -> submission.getAMContainerSpec().setCommands(List.of(handOver))));
    return ofAttempt(app, 1);
  }

  /** Waits for an attempt's container to start, and registers it. */
  public static RemoteMaster ofAttempt(LocalApp app, int attempt) {
    Supplier<Optional<ContainerId>> ready =
        () ->
            app.ranOn().keySet().stream()
                .filter(id -> id.getApplicationAttemptId().getAttemptId() == attempt)
                .filter(id -> Files.exists(app.logs(id).resolve(TOKENS)))
                .findFirst();
    app.cluster().await("the AM of " + app.id(), () -> ready.get().isPresent());
    return ClusterException.attempt(
        "connect as an AM", () -> new RemoteMaster(app, ready.get().orElseThrow()));
  }

  private RemoteMaster(LocalApp app, ContainerId container)
      throws IOException, InterruptedException {
    this.cluster = app.cluster();
    this.app = app;
    this.container = container;
    YarnConfiguration conf = cluster.conf();
    proxy = Files.readString(app.logs(container).resolve(PROXY)).strip();
    if (!proxy.isEmpty()) {
      conf.set(YarnConfiguration.RM_SCHEDULER_ADDRESS, proxy);
    }
    UserGroupInformation identity =
        UserGroupInformation.createRemoteUser(container.getApplicationAttemptId().toString());
    Credentials credentials =
        Credentials.readTokenStorageFile(app.logs(container).resolve(TOKENS).toFile(), conf);
    for (Token<? extends TokenIdentifier> token : credentials.getAllTokens()) {
      token.setService(ClientRMProxy.getAMRMTokenService(conf));
      identity.addToken(token);
    }
    PrivilegedExceptionAction<ApplicationMasterProtocol> connect =
        () -> ClientRMProxy.createRMProxy(conf, ApplicationMasterProtocol.class);
    service = identity.doAs(connect);
    master = new Master(service);
    // Connections stay open, or each launch would pay for one.
    conf.setInt(YarnConfiguration.NM_CLIENT_MAX_NM_PROXIES, Loopback.MAX_HOSTS);
    nodes.setNMTokenCache(nmTokens);
    nodes.init(conf);
    nodes.start();
    nodes.cleanupRunningContainersOnStop(false);
    register();
  }

  /** Whether its calls go through a NodeManager's proxy. */
  public boolean isProxied() {
    return !proxy.isEmpty();
  }

  public LocalApp app() {
    return app;
  }

  /** The AM's own container. */
  public ContainerId container() {
    return container;
  }

  /** The NodeManager that runs the AM's container. */
  public Daemon node() {
    return Objects.requireNonNull(app.ranOn().get(container));
  }

  public RegisterApplicationMasterResponse register() {
    RegisterApplicationMasterResponse response = master.register();
    keep(response.getNMTokensFromPreviousAttempts());
    return response;
  }

  public AllocateResponse send(AllocateRequest request) {
    AllocateResponse response = master.send(request);
    keep(response.getNMTokens());
    return response;
  }

  public List<Container> allocate(ResourceRequest... asks) {
    return send(Master.request(asks)).getAllocatedContainers();
  }

  /** Starts a shell command in a container. */
  public void launch(Container granted, String command) {
    launch(granted, command, Map.of());
  }

  /** The same, with files in its working folder. */
  public void launch(Container granted, String command, Map<String, LocalResource> files) {
    ContainerLaunchContext launch =
        ContainerLaunchContext.newInstance(
            files, Map.of(), List.of(command), Map.of(), null, Map.of());
    ClusterException.attempt(
        "launch " + granted.getId(), () -> nodes.startContainer(granted, launch));
  }

  /** Kills the application and waits until its NodeManagers have let go of its containers. */
  @Override
  public void close() {
    nodes.stop();
    RPC.stopProxy(service);
    ClusterException.attempt(
        "kill " + app.id(),
        () -> {
          cluster.yarn().killApplication(app.id());
          return app;
        });
    cluster.await(
        "the containers of " + app.id() + " to end",
        () ->
            cluster.nodes().stream()
                .flatMap(node -> node.get("ws/v1/node/containers").findValuesAsText("id").stream())
                .map(id -> ContainerId.fromString(id).getApplicationAttemptId().getApplicationId())
                .noneMatch(app.id()::equals));
  }

  private void keep(List<NMToken> tokens) {
    tokens.forEach(token -> nmTokens.setToken(token.getNodeId().toString(), token.getToken()));
  }
}
