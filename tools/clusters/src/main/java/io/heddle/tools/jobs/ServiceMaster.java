package io.heddle.tools.jobs;

import io.heddle.am.AllocationException;
import io.heddle.am.Allocator;
import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupListener;
import io.heddle.am.GroupSpec;
import io.heddle.am.NodeSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/**
 * The AM of a {@link Service}. It keeps its containers running until a stop file appears in the
 * folder given, and writes there what it believes it holds.
 */
public final class ServiceMaster implements GroupListener {
  private static final Resource SIZE = Resource.newInstance(256, 1);

  private final Path folder;
  private final NMClient nodeManagers = NMClient.createNMClient();
  private volatile @Nullable AllocationException failure;

  private ServiceMaster(Path folder) {
    this.folder = folder;
  }

  public static void main(String[] args) throws Exception {
    new ServiceMaster(Path.of(args[0])).run(new YarnConfiguration());
  }

  private void run(YarnConfiguration conf) throws Exception {
    try (AMRMClient<ContainerRequest> rm = AMRMClient.createAMRMClient();
        YarnClient yarn = YarnClient.createYarnClient();
        nodeManagers) {
      nodeManagers.cleanupRunningContainersOnStop(false);
      for (org.apache.hadoop.service.Service client : List.of(rm, yarn, nodeManagers)) {
        client.init(conf);
        client.start();
      }
      RegisterApplicationMasterResponse registration = rm.registerApplicationMaster("", -1, "");
      try (Allocator allocator = Allocator.builder(rm, registration, NodeSource.of(yarn)).build()) {
        List<ContainerGroup> groups =
            List.of(allocator.request(servers(), this), allocator.request(tasks(), this));
        while (failure == null && groups.stream().anyMatch(group -> group.status().wanted() > 0)) {
          allocator.onHeartbeat(rm.allocate(0));
          publish(groups);
          Thread.sleep(250);
        }
      }
      FinalApplicationStatus end =
          failure == null ? FinalApplicationStatus.SUCCEEDED : FinalApplicationStatus.FAILED;
      rm.unregisterApplicationMaster(end, failure == null ? "" : failure.getMessage(), null);
    }
  }

  private static GroupSpec servers() {
    return GroupSpec.builder("servers", Service.SERVERS, SIZE)
        .maxPerHost(1)
        // A restarted NodeManager may take this long to come back on a busy machine.
        .shortfallGrace(Duration.ofMinutes(2))
        .build();
  }

  private static GroupSpec tasks() {
    return GroupSpec.builder("tasks", Service.TASKS, SIZE)
        .executionType(ExecutionType.OPPORTUNISTIC)
        .build();
  }

  private void publish(List<ContainerGroup> groups) throws IOException {
    List<String> held =
        groups.stream()
            .flatMap(group -> group.containers().stream())
            .map(container -> container.getId().toString())
            .toList();
    Path draft = Files.write(Files.createTempFile(folder, "held", ""), held);
    Files.move(draft, folder.resolve(Service.HELD), StandardCopyOption.ATOMIC_MOVE);
  }

  /** A worker notes its process id, and exits with 0 once the stop file is there. */
  @Override
  public void onGranted(ContainerGroup group, Container container)
      throws IOException, YarnException {
    String script =
        "echo \\$\\$ >'%s'; until [ -e '%s' ]; do sleep 0.5; done"
            .formatted(folder.resolve(container.getId().toString()), folder.resolve(Service.STOP));
    nodeManagers.startContainer(
        container,
        ContainerLaunchContext.newInstance(null, null, List.of(script), null, null, null));
  }

  @Override
  public void onFailed(ContainerGroup group, AllocationException cause) {
    failure = cause;
  }
}
