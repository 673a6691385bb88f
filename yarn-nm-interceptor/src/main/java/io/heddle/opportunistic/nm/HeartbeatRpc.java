package io.heddle.opportunistic.nm;

import io.heddle.opportunistic.hadoop.Clock;
import io.heddle.opportunistic.hadoop.Reporter;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.UnRegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.UnRegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Edits a NodeManager's calls to the ResourceManager. All other calls go to the site's own RPC
 * class unchanged. The {@link UseMonitor} adds its reports, and corrects its victims' exit status.
 *
 * <p>This also keeps any ResourceManager from taking running opportunistic containers for lost.
 * Whenever a heartbeat counts fewer containers than were launched, as after a release or a kill,
 * Hadoop spares only those that the heartbeat calls guaranteed. Nothing else reads the type there,
 * so this calls them all that.
 */
@InterfaceAudience.Private
public final class HeartbeatRpc extends YarnRPC {
  private static final Logger LOG = LoggerFactory.getLogger(OpportunisticListener.class);

  private static final Reporter REPORTER = new Reporter(LOG, Clock.SYSTEM);
  private static volatile String siteClass = YarnConfiguration.DEFAULT_IPC_RPC_IMPL;

  private final YarnRPC site;

  /** Called by Hadoop, for each client and server. */
  public HeartbeatRpc() {
    Configuration named = new Configuration(false);
    named.set(YarnConfiguration.IPC_RPC_IMPL, siteClass);
    site = YarnRPC.create(named);
  }

  /** Changes a NodeManager's settings, in memory, before it connects. */
  static void install(Configuration conf) {
    String named = conf.get(YarnConfiguration.IPC_RPC_IMPL, YarnConfiguration.DEFAULT_IPC_RPC_IMPL);
    if (!named.equals(HeartbeatRpc.class.getName())) {
      siteClass = named;
      conf.set(YarnConfiguration.IPC_RPC_IMPL, HeartbeatRpc.class.getName());
    }
  }

  @Override
  @SuppressWarnings("rawtypes") // Hadoop's signature
  public Object getProxy(Class protocol, InetSocketAddress address, Configuration conf) {
    Object proxy = site.getProxy(protocol, address, conf);
    if (protocol != ResourceTracker.class) {
      return proxy;
    }
    LOG.info("Heddle's listener guards the heartbeats to {}", address);
    return new Tracker((ResourceTracker) proxy);
  }

  @Override
  public void stopProxy(Object proxy, Configuration conf) {
    site.stopProxy(proxy instanceof Tracker ? ((Tracker) proxy).rm : proxy, conf);
  }

  @Override
  @SuppressWarnings("rawtypes") // Hadoop's signature
  public Server getServer(
      Class protocol,
      Object instance,
      InetSocketAddress address,
      Configuration conf,
      SecretManager<? extends TokenIdentifier> secrets,
      int handlers,
      String portRangeKey) {
    return site.getServer(protocol, instance, address, conf, secrets, handlers, portRangeKey);
  }

  private static final class Tracker implements ResourceTracker, Closeable {
    final ResourceTracker rm;

    Tracker(ResourceTracker rm) {
      this.rm = rm;
    }

    @Override
    public NodeHeartbeatResponse nodeHeartbeat(NodeHeartbeatRequest request)
        throws YarnException, IOException {
      request.getNodeStatus().getContainersStatuses().stream()
          .filter(status -> status.getState() == ContainerState.RUNNING)
          .forEach(status -> status.setExecutionType(ExecutionType.GUARANTEED));
      UseMonitor monitor = UseMonitor.of(request.getNodeStatus().getNodeId());
      Runnable accepted = () -> {};
      try {
        accepted = monitor == null ? accepted : monitor.beforeHeartbeat(request.getNodeStatus());
      } catch (IOException | RuntimeException | LinkageError e) {
        REPORTER.fault("Heddle's listener failed to report use", e);
      }
      NodeHeartbeatResponse response = rm.nodeHeartbeat(request);
      if (response.getNodeAction() == NodeAction.NORMAL) {
        accepted.run();
      }
      return response;
    }

    @Override
    public RegisterNodeManagerResponse registerNodeManager(RegisterNodeManagerRequest request)
        throws YarnException, IOException {
      UseMonitor monitor = UseMonitor.of(request.getNodeId());
      try {
        if (monitor != null) {
          monitor.beforeRegistration(request.getNMContainerStatuses());
        }
      } catch (RuntimeException | LinkageError e) {
        REPORTER.fault("Heddle's listener failed to name its victims", e);
      }
      return rm.registerNodeManager(request);
    }

    @Override
    public UnRegisterNodeManagerResponse unRegisterNodeManager(UnRegisterNodeManagerRequest request)
        throws YarnException, IOException {
      return rm.unRegisterNodeManager(request);
    }

    @Override
    public void close() {
      RPC.stopProxy(rm);
    }
  }
}
