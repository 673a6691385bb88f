package io.heddle.am;

import io.heddle.am.internal.client.ClientLink;
import io.heddle.am.internal.model.SchedulerLimits;
import io.heddle.am.internal.state.Timeouts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.client.api.async.AMRMClientAsync;
import org.jspecify.annotations.Nullable;

/**
 * Blocks until a number of containers is granted under a cap per host. It has the signatures of
 * Alluxio's class of this name, so a framework built on that one switches by changing an import.
 *
 * <p>It is one all-or-nothing group with the defaults of {@link GroupSpec}, a deadline of 10
 * minutes among them. It sees only grants, so it replaces nothing: {@link Allocator} does.
 */
@InterfaceAudience.Public
public final class ContainerAllocator {
  private static final int NAMED_HOST_PRIORITY = 100;
  private static final int ANY_HOST_PRIORITY = 101;

  private final GroupSpec spec;
  private final YarnClient yarnClient;
  private final AMRMClientAsync<? extends ContainerRequest> rmClient;

  /** Held for a whole allocation, so that a second caller gets the first one's result. */
  private final Object allocating = new Object();

  private @Nullable List<Container> result;
  private volatile @Nullable Driver driver;

  /**
   * Prepares to allocate on any hosts.
   *
   * @param containerName what messages call these containers
   * @param targetNumContainers how many to get
   * @param maxContainersPerHost the cap, at least 1
   * @param resource the size of each
   * @param yarnClient a started client, for node reports
   * @param rmClient a started client, registered before {@link #allocateContainers} is called
   * @throws IllegalArgumentException if an argument is out of range
   */
  public ContainerAllocator(
      String containerName,
      int targetNumContainers,
      int maxContainersPerHost,
      Resource resource,
      YarnClient yarnClient,
      AMRMClientAsync<? extends ContainerRequest> rmClient) {
    this(
        containerName,
        targetNumContainers,
        maxContainersPerHost,
        resource,
        yarnClient,
        rmClient,
        null);
  }

  /**
   * Prepares to allocate on one host, or on any.
   *
   * @param containerName what messages call these containers
   * @param targetNumContainers how many to get
   * @param maxContainersPerHost the cap, at least 1
   * @param resource the size of each
   * @param yarnClient a started client, for node reports
   * @param rmClient a started client, registered before {@link #allocateContainers} is called
   * @param preferredHost the only host to use; null or {@code "any"} for any host
   * @throws IllegalArgumentException if an argument is out of range
   */
  public ContainerAllocator(
      String containerName,
      int targetNumContainers,
      int maxContainersPerHost,
      Resource resource,
      YarnClient yarnClient,
      AMRMClientAsync<? extends ContainerRequest> rmClient,
      @Nullable String preferredHost) {
    GroupSpec.Builder builder =
        GroupSpec.builder(containerName, targetNumContainers, resource)
            .maxPerHost(maxContainersPerHost)
            .priority(ANY_HOST_PRIORITY)
            .allOrNothing()
            .replaceLost(false);
    if (preferredHost != null && !preferredHost.equals("any")) {
      builder.requireHosts(Collections.singleton(preferredHost)).priority(NAMED_HOST_PRIORITY);
    }
    this.spec = builder.build();
    this.yarnClient = Objects.requireNonNull(yarnClient, "yarnClient");
    this.rmClient = Objects.requireNonNull(rmClient, "rmClient");
  }

  /**
   * Asks for the containers and blocks until all are granted. After a failure nothing is left
   * pending or held, and a further call tries again. After a success it returns the same
   * containers.
   *
   * @return the containers, ready to be launched
   * @throws Exception an {@link AllocationException} that says why they cannot be had, or an {@link
   *     InterruptedException}
   */
  public List<Container> allocateContainers() throws Exception {
    synchronized (allocating) {
      if (result == null) {
        result = allocate();
      }
      return new ArrayList<>(result);
    }
  }

  private List<Container> allocate() throws AllocationException, InterruptedException {
    ClientLink link = ClientLink.to(rmClient);
    ClusterReader reader = new ClusterReader(NodeSource.of(yarnClient), link.configuration(), "");
    try (Driver started = Driver.start(link, reader, SchedulerLimits.UNKNOWN, Timeouts.DEFAULT)) {
      driver = started;
      ContainerGroup group = started.request(spec, null);
      try {
        return group.await();
      } catch (InterruptedException e) {
        // The last grant may have come with the interrupt, and the caller will never see it.
        group.resize(0);
        throw e;
      }
    }
  }

  /**
   * Takes in a grant from the framework's {@code onContainersAllocated}. One that this allocator
   * did not ask for, or no longer needs, is released.
   *
   * @param container the grant
   */
  public void allocateContainer(Container container) {
    Driver current = driver;
    if (current == null || !current.onAllocated(Collections.singletonList(container)).isEmpty()) {
      rmClient.releaseAssignedContainer(container.getId());
    }
  }
}
