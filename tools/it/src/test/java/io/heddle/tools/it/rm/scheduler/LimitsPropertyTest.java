package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.request;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.queues.HadoopLedger;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Heddle's {@link Limits} against the stock scheduler, which is asked for containers one at a time.
 * Each partition is one large node, so that nothing but a limit refuses a container.
 */
@Tag("every-version")
class LimitsPropertyTest {
  private static final String LABEL = "x";
  private static final String GPU = "yarn.io/gpu";
  private static final int NODE_GB = 200;
  private static final int STEPS = 150;
  private static final SchedulingMode OWN = SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY;
  private static final Map<String, Double> WEIGHTS =
      Map.of("light", 0.5, "usual", 1.0, "heavy", 2.0);

  /** How a tree gives its capacities. */
  private enum Mode {
    PERCENT,
    ABSOLUTE,
    WEIGHT,
    MIXED
  }

  private final List<String> leaves = new ArrayList<>();
  private final SimCluster.Builder builder =
      SimCluster.builder(Scheme.SINGLE_TUNED).withoutExpiry();
  private Random dice;
  private Mode mode;
  private boolean dominant;
  private SimCluster cluster;
  private LimitsSource source;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("heddle.limits.seeds", 16));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void stockGrantsExactlyWhatTheLimitsAllow(long seed) throws Exception {
    configure(seed);
    try (SimCluster started = builder.start()) {
      cluster = started;
      cluster.admin().addLabel(LABEL, true);
      cluster.addNodes(2, size(NODE_GB, 100, 40));
      cluster.admin().label(cluster.nodes().get(1).host(), LABEL);
      cluster.drain();
      source =
          new LimitsSource(
              cluster.scheduler(), () -> new HadoopLedger(cluster.scheduler()), () -> true);

      for (String user : new TreeSet<>(WEIGHTS.keySet())) {
        aloneAnApplicationGetsAllThatItEverCould(cluster.startApp(any(leaves), user));
      }
      amongOthersEachContainerIsGrantedOrRefusedAsForetold();
    }
  }

  private void aloneAnApplicationGetsAllThatItEverCould(SimApp app) {
    ResourceRequest ask = anyAsk(1000);
    Resource size = ask.getCapability();
    Limits limits = source.inHadoop(ask.getNodeLabelExpression());
    int foretold = 0;
    while (limits.whyNever(attemptOf(app), Resources.multiply(size, foretold + 1), size) == null) {
      foretold++;
    }

    List<Container> granted = new ArrayList<>(app.allocate(ask));
    for (int beat = 0; beat < 3; beat++) {
      cluster.heartbeatAll();
      granted.addAll(app.allocate());
    }

    assertThat(granted.size()).as("%s for %s", ask, describe(app)).isEqualTo(foretold);
    app.finish();
    cluster.drain();
    granted.forEach(cluster::finish);
  }

  private void amongOthersEachContainerIsGrantedOrRefusedAsForetold() {
    List<SimApp> apps = new ArrayList<>();
    leaves.forEach(
        leaf ->
            new TreeSet<>(WEIGHTS.keySet())
                .forEach(user -> apps.add(cluster.startApp(leaf, user))));
    List<Container> running = new ArrayList<>();
    int refusals = 0;
    for (int step = 0; step < STEPS; step++) {
      int chosen = dice.nextInt(apps.size());
      SimApp app = apps.get(chosen);
      // Another user of the queue, who wants a host that does not exist, may shrink this one's
      // limit.
      SimApp rival = apps.get(chosen - chosen % 3 + (chosen + 1) % 3);
      rival.allocate(request(9, 9, "*", dice.nextInt(2), 1, false));
      ResourceRequest ask = anyAsk(1);
      app.allocate(ask);

      Limits limits = source.inHadoop(ask.getNodeLabelExpression());
      FiCaSchedulerApp attempt = attemptOf(app);
      Reason queue = limits.checkQueues(attempt, ask.getCapability(), false);
      Reason user = limits.checkUser(attempt, OWN, false);
      // The limit on masters is read from Hadoop and not worked out.
      boolean allowed =
          !QueueGetters.awaitingAdmission(cluster.scheduler().getQueue(attempt.getQueueName()))
                  .contains(attempt)
              && queue == null
              && user == null
              && limits.fits(ask.getCapability(), limits.unused());
      // Hadoop rounds each type up only after it has chosen the smaller by the largest share.
      Resource rounding =
          Resources.multiply(
              cluster.scheduler().getMinimumResourceCapability(), WEIGHTS.get(attempt.getUser()));
      assertThat(
              limits.isBelow(
                  limits.userCeiling(attempt),
                  Resources.subtract(limits.userLimit(attempt, OWN), rounding)))
          .as(
              "%s has the limit %s, above %s",
              describe(app), limits.userLimit(attempt, OWN), limits.userCeiling(attempt))
          .isFalse();
      cluster.heartbeatAll();

      ask.setNumContainers(0);
      List<Container> granted = app.allocate(ask);
      assertThat(granted)
          .as(
              "step %d: %s for %s; %s; %s",
              step,
              ask,
              describe(app),
              queue == null ? "" : queue.text,
              user == null ? "" : user.text)
          .hasSize(allowed ? 1 : 0);
      running.addAll(granted);
      refusals += allowed ? 0 : 1;
      rival.allocate(request(9, 9, "*", 0, 1, false));
      if (dice.nextInt(3) == 0 && !running.isEmpty()) {
        cluster.finish(running.remove(dice.nextInt(running.size())));
      }
    }
    assertThat(refusals).as("refusals").isBetween(10, STEPS - 10);
  }

  private ResourceRequest anyAsk(int count) {
    ResourceRequest ask =
        SimApp.ask(1, size(1 + dice.nextInt(16), 1 + dice.nextInt(8), dice.nextInt(3)), count);
    ask.setNodeLabelExpression(dice.nextInt(3) == 0 ? LABEL : "");
    return ask;
  }

  private Resource size(int gb, int vcores, long gpus) {
    return dominant
        ? Resource.newInstance(gb * 1024L, vcores, Map.of(GPU, gpus))
        : Resource.newInstance(gb * 1024L, vcores);
  }

  private FiCaSchedulerApp attemptOf(SimApp app) {
    return cluster.scheduler().getApplicationAttempt(app.attemptId());
  }

  private String describe(SimApp app) {
    return attemptOf(app).getUser() + " in " + attemptOf(app).getQueueName() + " (" + mode + ")";
  }

  private void configure(long seed) {
    dice = new Random(seed * 7919);
    dominant = seed % 2 == 1;
    // Hadoop 3.3 has neither weights nor mixed modes.
    mode = Mode.values()[(int) (seed / 2 % (VersionInfo.getVersion().startsWith("3.3.") ? 2 : 4))];
    if (dominant) {
      builder.dominantResources(GPU);
    }
    builder
        .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
        .set(CAPACITY + "legacy-queue-mode.enabled", mode != Mode.MIXED)
        .set(CAPACITY + "root.accessible-node-labels." + LABEL + ".capacity", 100);
    divide("root", 0, 100);
  }

  /** {@code percent} is about what the parent has of a partition. */
  private void divide(String parent, int depth, int percent) {
    List<String> names = new ArrayList<>();
    for (int share : any(List.of(List.of(50, 25, 25), List.of(60, 40), List.of(85, 15)))) {
      String name = parent.substring(parent.lastIndexOf('.') + 1) + names.size();
      String key = CAPACITY + parent + "." + name + ".";
      int own = percent * share / 100;
      Mode kind =
          mode != Mode.MIXED
              ? mode
              : names.isEmpty() ? any(List.of(Mode.ABSOLUTE, Mode.PERCENT)) : Mode.WEIGHT;
      for (String partition : List.of(key, key + "accessible-node-labels." + LABEL + ".")) {
        builder.set(
            partition + "capacity",
            kind == Mode.ABSOLUTE ? amount(own) : share + (kind == Mode.WEIGHT ? "w" : ""));
        if (dice.nextBoolean()) {
          builder.set(
              partition + "maximum-capacity",
              kind == Mode.ABSOLUTE
                  ? amount(own + dice.nextInt(percent - own + 1))
                  : share + dice.nextInt(96 - share));
        }
      }
      builder.set(key + "accessible-node-labels", LABEL);
      names.add(name);
      // Every child must have some share, since Hadoop 3.3 refuses an absolute capacity of 0.
      if (depth < 2 && dice.nextInt(3) > depth && own >= 7) {
        divide(parent + "." + name, depth + 1, own);
      } else {
        builder
            .set(key + "maximum-applications", 100)
            .set(key + "maximum-am-resource-percent", 1)
            .set(key + "user-limit-factor", any(List.of(0.5, 1, 1, 2.5, 10)))
            .set(key + "minimum-user-limit-percent", any(List.of(10, 25, 50)));
        WEIGHTS.forEach(
            (user, weight) -> builder.set(key + "user-settings." + user + ".weight", weight));
        leaves.add(name);
      }
    }
    builder.set(CAPACITY + parent + ".queues", String.join(",", names));
  }

  private String amount(int percent) {
    String gpus = dominant ? "," + GPU + "=" + 40 * percent / 100 : "";
    return "[memory=" + NODE_GB * 1024 * percent / 100 + ",vcores=" + percent + gpus + "]";
  }

  private <T> T any(List<T> choices) {
    return choices.get(dice.nextInt(choices.size()));
  }
}
