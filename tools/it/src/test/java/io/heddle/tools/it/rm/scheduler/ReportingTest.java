package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.LOCALITY_WAIT;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.PACK;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.policy;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.LogWatch;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import javax.management.ObjectName;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ApplicationSchedulingConfig;
import org.apache.log4j.Level;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the scheduler tells an operator: its metrics and its log. */
@Tag("every-version")
class ReportingTest {
  @AutoClose private final LogWatch log = new LogWatch("io.heddle.rm", Level.INFO);

  @Test
  void itLogsOneLineAtTheStartAndWarnsOnceOfWhatKeepsHappening() {
    try (SimCluster cluster =
        heddle().setAll(policy("tight", PACK)).set(LOCALITY_WAIT, "7s").start()) {
      cluster.addNodes(4, gb(64));
      SimApp app =
          cluster.submit(
              "user",
              submission ->
                  submission.setApplicationSchedulingPropertiesMap(
                      Map.of(
                          ApplicationSchedulingConfig.ENV_MULTI_NODE_SORTING_POLICY_CLASS,
                          "typo\nFATAL forged")));
      app.register();
      app.allocate(anywhere(1000, 8));
      for (int round = 0; round < 10; round++) {
        cluster.heartbeatAll();
      }
    }

    assertThat(log.lines().stream().flatMap(String::lines))
        .filteredOn(line -> !line.startsWith("INFO heddle-history "))
        .satisfiesExactly(
            first ->
                assertThat(first)
                    .startsWith("INFO HeddleScheduler")
                    .contains("locality-wait=7000ms", "tight (" + PACK, "default policy=tight"),
            second -> assertThat(second).startsWith("WARN").contains("'typo?FATAL forged'"));
  }

  @Test
  void eachPlacementCanBeLoggedAndIsCounted() {
    try (LogWatch placements = new LogWatch("io.heddle.rm.placements", Level.DEBUG);
        SimCluster cluster = heddle().start()) {
      SimNode node = cluster.addNodes(4, gb(64)).get(2);
      SimApp app = cluster.startApp("default");

      Container local = fill(app, node, 1, 4).get(0);
      app.allocate(anywhere(2, 4));

      assertThat(String.join("\n", placements.lines()))
          .contains(
              "Placed "
                  + local.getId()
                  + " on "
                  + node.id()
                  + " policy=spread locality=NODE_LOCAL");
      assertThat(metric("Placements")).isEqualTo(3);
      assertThat(metric("PlacementsByPolicy.spread")).isEqualTo(3);
      assertThat(metric("PlacementsNodeLocal")).isEqualTo(1);
      assertThat(metric("PlacementsOffSwitch")).isEqualTo(2);
      assertThat(metric("SameCallGrants")).isEqualTo(3);
      assertThat(metric("PassNumOps")).isEqualTo(2);
      assertThat(metric("LockWaitNumOps")).isEqualTo(2);
    }
  }

  @Test
  void theMetricsAreInJmxWhileTheResourceManagerIsActive() throws Exception {
    ObjectName beans = new ObjectName("Hadoop:name=HeddleScheduler*,*");
    Supplier<Set<ObjectName>> published =
        () -> ManagementFactory.getPlatformMBeanServer().queryNames(beans, null);
    try (SimCluster cluster = heddle().start()) {
      assertThat(published.get()).hasSize(1);

      cluster.restart(Map.of());
      cluster.addNodes(2, gb(64));
      cluster.startApp("default").allocate(anywhere(2, 4));

      assertThat(published.get()).hasSize(1);
      assertThat(metric("Placements")).isEqualTo(2);
      assertThat(
              ManagementFactory.getPlatformMBeanServer()
                  .getAttribute(published.get().iterator().next(), "tag.Context"))
          .isEqualTo("yarn");
    }
    assertThat(published.get()).isEmpty();
  }
}
