package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.constrained;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.NODE;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.PlacementTargets.allocationTag;
import static org.apache.hadoop.yarn.api.resource.PlacementConstraints.targetNotIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.heddle.rm.feature.autoscale.HostAdvice;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which hosts are to be added, and which must stay. */
@Tag("every-version")
class HostAdviceTest extends ScaledCluster {
  private static final String TWO_QUEUES = "root.queues=default,other";

  @Test
  void theOnlyHostForMastersIsNotOffered() {
    start(AM_RULE);
    host("on-demand");
    SimNode spot = host("spot");
    assertThat(advice().empty).containsExactly(spot.host());

    host("on-demand");
    assertThat(advice().empty).hasSize(2).contains(spot.host());
  }

  @Test
  void aMasterThatWaitsBesideAnEmptySpotHostNeedsOneThatIsNotSpot() {
    start(AM_RULE);
    fill(job(), host("on-demand"), 1, 64);
    host("spot");
    host("spot");
    managed(1);

    assertThat(advice().add)
        .extracting(
            order -> order.count, order -> order.attributes, order -> order.size.get("memory-mb"))
        .containsExactly(tuple(1L, Map.of("lifecycle", "on-demand"), 65_536L));
  }

  @Test
  void aKindIsStillAdvisedWhenItsLastHostHasGone() throws Exception {
    start(
        "root.default.accessible-node-labels=big",
        "root.accessible-node-labels.big.capacity=100",
        "root.default.accessible-node-labels.big.capacity=100");
    cluster.admin().addLabel("big", true);
    hosts(1);
    SimNode big = cluster.addNode(gb(32));
    cluster.admin().label(big.host(), "big");
    cluster.admin().setAttribute(List.of(big.host()), "disk", "ssd");
    cluster.admin().mark(big.host(), true);
    cluster.admin().decommission(big.id());
    cluster.heartbeatUntil("it has gone", () -> big.inScheduler() == null);
    ResourceRequest ask = anywhere(5, 16);
    ask.setNodeLabelExpression("big");
    job("heddle.nodes.require=disk=ssd").allocate(ask);

    assertThat(advice().add)
        .extracting(order -> order.count, order -> order.partition, order -> order.attributes)
        .containsExactly(tuple(3L, "big", Map.of("disk", "ssd")));
  }

  /** Stock refuses an ask that is larger than every node, which ends most jobs. */
  @ParameterizedTest
  @CsvSource({"true, 64", "false, 8"})
  void aJobCanStillAskForTheLastLargeHostThatWasScaledAway(boolean marked, long mostGb) {
    start();
    cluster.addNode(gb(8));
    SimNode large = hosts(1).get(0);
    if (marked) {
      cluster.admin().mark(large.host(), true);
    }
    cluster.admin().decommission(large.id());
    cluster.heartbeatUntil("it has gone", () -> large.inScheduler() == null);

    assertThat(cluster.scheduler().getMaximumResourceCapability("default").getMemorySize())
        .isEqualTo(mostGb * 1024);
    if (marked) {
      job().allocate(anywhere(2, 64));
      assertThat(advice().add)
          .extracting(order -> order.count, order -> order.size.get("memory-mb"))
          .containsExactly(tuple(2L, 65_536L));
    }
  }

  @Test
  void theConfiguredMaximumAllocationStillHolds() {
    start("yarn.scheduler.maximum-allocation-mb=32768");
    cluster.addNode(gb(8));
    SimNode large = hosts(1).get(0);
    cluster.admin().mark(large.host(), true);
    cluster.admin().decommission(large.id());
    cluster.heartbeatUntil("it has gone", () -> large.inScheduler() == null);

    assertThat(cluster.scheduler().getMaximumResourceCapability().getMemorySize())
        .isEqualTo(32_768);
  }

  /** Or the kind would change with each host that joins, and no order would ever be filled. */
  @Test
  void anAttributeThatDiffersIsOrderedOnlyForAnAskThatMindsIt() {
    start();
    for (String id : List.of("i-1", "i-2")) {
      SimNode host = hosts(1).get(0);
      cluster.admin().setAttribute(List.of(host.host()), "instance", id);
      fill(job(), host, 1, 64);
    }
    job().allocate(anywhere(2, 64));
    job("heddle.nodes.require=Instance=i-2").allocate(anywhere(1, 64));

    assertThat(advice().add)
        .extracting(order -> order.count, order -> order.attributes)
        .containsExactlyInAnyOrder(tuple(2L, Map.of()), tuple(1L, Map.of("instance", "i-2")));
  }

  @Test
  void aClusterThatNeverHadAHostAsksForOneWithWhatItsQueueRequires() {
    start(
        "root.heddle.am.nodes.require=lifecycle=on-demand",
        "heddle.scheduler.autoscale.horizon=5m");
    assertThat(advice().add).isEmpty();
    managed(1);
    managed(1);

    assertThat(advice().add)
        .extracting(order -> order.count, order -> order.attributes)
        .containsExactly(tuple(1L, Map.of("lifecycle", "on-demand")));
  }

  @Test
  void aJobsMistypedRuleBuysNothing() {
    start();
    SimNode host = host("spot");
    job("heddle.nodes.require=lifecycle=sopt").allocate(anywhere(3, 8));

    HostAdvice advice = advice();
    assertThat(advice.add).isEmpty();
    assertThat(advice.partitions.get(0).containersFittingNoNode).isEqualTo(3);
    assertThat(advice.empty).containsExactly(host.host());
  }

  @ParameterizedTest
  @CsvSource({"0", "5m"})
  void aGangOfSixOnFourHostsNeedsTwoMoreAndKeepsTheFour(String horizon) {
    start("heddle.scheduler.autoscale.horizon=" + horizon);
    hosts(4);
    SimApp gang = job("heddle.gang=6");
    gang.allocate(anywhere(6, 64));

    HostAdvice advice = advice();
    assertThat(advice.hostsNeeded).isEqualTo(2);
    assertThat(advice.empty).isEmpty();
    assertThat(advice.mark).isEmpty();

    hosts(2);
    pass(2);
    assertThat(gang.await(6)).hasSize(6);
  }

  @ParameterizedTest
  @CsvSource({"heddle.max-per-host=1, 4, 2", "heddle.max-per-rack=4, 4, 0"})
  void capsDecideHowManyHostsHelp(String tag, int granted, long needed) {
    start();
    hosts(4);
    job(tag).await(granted, anywhere(6, 1));

    assertThat(advice().hostsNeeded).isEqualTo(needed);
  }

  @Test
  void soDoesAntiAffinity() {
    start();
    hosts(4);
    job().send(constrained(6, 1, targetNotIn(NODE, allocationTag("mine"))));

    assertThat(advice().hostsNeeded).isEqualTo(2);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "its maximum | root.default.maximum-capacity=[memory=65536,vcores=64] | 3",
        "its user's limit | root.default.user-limit-factor=1 | 2"
      })
  void aQueueAtAnAbsoluteLimitNeedsNoHost(String limit, String setting, int empty) {
    start(
        TWO_QUEUES,
        "root.default.capacity=[memory=65536,vcores=64]",
        "root.other.capacity=[memory=65536,vcores=64]",
        "root.default.user-limit-factor=100",
        setting);
    hosts(4);
    job().allocate(anywhere(50, 32));

    HostAdvice advice = advice();
    assertThat(advice.hostsNeeded).isZero();
    assertThat(advice.empty).hasSize(empty);
  }

  /**
   * Hadoop compares only the largest shares of the cluster. So each host that is rich in memory
   * would let the user pass the amount a little further, while nearly all of that host stood idle.
   */
  @ParameterizedTest
  @CsvSource({"100, 1", "25, 100"})
  void noHostIsBoughtToGetRoundAnAmount(int leastPercent, int factor) {
    start(
        TWO_QUEUES,
        "yarn.scheduler.capacity.resource-calculator=" + DominantResourceCalculator.class.getName(),
        "root.default.capacity=[memory=262144,vcores=64]",
        "root.other.capacity=[memory=262144,vcores=64]",
        "root.default.minimum-user-limit-percent=" + leastPercent,
        "root.default.user-limit-factor=" + factor);
    cluster.addNodes(20, Resource.newInstance(65_536, 16));
    cluster.addNode(Resource.newInstance(524_288, 16));
    cluster.heartbeatAll();
    SimApp other =
        cluster.submit(
            "other", one -> one.setApplicationTags(Set.of("heddle.nodes.require=os=none")));
    other.register();
    other.allocate(anywhere(1, 1));
    assertThat(job().allocate(anywhere(40, 32))).hasSizeBetween(2, 12);

    assertThat(advice().hostsNeeded).isZero();
  }

  /** Of 256 GB the queue may have 64, and wants 128. Its user may pass a limit by one container. */
  @ParameterizedTest
  @CsvSource({"25, 100, 4", "100, 1, 2"})
  void aLimitThatIsAShareGrowsWithTheCluster(int maximum, int factor, int needed) {
    start(
        TWO_QUEUES,
        "root.default.capacity=25",
        "root.other.capacity=75",
        "root.default.maximum-capacity=" + maximum,
        "root.default.user-limit-factor=" + factor);
    hosts(4);
    SimApp app = job();
    int first = app.allocate(anywhere(4, 32)).size();

    HostAdvice advice = advice();
    assertThat(advice.hostsNeeded).isEqualTo(needed);
    assertThat(advice.empty).isEmpty();

    hosts(needed - 1);
    assertThat(advice().hostsNeeded).isOne();
    hosts(1);
    assertThat(app.await(4 - first)).hasSize(4 - first);
    assertThat(advice().hostsNeeded).isZero();
  }

  /**
   * The queue is guaranteed half, and beside a user whom no host suits, another may have a quarter
   * of that. To pass 96 GB by a container takes 768 GB.
   */
  @Test
  void aUserWhoGoesOnAskingLowersAnothersLimit() {
    start(
        TWO_QUEUES,
        "root.default.capacity=50",
        "root.other.capacity=50",
        "root.default.minimum-user-limit-percent=25");
    hosts(2);
    SimApp other =
        cluster.submit(
            "other", one -> one.setApplicationTags(Set.of("heddle.nodes.require=os=none")));
    other.register();
    other.allocate(anywhere(1, 1));
    SimApp app = job();
    app.await(1, anywhere(4, 32));

    assertThat(advice().hostsNeeded).isEqualTo(10);
    hosts(9);
    assertThat(advice().hostsNeeded).isOne();
    hosts(1);
    assertThat(app.await(3)).hasSize(3);
    assertThat(advice().hostsNeeded).isZero();
  }

  @Test
  void applicationsThatAwaitAdmissionAreDemand() {
    start("root.default.maximum-am-resource-percent=0.125");
    hosts(1);
    List<SimApp> apps = List.of(managed(8), managed(8), managed(8));

    assertThat(advice().hostsNeeded).isEqualTo(2);
    hosts(1);
    assertThat(advice().empty).isEmpty();
    hosts(1);
    apps.forEach(SimApp::register);
    assertThat(advice().hostsNeeded).isZero();
  }

  @Test
  void silentHostsGiveNoRoomAndAreListed() throws Exception {
    start();
    List<SimNode> hosts = hosts(5);
    SimApp app = job();
    fill(app, hosts.get(0), 1, 64);
    hosts.get(4).reportHealth(false);
    cluster.heartbeatAll();
    for (SimNode reclaimed : hosts.subList(1, 4)) {
      reclaimed.silence();
      reclaimed.backdateHeartbeat(Duration.ofDays(2_000_000));
    }
    app.allocate(anywhere(6, 32));

    HostAdvice advice = advice();
    assertThat(advice.hostsNeeded).isEqualTo(3);
    assertThat(advice.empty).isEmpty();
    assertThat(advice.inService).containsExactly(hosts.get(0).host());
    assertThat(advice.broken)
        .map(host -> host.state)
        .containsExactly("silent", "silent", "silent", "unhealthy");
  }

  /** 200 containers of 16 GB wait beside one full host. Four have just ended, after one life. */
  @ParameterizedTest
  @CsvSource({"0, 60, 50, 50", "5m, 60, 8, 12", "5m, 10, 1, 2", "5m, 3600, 50, 50"})
  void aHorizonAsksForTheWorkAndNotForEachContainer(String horizon, int life, int least, int most) {
    start("heddle.scheduler.autoscale.horizon=" + horizon);
    hosts(1);
    SimApp app = job();
    List<Container> running = started(app.await(4, anywhere(216, 16)));
    for (int wave = 0; wave < 3; wave++) {
      pass(life);
      running.forEach(cluster::finish);
      running = started(app.await(4));
    }

    assertThat(advice().hostsNeeded).isBetween((long) least, (long) most);
  }

  @Test
  void workThatTheHostsWillEndInTimeNeedsNoMoreUntilTheEstimateFails() {
    start("heddle.scheduler.autoscale.horizon=5m");
    hosts(1);
    started(job().await(4, anywhere(8, 16)));
    pass(10);
    assertThat(advice().hostsNeeded).isZero();

    pass(300);
    assertThat(advice().hostsNeeded).isOne();
  }
}
