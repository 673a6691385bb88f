package io.heddle.examples;

import io.heddle.am.AllocationException;
import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupListener;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one command in each container of a group, and logs what becomes of them. */
class CommandListener implements GroupListener {
  private static final Logger LOG = LoggerFactory.getLogger(CommandListener.class);

  final CompletableFuture<AllocationException> failure = new CompletableFuture<>();

  private final MasterClients clients;
  private final String command;

  CommandListener(MasterClients clients, String command) {
    this.clients = clients;
    this.command = command;
  }

  /** If this throws, the allocator releases the container and gets another. */
  @Override
  public void onGranted(ContainerGroup group, Container container)
      throws IOException, YarnException, InterruptedException {
    clients.launch(container, command, environment(group, container));
    // A container that this one replaces is stopped once this call returns.
    if (group.containers().size() > group.status().held()) {
      clients.awaitRunning(container);
    }
    LOG.info("Started {} on {}", container.getId(), container.getNodeId());
  }

  Map<String, String> environment(ContainerGroup group, Container container) {
    return Collections.emptyMap();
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
  public void onReleased(ContainerGroup group, Container container) {
    LOG.info("Released {} on {}", container.getId(), container.getNodeId());
  }

  @Override
  public void onFailed(ContainerGroup group, AllocationException cause) {
    failure.complete(cause);
  }
}
