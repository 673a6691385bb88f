package io.heddle.workbench.example;

import io.heddle.am.AllocationException;
import io.heddle.am.Allocator;
import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupListener;
import io.heddle.am.GroupSpec;
import io.heddle.am.NodeSource;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a shell command once on each of a number of hosts: {@code ExampleMaster WORKERS COMMAND...}.
 *
 * <p>A lost worker is replaced. If the application is submitted with {@code
 * setKeepContainersAcrossApplicationAttempts(true)}, a later attempt adopts the running workers.
 * With Kerberos, submit it with a ResourceManager delegation token, for the node reports.
 */
public final class ExampleMaster implements GroupListener {
  private static final Logger LOG = LoggerFactory.getLogger(ExampleMaster.class);
  private static final long HEARTBEAT_MILLIS = 250;

  private final NMClient nodeManagers;
  private final String command;
  private final CompletableFuture<AllocationException> failure = new CompletableFuture<>();

  private ExampleMaster(NMClient nodeManagers, String command) {
    this.nodeManagers = nodeManagers;
    // YARN's launch script puts the command between double quotes, and escapes nothing.
    this.command = command.replaceAll("[\\\\\"$`]", "\\\\$0");
  }

  public static void main(String[] args) throws Exception {
    if (args.length < 2 || !args[0].matches("[0-9]{1,5}")) {
      throw new IllegalArgumentException("usage: ExampleMaster WORKERS COMMAND...");
    }
    GroupSpec workers =
        GroupSpec.builder("workers", Integer.parseInt(args[0]), Resource.newInstance(128, 1))
            .maxPerHost(1)
            .build();
    String command = String.join(" ", Arrays.asList(args).subList(1, args.length));

    YarnConfiguration conf = new YarnConfiguration();
    // Launches take turns on the listener's thread, so a dead host must not hold one for minutes.
    conf.setLong(YarnConfiguration.CLIENT_NM_CONNECT_MAX_WAIT_MS, 10_000);
    conf.setLong(YarnConfiguration.CLIENT_NM_CONNECT_RETRY_INTERVAL_MS, 1000);
    try (AMRMClient<ContainerRequest> resourceManager = AMRMClient.createAMRMClient();
        YarnClient yarn = YarnClient.createYarnClient();
        NMClient nodeManagers = NMClient.createNMClient()) {
      resourceManager.init(conf);
      resourceManager.start();
      yarn.init(conf);
      yarn.start();
      // If this attempt dies, the workers carry on for the next.
      nodeManagers.cleanupRunningContainersOnStop(false);
      nodeManagers.init(conf);
      nodeManagers.start();
      new ExampleMaster(nodeManagers, command).run(resourceManager, yarn, workers);
    }
  }

  private void run(AMRMClient<ContainerRequest> resourceManager, YarnClient yarn, GroupSpec spec)
      throws IOException, YarnException, InterruptedException {
    RegisterApplicationMasterResponse registration =
        resourceManager.registerApplicationMaster(NetUtils.getLocalHostname(), -1, "");
    try (Allocator allocator =
        Allocator.builder(resourceManager, registration, NodeSource.of(yarn)).build()) {
      ContainerGroup workers = allocator.request(spec, this);
      // Each worker that exits with 0 lowers the number wanted.
      while (workers.status().wanted() > 0 && !failure.isDone()) {
        allocator.onHeartbeat(resourceManager.allocate(0));
        Thread.sleep(HEARTBEAT_MILLIS);
      }
    }
    if (failure.isDone()) {
      resourceManager.unregisterApplicationMaster(
          FinalApplicationStatus.FAILED, failure.join().getMessage(), null);
    } else {
      resourceManager.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", null);
    }
  }

  /** If this throws, the allocator releases the container and gets another. */
  @Override
  public void onGranted(ContainerGroup group, Container container)
      throws IOException, YarnException {
    String logs = ApplicationConstants.LOG_DIR_EXPANSION_VAR;
    // The redirection is a command of its own, so that it covers all parts of the worker's.
    List<String> script =
        Collections.singletonList("exec 1>" + logs + "/stdout 2>" + logs + "/stderr; " + command);
    nodeManagers.startContainer(
        container, ContainerLaunchContext.newInstance(null, null, script, null, null, null));
    LOG.info("Started {} on {}", container.getId(), container.getNodeId());
  }

  @Override
  public void onAdopted(ContainerGroup group, Container container) {
    LOG.info("Adopted {} on {}", container.getId(), container.getNodeId());
  }

  @Override
  public void onFinished(ContainerGroup group, Container container, ContainerStatus status) {
    LOG.info("Finished {} on {}", container.getId(), container.getNodeId());
  }

  @Override
  public void onLost(ContainerGroup group, Container container, ContainerStatus status) {
    LOG.warn(
        "Lost {} on {} with exit status {}",
        container.getId(),
        container.getNodeId(),
        status.getExitStatus());
  }

  @Override
  public void onFailed(ContainerGroup group, AllocationException cause) {
    failure.complete(cause);
  }
}
