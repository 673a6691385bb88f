package io.heddle.tools.bench.busy;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.LeafQueue;

/** The nodes, queues and applications of one case under one scheme. */
final class BusyCluster implements AutoCloseable {
  static final int NODE_GB = 64;
  static final int PARENTS = 10;

  /** Hadoop's default. */
  private static final int RPC_HANDLERS = 50;

  private static final String CAPACITY = CapacitySchedulerConfiguration.PREFIX;

  /** Every application has both caps, a demand and a preference. Seven nodes in ten are spot. */
  static final Scheme WITH_RULES =
      Scheme.HEDDLE
          .named("heddle-rules", "Heddle with rules")
          .with(CAPACITY + "root.heddle.max-per-host", 2)
          .with(CAPACITY + "root.heddle.max-per-rack", 20)
          .with(CAPACITY + "root.heddle.nodes.require", "lifecycle!=retiring")
          .with(CAPACITY + "root.heddle.nodes.prefer", "lifecycle=spot");

  static final Scheme WITH_ORDER =
      Scheme.HEDDLE
          .named("heddle-order", "Heddle with least work first")
          .with(CAPACITY + "root.heddle.order", "least-work");

  /** Every node has the listener, and reports each container's use. */
  static final Scheme WITH_REPORTS = Scheme.HEDDLE.named("heddle-reports", "Heddle with reports");

  /**
   * The control for that. Its nodes burden this JVM's collector with the same reports, and drop
   * them.
   */
  static final Scheme WITH_UNSENT_REPORTS =
      Scheme.HEDDLE.named("heddle-unsent", "Heddle with unsent reports");

  static final Duration LENDING_WINDOW = Duration.ofSeconds(10);

  /** Every application may borrow. The times are short, since a step's second passes quickly. */
  static final Scheme WITH_LENDING =
      Scheme.HEDDLE
          .named("heddle-lending", "Heddle with lending")
          .with("heddle.scheduler.lending.enabled", true)
          .with("heddle.scheduler.lending.window", LENDING_WINDOW.toSeconds() + "s")
          .with("heddle.scheduler.lending.warm-up", "1s")
          .with(CAPACITY + "root.heddle.use-lent-room", true);

  final SimCluster sim;
  final Scheme scheme;
  final BusyCase busy;
  final Shape shape;

  /** The CPU time that nodes have spent on making their reports of use. */
  final LongAdder listenersNanos = new LongAdder();

  /** Starts with all nodes and queues, and no application. */
  BusyCluster(Scheme scheme, BusyCase busy, Shape shape) {
    this(scheme, busy, shape, UnaryOperator.identity());
  }

  BusyCluster(
      Scheme scheme, BusyCase busy, Shape shape, UnaryOperator<SimCluster.Builder> customise) {
    this.scheme = scheme;
    this.busy = busy;
    this.shape = shape;
    // Hadoop recomputes every queue for each node that joins, so all but one queue come later.
    SimCluster.Builder builder =
        SimCluster.builder(scheme)
            .withoutExpiry()
            .set(YarnConfiguration.RM_SCHEDULER_CLIENT_THREAD_COUNT, RPC_HANDLERS)
            .set("ipc.client.connection.maxidletime", Duration.ofHours(1).toMillis())
            // No application waits to be admitted.
            .set(CAPACITY + "maximum-applications", 100_000_000)
            .set(CAPACITY + "maximum-am-resource-percent", 1000)
            .set(CAPACITY + "root.queues", "p0")
            .set(CAPACITY + "root.p0.capacity", 100)
            .set(CAPACITY + "root.p0.queues", "q0")
            .set(CAPACITY + "root.p0.q0.capacity", 100);
    if (busy.hasConstraints()) {
      builder.set(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, "scheduler");
    }
    if (scheme.equals(PageCost.WITH_PAGE)) {
      builder.web();
    }
    sim = customise.apply(builder).start();
    try {
      sim.addNodes(shape.nodes(), Resource.newInstance(NODE_GB * 1024, NODE_GB));
      if (scheme.equals(WITH_RULES)) {
        label();
      }
      sim.nodes().forEach(this::equip);
      refresh(queues());
    } catch (RuntimeException e) {
      sim.close();
      throw e;
    }
  }

  /** Turns preemption on. The caller runs its rounds. */
  static SimCluster.Builder preempting(SimCluster.Builder builder) {
    return builder
        .set(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, true)
        .set(
            CapacitySchedulerConfiguration.PREEMPTION_MONITORING_INTERVAL,
            Duration.ofHours(1).toMillis());
  }

  SimNode addNodeLike(SimNode old) {
    SimNode node = sim.addNode(old.capacity());
    if (scheme.equals(WITH_RULES)) {
      sim.admin().setAttribute(List.of(node.host()), "lifecycle", "spot");
    }
    equip(node);
    return node;
  }

  private void equip(SimNode node) {
    if (scheme.equals(WITH_LENDING)) {
      reportHalfUsed(node);
    } else if (scheme.equals(WITH_REPORTS) || scheme.equals(WITH_UNSENT_REPORTS)) {
      ReportingNode.attachTo(node, scheme.equals(WITH_REPORTS), listenersNanos);
    }
  }

  /** Starts the applications, in the queues in turn, for users drawn with a fixed seed. */
  List<SimApp> startApps() {
    Random dice = new Random(1);
    List<SimApp> apps = new ArrayList<>();
    for (int i = 0; i < shape.apps(); i++) {
      String queue = "q" + i % shape.queues();
      apps.add(sim.submit("user" + dice.nextInt(shape.users()), app -> app.setQueue(queue)));
    }
    apps.forEach(SimApp::register);
    int waiting =
        IntStream.range(0, shape.queues())
            .map(
                leaf ->
                    ((LeafQueue) sim.scheduler().getQueue("q" + leaf)).getNumPendingApplications())
            .sum();
    if (waiting > 0) {
      throw new ClusterException(waiting + " applications were not admitted");
    }
    return apps;
  }

  /**
   * Makes Heddle's waits last as many steps as they would last seconds. Stock counts its own in
   * heartbeats. Left alone, a faster Heddle would wait for more steps and find more local nodes.
   */
  void scaleWaitsTo(Duration step) {
    if (scheme.usesHeddleScheduler()) {
      long millis = Math.max(1, step.toMillis());
      refresh(
          Map.of(
              "heddle.scheduler.locality-wait", millis + "ms",
              "heddle.scheduler.reservations.patience", 30 * millis + "ms"));
    }
  }

  /** The share of the cluster's memory that containers hold. Reservations do not count. */
  double fullness() {
    return sim.scheduler().getRootQueueMetrics().getAllocatedMB()
        / (shape.nodes() * NODE_GB * 1024.0);
  }

  /** Refuses a figure that was measured on less than the whole cluster. */
  void requireAllNodes() {
    int lost = shape.nodes() - sim.scheduler().getAllNodes().size();
    // A draining node that falls idle leaves before it is replaced.
    if (lost > shape.nodes() / 200) {
      throw new ClusterException(lost + " nodes were lost during the run");
    }
  }

  @Override
  public void close() {
    sim.close();
  }

  /** Equal leaves under equal parents. Half are FIFO and half are fair. */
  private Map<String, String> queues() {
    Map<String, String> settings = new HashMap<>();
    int perParent = shape.queues() / PARENTS;
    settings.put(CAPACITY + "root.queues", names("p", 0, PARENTS));
    for (int parent = 0; parent < PARENTS; parent++) {
      String path = CAPACITY + "root.p" + parent;
      settings.put(path + ".capacity", "" + 100 / PARENTS);
      settings.put(path + ".queues", names("q", parent * perParent, perParent));
    }
    for (int leaf = 0; leaf < shape.queues(); leaf++) {
      String path = CAPACITY + "root.p" + leaf / perParent + ".q" + leaf;
      settings.put(path + ".capacity", "" + 100.0 / perParent);
      settings.put(path + ".ordering-policy", (leaf + leaf / 10) % 2 == 0 ? "fifo" : "fair");
      settings.put(path + ".user-limit-factor", "" + shape.queues());
      if (busy == BusyCase.LIMITS && leaf % 10 < 4) {
        // A share of the whole cluster, just above the guarantee so that no rounding undercuts it.
        settings.put(path + ".maximum-capacity", "" + 101.0 / shape.queues());
      } else if (busy == BusyCase.LIMITS && leaf % 10 < 9) {
        // Its users together may have about half of the guarantee.
        double users = Math.max(1, Math.min(shape.users(), shape.apps() / shape.queues()));
        settings.put(path + ".user-limit-factor", "" + 0.5 / users);
      }
    }
    return settings;
  }

  private void reportHalfUsed(SimNode node) {
    node.claimGuard();
    int halfMb = (int) (512 * busy.sizesGb().stream().mapToInt(gb -> gb).average().orElseThrow());
    node.report(
        status -> {
          // No two samples are alike.
          int mb = 1 + status.getResponseId() % 2 + halfMb * status.getContainersStatuses().size();
          ResourceUtilization used = ResourceUtilization.newInstance(mb, 0, 0);
          status.setNodeUtilization(used);
          status.setContainersUtilization(used);
        });
  }

  private void label() {
    List<SimNode> nodes = sim.nodes();
    IntStream.range(0, nodes.size())
        .boxed()
        .collect(
            Collectors.groupingBy(
                i -> i % 10 < 7 ? "spot" : "on-demand",
                Collectors.mapping(i -> nodes.get(i).host(), Collectors.toList())))
        .forEach((lifecycle, hosts) -> sim.admin().setAttribute(hosts, "lifecycle", lifecycle));
  }

  private static String names(String prefix, int first, int count) {
    return IntStream.range(first, first + count)
        .mapToObj(number -> prefix + number)
        .collect(Collectors.joining(","));
  }

  private void refresh(Map<String, String> changes) {
    ClusterException.attempt(
        "refresh the queues",
        () -> {
          sim.refreshQueues(changes);
          return changes;
        });
  }
}
