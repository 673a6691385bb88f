package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.constrained;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.onHosts;
import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.POLICY;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.allocationTag;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeDecommissioningEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeResourceUpdateEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AutoCreatedQueueDeletionEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerExpiredSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.QueueManagementChangeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ReleaseContainerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/** Does random things to a cluster that has the default partition and an exclusive one. */
final class History {
  /** Long enough to be passed over, and too short to lose a reservation. */
  private static final Duration SILENCE = Duration.ofMinutes(25);

  static final String LABEL = "x";
  static final List<String> PARTITIONS = List.of("", LABEL);

  static final List<String> QUEUES = List.of("a", "b");

  final List<SimApp> apps = new ArrayList<>();

  private final SimCluster cluster;
  private final Random dice;
  private final List<SimNode> nodes = new ArrayList<>();
  private final Map<Container, SimApp> running = new LinkedHashMap<>();

  History(SimCluster cluster, Random dice) {
    this.cluster = cluster;
    this.dice = dice;
    while (nodes.size() < 8) {
      nodes.add(cluster.addNode(nodeSize()));
    }
    while (apps.size() < 3) {
      apps.add(cluster.startApp(any(QUEUES)));
    }
  }

  /** Makes one thing happen, lets the RM take it in, and says what it was. */
  String step() throws Exception {
    SimNode node = any(nodes);
    SimApp app = any(apps);
    String what =
        switch (dice.nextInt(42)) {
          case 0 -> join();
          case 1 -> leave(node);
          case 2 -> send(new RMNodeDecommissioningEvent(node.id(), 3600));
          case 3, 4 -> send(new RMNodeEvent(node.id(), RMNodeEventType.RECOMMISSION));
          case 5 ->
              send(
                  new RMNodeResourceUpdateEvent(
                      node.id(), ResourceOption.newInstance(nodeSize(), -1)));
          case 6 -> relabel(node);
          case 7 -> reportHealth(node, dice.nextInt(3) > 0);
          case 8 -> rejoin(node);
          case 9 -> changeBlacklist(app, node);
          case 10 -> refresh();
          case 11 -> replace(app);
          case 12 -> heartbeat();
          case 13, 14, 15, 16 -> endContainer();
          case 17 -> silence(node);
          case 18 -> move(app);
          case 19, 20 -> resizeContainer();
          case 21, 22 -> mark(SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE);
          case 23 -> mark(SchedulerEventType.MARK_CONTAINER_FOR_NONKILLABLE);
          case 24 -> heartbeat();
          case 25 -> mark(SchedulerEventType.MARK_CONTAINER_FOR_PREEMPTION);
          case 26 ->
              endBy(container -> new ContainerExpiredSchedulerEvent(container.getContainerId()));
          case 27 -> endBy(ReleaseContainerEvent::new);
          case 28 -> killReservation();
          case 29 -> moveReservation(node);
          case 30 -> setAttribute(node);
          case 31 -> askApart(app);
          case 32 -> changeQueues();
          default -> askFor(app, node);
        };
    cluster.drain();
    apps.forEach(each -> collect(each, each.allocate()));
    cluster.drain();
    return what;
  }

  /** Restarts the ResourceManager, which then learns of the running containers from the nodes. */
  String restart() {
    cluster.restart(Map.of());
    nodes.forEach(SimNode::register);
    cluster.drain();
    apps.forEach(SimApp::register);
    return "the ResourceManager restarts";
  }

  static boolean isSilent(SchedulerNode node) {
    return Time.monotonicNow() - node.getLastHeartbeatMonotonicTime() > SILENCE.toMillis() / 2;
  }

  private String silence(SimNode node) throws ReflectiveOperationException {
    node.backdateHeartbeat(SILENCE);
    return node.id() + " has been silent";
  }

  private String move(SimApp app) throws YarnException {
    String queue = any(QUEUES);
    cluster.admin().move(app.id(), queue);
    return app.id() + " moves to " + queue;
  }

  private String resizeContainer() {
    RMContainer container = anyLiveContainer();
    if (container == null) {
      return heartbeat();
    }
    // Until its node has reported a container, the RM refuses to update it.
    cluster.node(container.getNodeId()).heartbeat();
    cluster.drain();
    Resource size = gb(2 + dice.nextInt(20));
    boolean grows = size.getMemorySize() > container.getAllocatedResource().getMemorySize();
    UpdateContainerRequest update =
        UpdateContainerRequest.newInstance(
            container.getContainer().getVersion(),
            container.getContainerId(),
            grows ? ContainerUpdateType.INCREASE_RESOURCE : ContainerUpdateType.DECREASE_RESOURCE,
            size,
            null);
    ApplicationId id = container.getApplicationAttemptId().getApplicationId();
    SimApp owner = apps.stream().filter(app -> app.id().equals(id)).findAny().orElseThrow();
    AllocateRequest request = AllocateRequest.newBuilder().updateRequests(List.of(update)).build();
    collect(owner, owner.send(request).getAllocatedContainers());
    return container.getContainerId() + " is resized to " + size;
  }

  private String mark(SchedulerEventType how) {
    RMContainer container = anyLiveContainer();
    if (container == null) {
      return heartbeat();
    }
    cluster.dispatch(
        new ContainerPreemptEvent(container.getApplicationAttemptId(), container, how));
    return how + " " + container.getContainerId();
  }

  private String endBy(Function<RMContainer, SchedulerEvent> cause) {
    RMContainer container = anyLiveContainer();
    if (container == null) {
      return heartbeat();
    }
    SchedulerEvent event = cause.apply(container);
    cluster.dispatch(event);
    return event.getType() + " " + container.getContainerId();
  }

  private String killReservation() {
    RMContainer held = anyReservation();
    if (held != null) {
      cluster.dispatch(
          new ContainerPreemptEvent(
              held.getApplicationAttemptId(), held, SchedulerEventType.KILL_RESERVED_CONTAINER));
    }
    return "the reservation " + held + " is killed";
  }

  private String moveReservation(SimNode node) {
    RMContainer held = anyReservation();
    if (held != null && node.inScheduler() != null) {
      cluster.scheduler().moveReservedContainer(held, cluster.scheduler().getNode(node.id()));
    }
    return "the reservation " + held + " moves to " + node.id() + ", and " + heartbeat();
  }

  private RMContainer anyReservation() {
    List<NodeId> reserved = cluster.reservedNodes().stream().sorted().toList();
    return reserved.isEmpty()
        ? null
        : cluster.scheduler().getNode(any(reserved)).getReservedContainer();
  }

  private String setAttribute(SimNode node) {
    cluster.admin().setAttribute(List.of(node.host()), "zone", "z" + dice.nextInt(2));
    return node.id() + " gets an attribute";
  }

  private String askApart(SimApp app) {
    AllocateRequest request =
        constrained(2, 8, PlacementConstraints.targetNotIn("node", allocationTag("mine")));
    List<Container> granted = app.send(request).getAllocatedContainers();
    granted.forEach(cluster::launch);
    collect(app, granted);
    return app.id() + " asks for 2 x 8 GB, apart";
  }

  /** Both events of the queues that are made on demand, where this Hadoop has them. */
  private String changeQueues() throws ReflectiveOperationException {
    // The type of the constructor's queue differs by version.
    cluster.dispatch(
        ConstructorUtils.invokeConstructor(
            QueueManagementChangeEvent.class, cluster.scheduler().getQueue("managed"), List.of()));
    if (!VersionInfo.getVersion().startsWith("3.3.")) {
      SimApp guest = cluster.startApp("root.open.guest");
      guest.finish();
      cluster.dispatch(
          new AutoCreatedQueueDeletionEvent(cluster.scheduler().getQueue("root.open.guest")));
    }
    return "queues on demand change";
  }

  private RMContainer anyLiveContainer() {
    List<RMContainer> live =
        running.keySet().stream()
            .map(container -> cluster.scheduler().getRMContainer(container.getId()))
            .filter(Objects::nonNull)
            .toList();
    return live.isEmpty() ? null : any(live);
  }

  private String join() {
    nodes.add(cluster.addNode(nodeSize()));
    return "a node joins";
  }

  private String leave(SimNode node) {
    if (nodes.size() > 4) {
      nodes.remove(node);
      node.unregister();
    }
    return node.id() + " leaves";
  }

  private String rejoin(SimNode node) {
    nodes.remove(node);
    nodes.add(cluster.addNode(node.host(), node.id().getPort(), nodeSize()));
    return node.id() + " restarts";
  }

  private String send(RMNodeEvent event) {
    RMNode node = cluster.context().getRMNodes().get(event.getNodeId());
    NodeState needed =
        event.getType() == RMNodeEventType.RECOMMISSION
            ? NodeState.DECOMMISSIONING
            : NodeState.RUNNING;
    if (node != null && node.getState() == needed) {
      cluster.dispatch(event);
    }
    return event.getType() + " " + event.getNodeId();
  }

  private String relabel(SimNode node) throws IOException {
    Set<String> labels = dice.nextBoolean() ? Set.of(LABEL) : Set.of();
    cluster.context().getNodeLabelManager().replaceLabelsOnNode(Map.of(node.id(), labels));
    return node.id() + " is labelled " + labels;
  }

  private String reportHealth(SimNode node, boolean healthy) {
    node.reportHealth(healthy);
    return node.id() + " healthy: " + healthy;
  }

  private String changeBlacklist(SimApp app, SimNode node) {
    List<String> host = List.of(node.host());
    boolean add = dice.nextBoolean();
    AllocateResponse reply = app.blacklist(add ? host : List.of(), add ? List.of() : host);
    collect(app, reply.getAllocatedContainers());
    return app.id() + (add ? " blacklists " : " forgives ") + host;
  }

  private String refresh() throws IOException, YarnException {
    Map<String, String> changes =
        Map.of(
            POLICY,
            any(List.of("spread", "pack")),
            POLICY + ".pack.sorting-interval.ms",
            "" + (1000 + dice.nextInt(2)));
    cluster.refreshQueues(changes);
    return "refresh " + changes;
  }

  private String replace(SimApp app) {
    apps.remove(app);
    running.values().removeIf(app::equals);
    app.finish();
    apps.add(cluster.startApp(any(QUEUES)));
    return app.id() + " finishes";
  }

  private String heartbeat() {
    nodes.forEach(SimNode::heartbeat);
    return "heartbeats";
  }

  private String endContainer() {
    if (running.isEmpty()) {
      return heartbeat();
    }
    Container container = any(List.copyOf(running.keySet()));
    SimApp owner = running.remove(container);
    if (dice.nextBoolean()) {
      cluster.finish(container);
      return container.getId() + " ends";
    }
    collect(owner, owner.allocate(List.of(), List.of(container.getId())).getAllocatedContainers());
    return container.getId() + " is released";
  }

  private String askFor(SimApp app, SimNode host) {
    int kind = dice.nextInt(4);
    int count = dice.nextInt(6);
    int size = 4 << kind;
    List<ResourceRequest> asks =
        kind == 1
            ? onHosts(kind, count, size, dice.nextBoolean(), List.of(host))
            : List.of(request(1, kind, ResourceRequest.ANY, count, size, true));
    asks.get(asks.size() - 1).setNodeLabelExpression(dice.nextInt(4) == 0 ? LABEL : "");
    collect(app, app.allocate(asks));
    return app.id() + " asks for " + count + " x " + size + " GB";
  }

  private void collect(SimApp app, List<Container> granted) {
    granted.forEach(container -> running.put(container, app));
  }

  /** At least as large as the largest ask, so that the maximum allocation never drops below it. */
  private Resource nodeSize() {
    return gb(32 + 8 * dice.nextInt(5));
  }

  private <T> T any(List<T> choices) {
    return choices.get(dice.nextInt(choices.size()));
  }
}
