package io.heddle.tools.it.am;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.AllocationException;
import io.heddle.am.Allocator;
import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupListener;
import io.heddle.am.GroupSpec;
import io.heddle.am.GroupStatus;
import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.NodeSource;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.MeteredClient;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimMaster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/**
 * A framework that heartbeats when told to, launches what it is handed, and notes what it hears.
 */
final class Framework implements GroupListener, AutoCloseable {
  /** Quick enough for tests that wait for rounds to time out. */
  static final Duration BRISK = Duration.ofMillis(20);

  /** So slow that no round ends by time, however busy the machine is. */
  static final Duration PATIENT = Duration.ofMinutes(1);

  final SimMaster master;
  final MeteredClient client;
  final RegisterApplicationMasterResponse registration;
  final Allocator allocator;
  final List<Container> granted = new CopyOnWriteArrayList<>();
  final List<Container> adopted = new CopyOnWriteArrayList<>();
  final List<Container> notAdopted = new CopyOnWriteArrayList<>();
  final List<Container> finished = new CopyOnWriteArrayList<>();
  final List<Container> lost = new CopyOnWriteArrayList<>();
  final List<Container> released = new CopyOnWriteArrayList<>();
  final List<Container> draining = new CopyOnWriteArrayList<>();
  final List<Container> warned = new CopyOnWriteArrayList<>();
  final List<AllocationException> failures = new CopyOnWriteArrayList<>();
  final List<Container> ownGrants = new ArrayList<>();
  final List<ContainerStatus> ownCompletions = new ArrayList<>();

  /** How many more heartbeats may fail for a request of the allocator's. */
  int refusalsLeft;

  private final SimCluster cluster;

  Framework(SimCluster cluster, Duration pace) {
    this(cluster, "default", pace);
  }

  Framework(SimCluster cluster, String queue, Duration pace) {
    this(cluster, cluster.submit("user", app -> app.setQueue(queue)), pace, nodes -> nodes);
  }

  Framework(SimCluster cluster, SimApp app, Duration pace, UnaryOperator<NodeSource> wrap) {
    this.cluster = cluster;
    master = new SimMaster(cluster, app);
    client = master.client();
    registration = master.register();
    NodeSource nodes = master.as(() -> NodeSource.of(master.yarn()));
    // The first read connects and loads classes, which no deadline should pay for.
    master.as(nodes::nodes);
    allocator =
        Allocator.builder(client, registration, wrap.apply(nodes)).heartbeatInterval(pace).build();
    if (!pace.equals(PATIENT)) {
      // From now on no round ends before the test has sent the heartbeats that answer it.
      heartbeat();
    }
  }

  /** Not a constant, because a size is only valid under the resource types it was made with. */
  static Resource wholeHost() {
    return Resource.newInstance(8192, 8);
  }

  static GroupSpec.Builder workers(int count) {
    return group("workers", count);
  }

  static GroupSpec.Builder group(String name, int count) {
    return GroupSpec.builder(name, count, Resource.newInstance(1024, 1));
  }

  /** Returns once the group has had its first look at the cluster. */
  ContainerGroup request(GroupSpec.Builder spec) {
    return allocator.request(spec.build(), this);
  }

  void heartbeat() {
    Allocator.Others others;
    try {
      others = allocator.onHeartbeat(master.heartbeat());
    } catch (ClusterException e) {
      if (refusalsLeft-- > 0 && allocator.onHeartbeatFailed(e)) {
        return;
      }
      throw e;
    }
    ownGrants.addAll(others.allocated());
    ownCompletions.addAll(others.completed());
    if (cluster.rm().getResourceScheduler() instanceof FairScheduler fair) {
      // It places nothing until it has summed the demand, which a thread of its own does.
      fair.update();
    }
  }

  /** The master and the nodes heartbeat in turn until the condition holds. */
  void runUntil(String what, Callable<Boolean> condition) {
    Await.until(
        what,
        Duration.ofSeconds(Integer.getInteger("heddle.test.wait", 60)),
        () -> {
          heartbeat();
          if (condition.call()) {
            return true;
          }
          cluster.heartbeatAll();
          return false;
        });
  }

  /** Runs until the group gives this reason. A slow read of the nodes can hide it for a moment. */
  void runUntilItSays(ContainerGroup group, Reason reason, String text) {
    runUntil(
        reason + ": " + text,
        () -> {
          GroupStatus status = group.status();
          assertThat(status.state()).as("%s", status).isEqualTo(State.WAITING);
          return status.reason() == reason && status.toString().contains(text);
        });
  }

  /** Gives the scheduler a few more chances to grant what it should not. */
  void runOn() {
    for (int i = 0; i < 3; i++) {
      cluster.heartbeatAll();
      heartbeat();
    }
  }

  /** Runs until the group is ready and its containers are launched. */
  List<Container> fill(ContainerGroup group) {
    assertThat(settle(group).state()).as("%s", group).isEqualTo(State.READY);
    List<Container> containers = group.ready().join();
    cluster.heartbeatAll();
    return containers;
  }

  /** Runs until the group has given up and the RM has heard so. */
  GroupStatus fail(ContainerGroup group) {
    GroupStatus status = settle(group);
    assertThat(status.state()).as("%s", group).isEqualTo(State.FAILED);
    heartbeat();
    assertThat(master.pending()).as("containers left pending").isZero();
    return status;
  }

  private GroupStatus settle(ContainerGroup group) {
    runUntil(group.name() + " to settle", () -> group.status().state() != State.WAITING);
    return group.status();
  }

  /** Ends a container on its node, and runs until the listener has heard. */
  void end(Container container, int exitStatus) {
    cluster.node(container.getNodeId()).finish(container.getId(), exitStatus);
    runUntil("the completion", () -> lost.contains(container) || finished.contains(container));
  }

  /** The containers that the scheduler charges to this attempt. */
  int live() {
    return master.inScheduler().getLiveContainers().size();
  }

  @Override
  public void onGranted(ContainerGroup group, Container container) {
    cluster.launch(container);
    granted.add(container);
  }

  @Override
  public void onAdopted(ContainerGroup group, Container container) {
    adopted.add(container);
  }

  @Override
  public void onNotAdopted(ContainerGroup group, Container container) {
    notAdopted.add(container);
  }

  @Override
  public void onFinished(ContainerGroup group, Container container, ContainerStatus status) {
    finished.add(container);
  }

  @Override
  public void onLost(ContainerGroup group, Container container, ContainerStatus status) {
    lost.add(container);
  }

  @Override
  public void onReleased(ContainerGroup group, Container container) {
    released.add(container);
  }

  @Override
  public void onDraining(ContainerGroup group, Container container) {
    draining.add(container);
  }

  @Override
  public void onPreemptionWarning(ContainerGroup group, Container container) {
    warned.add(container);
  }

  @Override
  public void onFailed(ContainerGroup group, AllocationException failure) {
    failures.add(failure);
  }

  @Override
  public void close() {
    allocator.close();
    master.close();
  }
}
