package io.heddle.examples;

import io.heddle.am.Allocator;
import io.heddle.am.NodeSource;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ContainerSubState;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * Hadoop's three clients and an allocator, as each example master needs them.
 *
 * <p>With Kerberos, submit the application with a ResourceManager delegation token, for the node
 * reports. With {@code setKeepContainersAcrossApplicationAttempts(true)}, containers carry on for a
 * later attempt.
 */
final class MasterClients implements AutoCloseable {
  private static final long HEARTBEAT_MILLIS = 250;

  private static final int START_CHECKS = 120;

  final Allocator allocator;

  private final AMRMClient<ContainerRequest> resourceManager = AMRMClient.createAMRMClient();
  private final YarnClient yarn = YarnClient.createYarnClient();
  private final NMClient nodeManagers = NMClient.createNMClient();

  /** Starts the clients and registers. */
  MasterClients() throws IOException, YarnException {
    YarnConfiguration conf = new YarnConfiguration();
    // Launches take turns, so a dead host must not hold one for minutes.
    conf.setLong(YarnConfiguration.CLIENT_NM_CONNECT_MAX_WAIT_MS, 10_000);
    conf.setLong(YarnConfiguration.CLIENT_NM_CONNECT_RETRY_INTERVAL_MS, 1000);
    nodeManagers.cleanupRunningContainersOnStop(false);
    for (Service client : Arrays.asList(resourceManager, yarn, nodeManagers)) {
      client.init(conf);
      client.start();
    }
    RegisterApplicationMasterResponse registration =
        resourceManager.registerApplicationMaster(NetUtils.getLocalHostname(), -1, "");
    allocator = Allocator.builder(resourceManager, registration, NodeSource.of(yarn)).build();
  }

  void heartbeatUntil(BooleanSupplier done)
      throws IOException, YarnException, InterruptedException {
    while (!done.getAsBoolean()) {
      try {
        allocator.onHeartbeat(resourceManager.allocate(0));
      } catch (YarnException e) {
        if (!allocator.onHeartbeatFailed(e)) {
          throw e;
        }
      }
      Thread.sleep(HEARTBEAT_MILLIS);
    }
  }

  /** Runs a shell command in a container. */
  void launch(Container container, String command, Map<String, String> environment)
      throws IOException, YarnException {
    String logs = ApplicationConstants.LOG_DIR_EXPANSION_VAR;
    // YARN's launch script puts the command between double quotes, and escapes nothing.
    String escaped = command.replaceAll("[\\\\\"$`]", "\\\\$0");
    // The redirection is a command of its own, so that it covers all parts of the container's.
    List<String> script =
        Collections.singletonList("exec 1>" + logs + "/stdout 2>" + logs + "/stderr; " + escaped);
    nodeManagers.startContainer(
        container, ContainerLaunchContext.newInstance(null, environment, script, null, null, null));
  }

  /** Waits a while for a launched container's process. A real service would probe its port. */
  void awaitRunning(Container container) throws IOException, YarnException, InterruptedException {
    for (int i = 0; i < START_CHECKS; i++) {
      ContainerStatus status =
          nodeManagers.getContainerStatus(container.getId(), container.getNodeId());
      if (status.getContainerSubState() != ContainerSubState.SCHEDULED) {
        return;
      }
      Thread.sleep(HEARTBEAT_MILLIS);
    }
  }

  void unregister(FinalApplicationStatus status, String diagnostics)
      throws IOException, YarnException {
    allocator.close();
    resourceManager.unregisterApplicationMaster(status, diagnostics, null);
  }

  @Override
  public void close() {
    allocator.close();
    nodeManagers.stop();
    yarn.stop();
    resourceManager.stop();
  }
}
