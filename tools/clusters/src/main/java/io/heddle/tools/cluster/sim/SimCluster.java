package io.heddle.tools.cluster.sim;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Folders;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.RmSettings;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.SiteFiles;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import javax.management.ObjectName;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.metrics2.util.MBeans;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ExitUtil;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshQueuesRequest;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;

/**
 * One real ResourceManager in this JVM, configured from XML files, with synthetic nodes. Nothing
 * happens by itself: the caller sends heartbeats and then {@linkplain #drain drains}. Hadoop keeps
 * metrics and resource types in static fields, so a JVM runs one cluster at a time.
 */
public final class SimCluster implements AutoCloseable {
  public static final int MAX_NODES = 10_000;
  public static final int NODE_PORT = 8041;

  private final Path folder = Folders.create("heddle-sim-");
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final boolean web;
  private final int hostsPerRack;
  private final @Nullable Resource machine;
  private final List<SimNode> nodes = new ArrayList<>();
  private final Map<NodeId, SimNode> nodesById = new ConcurrentHashMap<>();
  private int nextHost;
  private volatile SimResourceManager rm;

  private SimCluster(Builder builder) {
    web = builder.web;
    hostsPerRack = builder.hostsPerRack;
    machine = builder.machine;
    settings.putAll(RmSettings.addresses(""));
    settings.putAll(RmSettings.stores(folder));
    settings.put(YarnConfiguration.FS_BASED_RM_CONF_STORE, folder.toUri().toString());
    settings.putAll(builder.settings);
    rm =
        builder.clock == null
            ? new SimResourceManager(this, web)
            : new SteppedResourceManager(this, web, builder.clock, new SteppedStore());
  }

  /** Starts from the stock Capacity Scheduler, heartbeat-driven, with one queue. */
  public static Builder builder() {
    return new Builder();
  }

  public static Builder builder(Scheme scheme) {
    return builder().setAll(scheme.settings());
  }

  private void startRm() {
    SiteFiles.write(folder, null, settings);
    YarnConfiguration conf = conf();
    Loopback.install();
    ExitUtil.disableSystemExit();
    DefaultMetricsSystem.setMiniClusterMode(true);
    QueueMetrics.clearQueueMetrics();
    ClusterMetrics.destroy();
    ResourceUtils.resetResourceTypes(conf);
    // This constant keeps the resource types of the JVM's first cluster. With more of them than
    // now it does not equal "nothing", and the stock loop never leaves a non-exclusive node.
    CSAssignment.NULL_ASSIGNMENT.setResource(Resource.newInstance(0, 0));
    renewSchedulersZero();
    UserGroupInformation.setConfiguration(conf);
    rm.init(conf);
    if (!conf.getBoolean(YarnConfiguration.RECOVERY_ENABLED, false)) {
      SharedAuthority.install(context());
    }
    rm.start();
  }

  /** An RM leaves two beans in JMX, which would keep all of it in the heap. */
  private void stopRm() {
    rm.stop();
    for (String bean : List.of("ResourceManager", "RMNMInfo")) {
      String pattern = "Hadoop:service=ResourceManager,name=" + bean + "*";
      ClusterException.attempt(
              "list the RM's beans",
              () ->
                  ManagementFactory.getPlatformMBeanServer()
                      .queryNames(new ObjectName(pattern), null))
          .forEach(MBeans::unregister);
    }
  }

  /** This constant keeps the first cluster's resource types. With fewer than now, resizes throw. */
  private static void renewSchedulersZero() {
    ClusterException.attempt(
        "renew the scheduler's zero",
        () -> {
          Object zero =
              FieldUtils.readStaticField(AbstractYarnScheduler.class, "ZERO_RESOURCE", true);
          FieldUtils.writeField(zero, "resources", Resource.newInstance(0, 0).getResources(), true);
          return zero;
        });
  }

  /** A new configuration with this cluster's settings, with which clients reach it over RPC. */
  public YarnConfiguration conf() {
    YarnConfiguration conf = new YarnConfiguration();
    settings.forEach(
        (key, value) -> {
          if (!SiteFiles.isCapacityKey(key)) {
            conf.set(key, value);
          }
        });
    return conf;
  }

  /** The keys of the XML files as they are now. */
  public Map<String, String> settings() {
    return Map.copyOf(settings);
  }

  /** The cluster's own temporary folder, which holds its XML files. */
  public Path folder() {
    return folder;
  }

  /** The web server's address, if it was {@linkplain Builder#web started} and there is no HA. */
  public URI web() {
    return URI.create("http://" + settings.get(YarnConfiguration.RM_WEBAPP_ADDRESS) + "/");
  }

  public ResourceManager rm() {
    return rm;
  }

  public RMContext context() {
    return rm.getRMContext();
  }

  /** The scheduler, which must be the Capacity Scheduler or a subclass. */
  public CapacityScheduler scheduler() {
    return (CapacityScheduler) rm.getResourceScheduler();
  }

  /**
   * Returns once the RM's dispatchers are idle. Its state store and asynchronous scheduling have
   * threads of their own; use {@link #heartbeatUntil} for those.
   *
   * @throws ClusterException if an event handler threw, which would have ended a real RM
   */
  public void drain() {
    rm.drain();
  }

  /** Runs one round of the preemption policy, without draining. */
  public void runPreemptionPolicy() {
    scheduler().getSchedulingMonitorManager().getAvailableSchedulingMonitor().invokePolicy();
  }

  /** Hands the RM an event, and drains. */
  public void dispatch(Event<?> event) {
    context().getDispatcher().getEventHandler().handle(event);
    drain();
  }

  /** Runs {@code probe} on the scheduler's thread before each heartbeat, until a restart. */
  public void beforeEachHeartbeat(Runnable probe) {
    rm.beforeEachHeartbeat(probe);
  }

  /** What an operator can do to the cluster. */
  public SimAdmin admin() {
    return new SimAdmin(this);
  }

  /** Registers a node on the next unused host, filling rack after rack, and drains. */
  public SimNode addNode(Resource capacity) {
    return addNodes(1, capacity).get(0);
  }

  /** Registers a node on a host named by {@link SimRacks#host}, and drains. */
  public SimNode addNode(String host, int port, Resource capacity) {
    SimNode node = register(NodeId.newInstance(host, port), capacity);
    drain();
    return node;
  }

  public List<SimNode> addNodes(int count, Resource capacity) {
    List<SimNode> added = new ArrayList<>();
    while (added.size() < count) {
      String host = SimRacks.host(nextHost / hostsPerRack, nextHost % hostsPerRack);
      nextHost++;
      NodeId id = NodeId.newInstance(host, NODE_PORT);
      if (!nodesById.containsKey(id)) {
        added.add(register(id, capacity));
      }
    }
    drain();
    return added;
  }

  private SimNode register(NodeId id, Resource capacity) {
    if (nodesById.size() >= MAX_NODES && !nodesById.containsKey(id)) {
      throw new ClusterException("The simulated cluster holds at most " + MAX_NODES + " nodes");
    }
    SimNode node = new SimNode(this, id, capacity, machine);
    SimNode replaced = nodesById.put(id, node);
    synchronized (nodes) {
      if (replaced != null) {
        nodes.remove(replaced);
      }
      nodes.add(node);
    }
    node.register();
    return node;
  }

  /** Shuts nodes down, forgets them and drains. */
  public void remove(List<SimNode> leaving) {
    leaving.forEach(SimNode::unregister);
    drain();
    leaving.forEach(node -> nodesById.remove(node.id(), node));
    synchronized (nodes) {
      nodes.removeAll(Set.copyOf(leaving));
    }
  }

  /** The nodes on which the scheduler holds a reservation. */
  public List<NodeId> reservedNodes() {
    return scheduler().getAllNodes().stream()
        .filter(node -> node.getReservedContainer() != null)
        .map(SchedulerNode::getNodeID)
        .toList();
  }

  /** All nodes in the order of their arrival, stopped ones included. */
  public List<SimNode> nodes() {
    synchronized (nodes) {
      return List.copyOf(nodes);
    }
  }

  public SimNode node(NodeId id) {
    SimNode node = nodesById.get(id);
    if (node == null) {
      throw new IllegalArgumentException("There is no node " + id);
    }
    return node;
  }

  /** Starts a granted container on its node, which reports it from its next heartbeat on. */
  public void launch(Container container) {
    node(container.getNodeId()).launch(container);
  }

  /** Ends a container, lets its node report that, and drains. */
  public void finish(Container container) {
    SimNode node = node(container.getNodeId());
    node.finish(container.getId(), 0);
    node.heartbeat();
    drain();
  }

  /** One heartbeat from every running node, then {@link #drain}. */
  public void heartbeatAll() {
    nodes().forEach(SimNode::heartbeat);
    drain();
  }

  /** Sends rounds of heartbeats until {@code condition} holds. */
  public void heartbeatUntil(String what, Callable<Boolean> condition) {
    Await.until(
        what,
        () -> {
          heartbeatAll();
          return condition.call();
        });
  }

  /** Submits an application with an unmanaged AM and registers that AM. */
  public SimApp startApp(String queue) {
    return startApp(queue, "user");
  }

  public SimApp startApp(String queue, String user) {
    SimApp app = submit(user, submission -> submission.setQueue(queue));
    app.register();
    return app;
  }

  /**
   * Submits an application and waits until the RM has accepted it. Its AM is unmanaged unless
   * {@code customise} says otherwise, and is not yet registered.
   */
  public SimApp submit(String user, Consumer<ApplicationSubmissionContext> customise) {
    return SimApp.submit(this, user, customise);
  }

  /** Edits the XML files. An empty value removes its key. */
  public void edit(Map<String, String> changes) {
    settings.putAll(changes);
    settings.values().removeIf(String::isEmpty);
    SiteFiles.write(folder, null, settings);
  }

  /** Does an {@link #edit} and {@code yarn rmadmin -refreshQueues}. A refused edit is undone. */
  public void refreshQueues(Map<String, String> changes) throws IOException, YarnException {
    Map<String, String> before = new LinkedHashMap<>(settings);
    edit(changes);
    try {
      context().getRMAdminService().refreshQueues(RefreshQueuesRequest.newInstance());
    } catch (IOException | YarnException | RuntimeException refused) {
      settings.clear();
      edit(before);
      throw refused;
    }
    drain();
  }

  /**
   * Stops the RM, does an {@link #edit} and starts a new RM on the same ports. Nodes register again
   * at their next heartbeat; AMs must {@link SimApp#register} again.
   */
  public void restart(Map<String, String> changes) {
    stopRm();
    edit(changes);
    rm = rm.successor();
    startRm();
    drain();
  }

  @Override
  public void close() {
    stopRm();
    Folders.delete(folder);
  }

  /** Collects a cluster's settings. */
  public static final class Builder {
    private final Map<String, String> settings = new LinkedHashMap<>(RmSettings.oneQueue());
    private boolean web;
    private int hostsPerRack = 40;
    private @Nullable Resource machine;
    private @Nullable VirtualClock clock;

    private Builder() {
      set(
          YarnConfiguration.RM_CONFIGURATION_PROVIDER_CLASS,
          "org.apache.hadoop.yarn.FileSystemBasedConfigurationProvider");
      set("net.topology.node.switch.mapping.impl", SimRacks.class.getName());
      set("hadoop.security.group.mapping", "org.apache.hadoop.security.NullGroupsMapping");
      // Hadoop 3.5.0 alone defaults to true.
      set("yarn.scheduler.capacity.schedule-asynchronously.enable", false);
      // Schedulers skip a node after two missed heartbeats, and here the caller sets the pace.
      set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 300_000);
      set(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB, 1 << 30);
      set(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_VCORES, 1 << 20);
      set(YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, 0);
      set(YarnConfiguration.RM_CLIENT_THREAD_COUNT, 4);
      set(YarnConfiguration.RM_SCHEDULER_CLIENT_THREAD_COUNT, 8);
      set(YarnConfiguration.RM_RESOURCE_TRACKER_CLIENT_THREAD_COUNT, 1);
      setAll(RmSettings.overrides());
    }

    /** Sets a key of any of Hadoop's XML files. */
    public Builder set(String key, Object value) {
      settings.put(key, value.toString());
      return this;
    }

    public Builder setAll(Map<String, String> more) {
      settings.putAll(more);
      return this;
    }

    /** Uses HeddleScheduler. */
    public Builder heddle() {
      return setAll(Scheme.HEDDLE.settings());
    }

    /**
     * Schedules by memory, vcores and the further types named, such as {@code yarn.io/gpu}. Make
     * {@link Resource} objects only once the cluster has started.
     */
    public Builder dominantResources(String... furtherTypes) {
      if (furtherTypes.length > 0) {
        set(YarnConfiguration.RESOURCE_TYPES, String.join(",", furtherTypes));
      }
      return set(
          "yarn.scheduler.capacity.resource-calculator",
          "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator");
    }

    /** Lets no node fall silent and nothing expire, however slow the caller is. */
    public Builder withoutExpiry() {
      // Hadoop refuses more than a third of a day.
      long millis = Duration.ofHours(7).toMillis();
      return set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, millis)
          .set(YarnConfiguration.RM_NM_EXPIRY_INTERVAL_MS, millis)
          .set(YarnConfiguration.RM_AM_EXPIRY_INTERVAL_MS, millis)
          .set(YarnConfiguration.RM_CONTAINER_ALLOC_EXPIRY_INTERVAL_MS, millis);
    }

    /**
     * Takes the scheduler's time from a clock, and handles events only within {@link
     * SimCluster#drain}, on its caller's thread. The same calls then give the same result. Not for
     * a cluster that serves pages.
     */
    public Builder onClock(VirtualClock virtual) {
      clock = virtual;
      // Hadoop stamps heartbeats with the real time.
      return withoutExpiry().set("yarn.scheduler.skip.node.multiplier", 1_000_000);
    }

    /** Keeps applications across {@link SimCluster#restart}. */
    public Builder recoverable() {
      return setAll(RmSettings.recovery());
    }

    /** Starts the web server, at {@code yarn.resourcemanager.webapp.address}. */
    public Builder web() {
      web = true;
      return this;
    }

    /** The physical size that all nodes give. Without it they give none. */
    public Builder machines(Resource size) {
      machine = size;
      return this;
    }

    public Builder hostsPerRack(int hosts) {
      hostsPerRack = hosts;
      return this;
    }

    public SimCluster start() {
      SimCluster cluster = new SimCluster(this);
      try {
        cluster.startRm();
        return cluster;
      } catch (RuntimeException e) {
        cluster.close();
        throw e;
      }
    }
  }
}
