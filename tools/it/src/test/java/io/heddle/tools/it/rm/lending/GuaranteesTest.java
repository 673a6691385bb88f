package io.heddle.tools.it.rm.lending;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.rm.lending.LendingCluster.CAPACITY;
import static io.heddle.tools.it.rm.lending.LendingCluster.LENDING;
import static io.heddle.tools.it.rm.lending.LendingCluster.settings;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.List;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Work that does not borrow fares as it would without lending. */
class GuaranteesTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private static SimCluster.Builder preempting() {
    String prefix = "yarn.resourcemanager.monitor.capacity.preemption.";
    return settings()
        .set(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, true)
        .set(prefix + "monitoring_interval", 3_600_000)
        .set(prefix + "max_wait_before_kill", 0)
        .set(prefix + "natural_termination_factor", 1)
        .set(prefix + "max_ignored_over_capacity", 0);
  }

  @Test
  void ownRoomThatComesFreeBesideBorrowersGoesToAnyoneAndLentRoomToBorrowersOnly() {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings());
    SimApp a = cluster.fill("a");
    SimApp b = cluster.ask("b", 400);
    cluster.run(3);
    List<Container> borrowed = cluster.running(b);
    SimApp c = cluster.ask("c", 1);

    cluster.sim.finish(borrowed.get(0));
    cluster.run(3);
    assertThat(cluster.running(c)).isEmpty();
    assertThat(cluster.running(b)).hasSameSizeAs(borrowed);

    cluster.sim.finish(cluster.running(a).get(0));
    cluster.sim.finish(cluster.running(a).get(1));
    cluster.call(c);
    cluster.call(b);
    assertThat(cluster.running(c)).hasSize(1);
    assertThat(cluster.running(b)).hasSize(borrowed.size() + 1);
  }

  @Test
  void aBorrowerDoesNotCostItsSiblingItsTurn() {
    LendingCluster cluster =
        LendingCluster.start(
            FIXTURE,
            settings()
                .set(CAPACITY + "root.queues", "a,team")
                .set(CAPACITY + "root.team.capacity", 50)
                .set(CAPACITY + "root.team.queues", "borrows,waits")
                .set(CAPACITY + "root.team.borrows.capacity", 1)
                .set(CAPACITY + "root.team.borrows.user-limit-factor", 100)
                .set(CAPACITY + "root.team.borrows.heddle.use-lent-room", true)
                .set(CAPACITY + "root.team.waits.capacity", 99));
    SimApp a = cluster.fill("a");
    SimApp borrows = cluster.ask("borrows", 16);
    cluster.run(3);
    assertThat(cluster.running(borrows)).hasSize(16);
    cluster.call(a, anywhere(400, 4));
    SimApp waits = cluster.ask("waits", 400);

    cluster.running(a).subList(0, 40).forEach(cluster.sim::finish);
    cluster.run(1);

    assertThat(cluster.running(waits)).hasSize(32);
  }

  @ParameterizedTest
  @Tag("every-version")
  @CsvSource({"maximum-capacity, 50, 32", "user-limit-factor, 1, 33"})
  void limitsOnOwnRoomDoNotGrowWithWhatIsBorrowed(String key, String value, int most)
      throws Exception {
    LendingCluster cluster =
        LendingCluster.start(FIXTURE, settings().set(CAPACITY + "root.a." + key, value));
    SimApp c = cluster.fill("c");
    SimApp b = cluster.ask("b", 16);
    cluster.run(3);
    assertThat(cluster.running(b)).hasSize(16);
    cluster.kill(c);
    SimApp a = cluster.ask("a", 400);
    cluster.run(3);

    assertThat(cluster.running(a)).hasSize(most);
  }

  @ParameterizedTest
  @Tag("every-version")
  @CsvSource({"a, 1, 4", "a, 16, 4", "b, 1, 4", "b, 16, 4", "a, 2, 16", "b, 2, 16"})
  void preemptionBringsAGuaranteeAsSoonAndKillsNoMore(String holder, int wanted, int gb) {
    List<Integer> without = roundsAndVictims(false, holder, wanted, gb);
    List<Integer> with = roundsAndVictims(true, holder, wanted, gb);

    assertThat(with.get(0)).as("rounds").isLessThanOrEqualTo(without.get(0));
    assertThat(with.get(1))
        .as("victims")
        .isEqualTo(wanted * gb / 4)
        .isLessThanOrEqualTo(without.get(1));
  }

  @ParameterizedTest
  @CsvSource({"maximum-capacity, 25", "user-limit-factor, 1"})
  void whatAJobHasBorrowedDoesNotKeepItFromPreemptingForItsGuarantee(String key, String value) {
    LendingCluster cluster =
        LendingCluster.start(
            FIXTURE,
            preempting()
                .set(CAPACITY + "root.queues", "a,b")
                .set(CAPACITY + "root.a.capacity", 75)
                .set(CAPACITY + "root.b.capacity", 25)
                .set(CAPACITY + "root.b." + key, value));
    SimApp a = cluster.fill("a");
    SimApp b = cluster.ask("b", 40);
    cluster.run(3);
    int borrowed = cluster.running(b).size();

    for (int round = 0; round < 8; round++) {
      preempt(cluster);
    }

    assertThat(cluster.ended(a)).hasSizeGreaterThanOrEqualTo(4);
    assertThat(cluster.running(b)).hasSize(borrowed + cluster.ended(a).size());
  }

  private static List<Integer> roundsAndVictims(boolean lends, String holder, int wanted, int gb) {
    LendingCluster cluster =
        LendingCluster.start(FIXTURE, preempting().set(LENDING + "enabled", lends));
    SimApp full = cluster.fill(holder);
    SimApp b = cluster.ask("b", lends ? 16 : 0);
    cluster.run(3);
    assertThat(cluster.running(b)).hasSize(lends ? 16 : 0);
    SimApp c = cluster.start("c");
    cluster.call(c, anywhere(wanted, gb));
    int rounds = 0;
    for (; cluster.running(c).size() < wanted; rounds++) {
      assertThat(rounds).isLessThan(30);
      preempt(cluster);
    }
    for (int more = 0; more < 4; more++) {
      preempt(cluster);
    }
    assertThat(cluster.ended(b)).isEmpty();
    return List.of(rounds, cluster.ended(full).size());
  }

  private static void preempt(LendingCluster cluster) {
    // Hadoop's policy kills only in a later millisecond than it warned in.
    long warned = System.currentTimeMillis();
    Await.until("the next millisecond", () -> System.currentTimeMillis() > warned);
    cluster.sim.runPreemptionPolicy();
    cluster.sim.drain();
    cluster.run(1);
  }

  @Test
  @Tag("every-version")
  void aReservationOutlivesTheChangingTotalsAndIsFulfilledFromOwnRoom() {
    LendingCluster cluster = LendingCluster.start(FIXTURE, settings());
    SimApp a = cluster.fill("a");
    SimNode first = cluster.nodes.get(0);
    cluster.sim.finish(cluster.running(a, first).get(0));
    SimApp c = cluster.start("c");
    cluster.run(0.25);
    cluster.sim.finish(cluster.running(a, cluster.nodes.get(1)).get(0));
    cluster.call(c, anywhere(1, 8));
    ContainerId reservation =
        requireNonNull(first.inScheduler()).getReservedContainer().getContainerId();
    SimApp b = cluster.start("b");
    cluster.call(b, anywhere(400, 8));
    cluster.run(3);
    assertThat(cluster.running(b, first)).hasSize(2);
    assertThat(requireNonNull(first.inScheduler()).getReservedContainer().getContainerId())
        .isEqualTo(reservation);

    cluster.sim.finish(cluster.running(a, first).get(0));
    cluster.call(c);
    assertThat(cluster.running(c, first)).hasSize(1);
  }

  @Test
  void aBorrowedContainerThatLazyPreemptionPicksMakesNoRoomForOthers() {
    LendingCluster cluster =
        LendingCluster.start(FIXTURE, settings().set(CAPACITY + "lazy-preemption-enabled", true));
    cluster.fill("a");
    SimApp b = cluster.ask("b", 1);
    cluster.run(3);
    RMContainer victim = cluster.sim.scheduler().getRMContainer(cluster.running(b).get(0).getId());
    cluster.sim.dispatch(
        new ContainerPreemptEvent(
            b.attemptId(), victim, SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE));
    SimApp c = cluster.ask("c", 1);
    cluster.run(3);

    assertThat(cluster.running(b)).isEmpty();
    assertThat(cluster.running(c)).isEmpty();
  }

  /** The child's own key is a percentage, yet its share does not grow with what is lent. */
  @Test
  @Tag("every-version")
  void aPercentageOfAnAbsoluteParentKeepsItsTrueSize() {
    assumeTrue(!VersionInfo.getVersion().startsWith("3.3."), "Hadoop 3.3 cannot mix modes");
    LendingCluster cluster =
        LendingCluster.start(
            FIXTURE,
            settings()
                .set(CAPACITY + "legacy-queue-mode.enabled", false)
                .set(CAPACITY + "root.c.capacity", "[memory=65536,vcores=32]")
                .set(CAPACITY + "root.c.maximum-capacity", "[memory=65536,vcores=32]")
                .set(CAPACITY + "root.c.queues", "child")
                .set(CAPACITY + "root.c.child.capacity", 100)
                .set(CAPACITY + "root.c.child.user-limit-factor", 100));
    SimApp a = cluster.fill("a");
    SimApp b = cluster.ask("b", 16);
    cluster.run(3);
    assertThat(cluster.running(b)).hasSize(16);
    cluster.running(a).forEach(cluster.sim::finish);

    SimApp child = cluster.ask("child", 64);
    cluster.run(1);

    assertThat(cluster.running(child)).hasSize(16);
  }
}
