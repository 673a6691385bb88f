package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.onHosts;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.LOCALITY_WAIT;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.MAX_RESERVATIONS;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.explain.WaitingAsk;
import io.heddle.rm.placement.Cause;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.VirtualClock;
import io.heddle.tools.it.fixture.Why;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityRequest;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAttributesUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/**
 * A seeded story on a busy cluster with a random tree of queues, three levels deep. Its capacities
 * are percentages, absolute or weights; it has priorities, user limits, a partition and queues
 * created on demand.
 */
final class WalkStory {
  private static final String LABEL = "x";
  private static final int STEPS = 250;
  private static final int NODES = 12;

  private final VirtualClock clock = new VirtualClock();
  private final Random dice;
  private final boolean byHadoop;
  private final int kind;
  private final boolean exclusive;
  private final boolean lazy;

  /** No node reports within a story, so stock's pace would hold all growth up. */
  private final SimCluster.Builder builder = heddle().set("heddle.scheduler.ramp", 0);

  private final List<String> leaves = new ArrayList<>();
  private final List<String> mappings = new ArrayList<>();
  private final List<SimApp> apps = new ArrayList<>();
  private final Map<Container, SimApp> running = new LinkedHashMap<>();
  private final List<String> story = new ArrayList<>();
  private SimCluster cluster;

  /** With {@code byHadoop}, Hadoop's queues give the turns, and everyone is woken at each step. */
  WalkStory(long seed, boolean byHadoop) {
    this.dice = new Random(seed * 7919);
    this.byHadoop = byHadoop;
    this.exclusive = seed % 4 >= 2;
    this.lazy = seed % 5 == 0 || seed % 5 == 2;
    this.kind = (int) (seed % 3);
    if (seed % 2 == 1) {
      builder.dominantResources();
    }
  }

  /** Says who got what after each step. */
  List<String> play() throws Exception {
    configure();
    try (SimCluster started = builder.onClock(clock).start()) {
      cluster = started;
      // Which marked containers Hadoop kills goes by the hash of their ids.
      FieldUtils.writeStaticField(ResourceManager.class, "clusterTimeStamp", 1L, true);

      cluster.admin().addLabel(LABEL, exclusive);
      for (int node = 0; node < NODES; node++) {
        cluster.addNode(Resource.newInstance((24 + dice.nextInt(17)) * 1024L, 16));
      }
      for (SimNode node : cluster.nodes().subList(0, 3)) {
        cluster.admin().label(node.host(), LABEL);
      }
      while (apps.size() < 12) {
        start();
      }
      for (int step = 0; step < STEPS; step++) {
        watch();
        story.add(step + ": " + step());
        cluster.drain();
        // An ask whose commit Hadoop has refused is tried again after 50 ms.
        clock.moveTo(60L * (step + 1));
        if (byHadoop) {
          cluster.dispatch(new NodeAttributesUpdateSchedulerEvent(Map.of()));
        }
        apps.forEach(app -> collect(app, app.allocate()));
        story.add(
            "reserved "
                + cluster.reservedNodes().stream().sorted().map(this::reservationOn).toList());
        if (!byHadoop) {
          everyWaitHasACause();
        }
      }
      assertThat(metric("PassFailures") + metric("PolicyFailures")).isZero();
      return story;
    }
  }

  /** Only this play is surveyed, so a survey that changed a decision would show as a difference. */
  private void everyWaitHasACause() throws IllegalAccessException {
    List<WaitingAsk> asks =
        Why.now(cluster).applications.stream().flatMap(app -> app.asks.stream()).toList();
    assertThat(asks.stream().mapToLong(ask -> ask.count).sum())
        .isEqualTo(
            apps.stream()
                .flatMap(
                    app ->
                        cluster
                            .scheduler()
                            .getPendingResourceRequestsForAttempt(app.attemptId())
                            .stream())
                .filter(ask -> ask.getResourceName().equals(ResourceRequest.ANY))
                .mapToInt(ResourceRequest::getNumContainers)
                .sum());
    assertThat(
            asks.stream()
                .filter(ask -> ask.cause == Cause.NEXT_PASS)
                .map(ask -> ask.size + " " + ask.explanation))
        .as(
            "unexplained after %s%n%s",
            story.subList(story.size() - 2, story.size()), Why.dump(cluster))
        .isEmpty();
  }

  /** A walk that is recorded for the activities API is Hadoop's. This asks for every one. */
  private void watch() throws IllegalAccessException {
    if (byHadoop) {
      Set<NodeId> always =
          new HashSet<>() {
            @Override
            public boolean remove(Object node) {
              return ActivitiesManager.EMPTY_NODE_ID.equals(node);
            }
          };
      FieldUtils.writeField(
          cluster.scheduler().getActivitiesManager(), "activeRecordedNodes", always, true);
    }
  }

  private void configure() {
    builder
        .hostsPerRack(4)
        .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
        .set(YarnConfiguration.MAX_CLUSTER_LEVEL_APPLICATION_PRIORITY, 10)
        // A watched pass walks a full partition, where an ask would begin to hold out, not borrow.
        .set(LOCALITY_WAIT, exclusive && dice.nextBoolean() ? "1h" : "0")
        .set(CAPACITY + "lazy-preemption-enabled", lazy)
        .set(MAX_RESERVATIONS, dice.nextInt(3))
        // Hadoop admits applications by the limit of whichever partition it walked last.
        .set(CAPACITY + "maximum-am-resource-percent", 100)
        .set(CAPACITY + "global-queue-max-application", 100);
    if (kind == 0) {
      builder.set(CAPACITY + "root.accessible-node-labels." + LABEL + ".capacity", 100);
    }
    divide("root", 0, 240);
    builder.set(CAPACITY + "queue-mappings", String.join(",", mappings));
    if (byWeights()) {
      builder.set(CAPACITY + "root.auto-queue-creation-v2.enabled", true);
      for (String parent : List.of("root", "root.*")) {
        builder.set(
            CAPACITY + parent + ".auto-queue-creation-v2.leaf-template.maximum-am-resource-percent",
            100);
      }
      leaves.addAll(List.of("root.new", "root.newer.newest"));
    }
  }

  private boolean byWeights() {
    return kind == 2 && !VersionInfo.getVersion().startsWith("3.3.");
  }

  private void divide(String parent, int depth, int gigabytes) {
    int[] shares = dice.nextBoolean() ? new int[] {50, 25, 25} : new int[] {60, 40};
    List<String> names = new ArrayList<>();
    for (int share : shares) {
      String name =
          (depth == 0 ? "q" : parent.substring(parent.lastIndexOf('.') + 1)) + names.size();
      String path = parent + "." + name;
      String key = CAPACITY + path + ".";
      int own = gigabytes * share / 100;
      int most = share + dice.nextInt(101 - share);
      names.add(name);
      if (kind == 1) {
        builder.set(key + "capacity", "[memory=" + own * 1024 + ",vcores=" + own / 2 + "]");
      } else {

        builder
            .set(key + "capacity", share + (byWeights() ? "w" : ""))
            .set(key + "maximum-capacity", dice.nextBoolean() ? 100 : most);
      }
      builder.set(key + "priority", dice.nextInt(2));
      if (kind == 0) {
        builder
            .set(key + "accessible-node-labels", LABEL)
            .set(key + "accessible-node-labels." + LABEL + ".capacity", share);
      }
      if (depth < 2 && dice.nextInt(3) > depth) {
        divide(path, depth + 1, own);
      } else if (kind == 0 && depth > 0 && names.size() == 2 && leaves.size() < 3) {
        builder
            .set(key + "auto-create-child-queue.enabled", true)
            .set(key + "leaf-queue-template.capacity", 50)
            .set(key + "leaf-queue-template.maximum-am-resource-percent", 100)
            .set(key + "leaf-queue-template.user-limit-factor", 5);
        for (String user : List.of("ann" + name, "bob" + name)) {
          mappings.add("u:" + user + ":" + name + "." + user);
          leaves.add(user);
        }
      } else {
        builder
            .set(key + "ordering-policy", dice.nextBoolean() ? "fifo" : "fair")
            .set(key + "maximum-applications", 100)
            .set(key + "user-limit-factor", 1 + 2 * dice.nextInt(6))
            .set(key + "user-settings.user0.weight", dice.nextBoolean() ? 1 : 0.5)
            .set(key + "minimum-user-limit-percent", 25 << dice.nextInt(3));
        leaves.add(path);
      }
    }
    builder
        .set(CAPACITY + parent + ".queues", String.join(",", names))
        .set(
            CAPACITY + parent + ".ordering-policy",
            dice.nextBoolean() ? "utilization" : "priority-utilization");
  }

  private String step() throws Exception {
    SimApp app = any(apps);
    SimNode node = any(cluster.nodes());
    int event = dice.nextInt(40);
    if (event == 0) {
      apps.remove(app);
      running.values().removeIf(app::equals);
      app.finish();
      cluster.drain();
      cluster.heartbeatAll();
      start();
      return "an application is replaced";
    } else if (event == 1) {
      cluster
          .rm()
          .getClientRMService()
          .updateApplicationPriority(
              UpdateApplicationPriorityRequest.newInstance(
                  app.id(), Priority.newInstance(dice.nextInt(3))));
      return "a priority changes";
    } else if (event < 4) {
      List<String> host = List.of(node.host());
      boolean add = dice.nextBoolean();
      collect(
          app,
          app.blacklist(add ? host : List.of(), add ? List.of() : host).getAllocatedContainers());
      return "a blacklist changes";
    } else if (event < 12 && lazy && !running.isEmpty()) {
      return markOrUnmark(any(List.copyOf(running.keySet())), event > 4);
    } else if (event < 24 && !running.isEmpty()) {
      Container container = any(List.copyOf(running.keySet()));
      SimApp owner = running.remove(container);
      if (dice.nextInt(4) > 0) {
        cluster.finish(container);
      } else {
        collect(
            owner, owner.allocate(List.of(), List.of(container.getId())).getAllocatedContainers());
      }
      return container.getResource() + " ends on " + container.getNodeId();
    }
    return ask(app, node);
  }

  private String markOrUnmark(Container container, boolean mark) {
    RMContainer victim = cluster.scheduler().getRMContainer(container.getId());
    if (victim != null) {
      cluster.dispatch(
          new ContainerPreemptEvent(
              victim.getApplicationAttemptId(),
              victim,
              mark
                  ? SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE
                  : SchedulerEventType.MARK_CONTAINER_FOR_NONKILLABLE));
    }
    return container.getResource()
        + (mark ? " is marked on " : " is spared on ")
        + container.getNodeId();
  }

  private String ask(SimApp app, SimNode node) {
    int id = dice.nextInt(4);
    int count = dice.nextInt(8);
    List<ResourceRequest> asks =
        onHosts(id, count, 1, dice.nextInt(3) > 0, id == 3 ? List.of(node) : List.of());
    ResourceRequest anywhere = asks.get(asks.size() - 1);
    anywhere.setRelaxLocality(id != 3 || anywhere.getRelaxLocality());
    anywhere.setNodeLabelExpression(kind == 0 && id == 2 && dice.nextBoolean() ? LABEL : "");
    for (ResourceRequest line : asks) {
      line.setCapability(Resource.newInstance(new int[] {11, 2, 5, 3}[id] * 1024L, 1 + id % 3));
      line.setPriority(Priority.newInstance(id == 0 ? 1 : 2));
    }
    collect(app, app.allocate(asks));
    return "application " + app.id().getId() + " asks " + id + " for " + count;
  }

  private void start() throws IllegalAccessException {
    watch();
    String queue = any(leaves);
    // A name that is no path is that of a user, who is mapped to a queue of their own.
    boolean mapped = !queue.startsWith("root.");
    String user = mapped ? queue : "user" + dice.nextInt(3);
    SimApp app =
        cluster.submit(user, submission -> submission.setQueue(mapped ? "default" : queue));
    app.register();
    apps.add(app);
  }

  private void collect(SimApp app, List<Container> granted) {
    for (Container container : granted) {
      running.put(container, app);
      story.add(
          app.id().getId() + " got " + container.getResource() + " on " + container.getNodeId());
    }
  }

  private String reservationOn(NodeId node) {
    RMContainer held = cluster.scheduler().getNode(node).getReservedContainer();
    return node.getHost()
        + " by "
        + held.getApplicationAttemptId().getApplicationId().getId()
        + "/"
        + held.getReservedSchedulerKey().getAllocationRequestId();
  }

  private <T> T any(List<T> choices) {
    return choices.get(dice.nextInt(choices.size()));
  }
}
