package io.heddle.am;

import io.heddle.am.internal.client.ClientLink;
import io.heddle.am.internal.model.SchedulerLimits;
import io.heddle.am.internal.state.Timeouts;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.async.AMRMClientAsync;

/**
 * Gets groups of containers through a framework's own client, and keeps them alive.
 *
 * <p>The framework registers, heartbeats and launches as before, and passes on what the
 * ResourceManager answers:
 *
 * <pre>{@code
 * Allocator allocator = Allocator.builder(client, registration, NodeSource.of(yarn)).build();
 * ContainerGroup workers = allocator.request(spec, (group, container) -> launch(container));
 * while (running) {
 *   allocator.onHeartbeat(client.allocate(progress));
 *   Thread.sleep(1000);
 * }
 * }</pre>
 *
 * <p>Use one allocator for each client. It leaves the framework's other requests and containers
 * alone, provided that their allocation request ids are below 2<sup>62</sup>. Every method is safe
 * from any thread.
 */
@InterfaceAudience.Public
public final class Allocator implements AutoCloseable {
  private final Driver driver;

  private Allocator(Driver driver) {
    this.driver = driver;
  }

  /**
   * Starts to build an allocator for a framework that heartbeats by itself. Pass each response to
   * {@link #onHeartbeat}.
   *
   * @param client a started and registered client, whose methods accept any {@link
   *     ContainerRequest}, as Hadoop's do
   * @param registration what {@code registerApplicationMaster} returned
   * @param nodes usually {@link NodeSource#of}
   */
  public static Builder builder(
      AMRMClient<? extends ContainerRequest> client,
      RegisterApplicationMasterResponse registration,
      NodeSource nodes) {
    return new Builder(ClientLink.to(client), registration, nodes);
  }

  /**
   * Starts to build an allocator for a framework with a callback handler. Have the handler call the
   * methods here that have its callbacks' names, and {@link #onHeartbeatFailed} from {@code
   * onError}.
   *
   * @param client a started and registered client, whose methods accept any {@link
   *     ContainerRequest}, as Hadoop's do
   * @param registration what {@code registerApplicationMaster} returned
   * @param nodes usually {@link NodeSource#of}
   */
  public static Builder builder(
      AMRMClientAsync<? extends ContainerRequest> client,
      RegisterApplicationMasterResponse registration,
      NodeSource nodes) {
    return new Builder(ClientLink.to(client), registration, nodes);
  }

  /**
   * Starts a group. It first adopts the containers that an earlier attempt had under the same name.
   *
   * <p>The call waits up to 5 seconds for node reports, so that the next heartbeat carries the
   * group's ask. A group that can never succeed comes back failed, with nothing sent.
   *
   * @param spec what to get
   * @param listener receives the containers, perhaps before this call returns
   * @throws IllegalArgumentException if a group of that name exists and is not both cancelled and
   *     empty
   * @throws IllegalStateException if the allocator is closed
   */
  public ContainerGroup request(GroupSpec spec, GroupListener listener) {
    return driver.request(
        Objects.requireNonNull(spec, "spec"), Objects.requireNonNull(listener, "listener"));
  }

  /**
   * Starts a group whose containers the framework takes from {@link ContainerGroup#ready}. Nobody
   * would hear of a replacement, so turn {@link GroupSpec.Builder#replaceLost} off or watch {@link
   * ContainerGroup#containers}.
   *
   * @param spec what to get
   * @see #request(GroupSpec, GroupListener)
   */
  public ContainerGroup request(GroupSpec spec) {
    return driver.request(Objects.requireNonNull(spec, "spec"), null);
  }

  /**
   * Starts several groups as one gang: none is handed a container until all have all of theirs, as
   * {@link GroupSpec.Builder#allOrNothing} does for one. Until then they fail, try again and are
   * cancelled together. From then on each follows only its own spec.
   *
   * @param specs at least one group
   * @param listener receives every group's containers, in the order of the specs, before any
   *     group's {@link ContainerGroup#ready} completes
   * @return the groups, in the order of the specs
   * @see #request(GroupSpec, GroupListener)
   */
  public List<ContainerGroup> requestTogether(List<GroupSpec> specs, GroupListener listener) {
    Checks.atLeast(1, specs.size(), "the number of groups");
    specs.forEach(spec -> Objects.requireNonNull(spec, "spec"));
    return driver.request(specs, true, Objects.requireNonNull(listener, "listener"));
  }

  /**
   * Returns the running containers that an earlier attempt left to a group that is yet to be
   * requested. After a ResourceManager restart more can turn up later: see {@link
   * GroupSpec.Builder#adoptAll}.
   *
   * @param groupName the group's name
   */
  public List<Container> adoptable(String groupName) {
    return driver.adoptable(Checks.name(groupName, "a group's name"));
  }

  /**
   * Takes in one response of {@link AMRMClient#allocate}, which is left unchanged.
   *
   * @param response every response, in order
   * @return what in it is not the allocator's
   */
  public Others onHeartbeat(AllocateResponse response) {
    return driver.onHeartbeat(response);
  }

  /**
   * Takes in what {@link AMRMClient#allocate} threw, or what {@code onError} received. If the
   * ResourceManager refused a group's request, the allocator withdraws it, so that the next
   * heartbeat passes. That group fails with the cause, or waits if the nodes large enough for it
   * have left.
   *
   * @param failure the exception, which may be wrapped
   * @return true if the framework should go on; false if the failure is not the allocator's
   */
  public boolean onHeartbeatFailed(Throwable failure) {
    return driver.onHeartbeatFailed(Objects.requireNonNull(failure, "failure"));
  }

  /**
   * Takes in changes of nodes, so that listeners hear at once of a host that is draining.
   *
   * @param nodes what the callback of this name received
   */
  public void onNodesUpdated(List<NodeReport> nodes) {
    driver.onNodesUpdated(nodes);
  }

  /**
   * Takes in the scheduler's warnings, for {@link GroupListener#onPreemptionWarning}.
   *
   * @param message what the callback of this name received
   */
  public void onPreemptionMessageReceived(PreemptionMessage message) {
    driver.onPreemption(message);
  }

  /**
   * Takes in new grants.
   *
   * @param containers what the callback of this name received
   * @return the grants for the framework's own requests
   */
  public List<Container> onContainersAllocated(List<Container> containers) {
    return driver.onAllocated(containers);
  }

  /**
   * Takes in completions.
   *
   * @param statuses what the callback of this name received
   * @return the completions of containers that the allocator does not know
   */
  public List<ContainerStatus> onContainersCompleted(List<ContainerStatus> statuses) {
    return driver.onCompleted(statuses);
  }

  /**
   * Takes in containers of an earlier attempt that the ResourceManager found after registration.
   *
   * @param containers what the callback of this name received
   * @return those that no allocator asked for
   */
  public List<Container> onContainersReceivedFromPreviousAttempts(List<Container> containers) {
    return driver.onInherited(containers);
  }

  /**
   * Releases the containers of an earlier attempt whose group has not been requested. Call it after
   * requesting all groups, if this attempt may have dropped one.
   *
   * @return the containers released
   */
  public List<Container> releaseUnadopted() {
    return driver.releaseUnadopted();
  }

  /**
   * Cancels every group and stops the allocator's threads. Containers that were handed over keep
   * running, and listeners hear no more of them. Grants that are still waiting for {@link
   * GroupListener#onGranted} are released, as are late grants that are passed in.
   *
   * <p>Unless a listener calls it, it waits up to a second for the other calls that are due. No
   * call begins after it has returned, and every future is complete.
   */
  @Override
  public void close() {
    driver.close();
  }

  /** The parts of a heartbeat's response that are the framework's own business. */
  public static final class Others {
    private final List<Container> allocated;
    private final List<ContainerStatus> completed;
    private final List<Container> fromPreviousAttempts;

    Others(
        List<Container> allocated,
        List<ContainerStatus> completed,
        List<Container> fromPreviousAttempts) {
      this.allocated = allocated;
      this.completed = completed;
      this.fromPreviousAttempts = fromPreviousAttempts;
    }

    /** Returns the grants for the framework's own requests. */
    public List<Container> allocated() {
      return allocated;
    }

    /** Returns the completions of containers that the allocator does not know. */
    public List<ContainerStatus> completed() {
      return completed;
    }

    /** Returns the containers of an earlier attempt that no allocator asked for. */
    public List<Container> fromPreviousAttempts() {
      return fromPreviousAttempts;
    }
  }

  /** Collects an allocator's options. */
  public static final class Builder {
    private final ClientLink link;
    private final RegisterApplicationMasterResponse registration;
    private final NodeSource nodes;
    private long beat = Timeouts.DEFAULT.beat;

    private Builder(
        ClientLink link, RegisterApplicationMasterResponse registration, NodeSource nodes) {
      this.link = link;
      this.registration = Objects.requireNonNull(registration, "registration");
      this.nodes = Objects.requireNonNull(nodes, "nodes");
    }

    /**
     * Says how fast answers can come. A round's patience, the back-off and the refresh of node
     * reports are multiples of it. The default is 1 second, which suits quicker heartbeats too: a
     * healthy node may pause for longer than a few of those.
     *
     * @param interval the longer of the master's and the NodeManagers' heartbeat intervals, at
     *     least 10 milliseconds
     */
    public Builder heartbeatInterval(Duration interval) {
      this.beat = Checks.millis(10, interval, "heartbeatInterval");
      return this;
    }

    /**
     * Returns a running allocator, to be closed before the master unregisters. It waits up to a
     * second for node reports, which show whether the nodes or a setting bound the maximum
     * allocation.
     */
    public Allocator build() {
      ClusterReader reader =
          new ClusterReader(nodes, link.configuration(), registration.getQueue());
      Timeouts timeouts = new Timeouts(beat, link.nodesReconnectMillis(), link.nodesExpiryMillis());
      Driver driver = Driver.start(link, reader, SchedulerLimits.of(registration), timeouts);
      driver.onInherited(registration.getContainersFromPreviousAttempts());
      if (registration.getMaximumResourceCapability() != null) {
        driver.readFirstReports();
      }
      return new Allocator(driver);
    }
  }
}
