package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.VirtualClock;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;

/** Preemption's rounds come six times as far apart as they are set to, so its plans run late. */
class LateRoundsTest {
  private static final int SECONDS_PER_ROUND = 18;

  @Test
  void killsPauseOnceAGangHasGivenTheirRoomBackThreeTimes() {
    VirtualClock clock = new VirtualClock();
    try (SimCluster cluster =
        twoQueues()
            .onClock(clock)
            .set(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, true)
            .set("yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill", 0)
            .start()) {
      cluster.scheduler().getSchedulingMonitorManager().getAvailableSchedulingMonitor().stop();
      cluster.addNode(gb(32));
      SimApp borrower = cluster.startApp("a");
      assertThat(borrower.await(8, anywhere(1000, 4))).hasSize(8);
      SimApp gang =
          cluster.submit(
              "user",
              app -> {
                app.setQueue("b");
                app.setApplicationTags(Set.of("heddle.gang=2", "heddle.gang.timeout=20s"));
              });
      gang.register();
      gang.allocate(anywhere(2, 8));

      List<Integer> killedAt = new ArrayList<>();
      long start = clock.millis();
      for (int second = 1; second <= 600; second++) {
        clock.moveTo(start + second * 1000L);
        if (second % SECONDS_PER_ROUND == 0) {
          cluster.runPreemptionPolicy();
          cluster.drain();
        }
        cluster.heartbeatAll();
        int now = second;
        borrower.allocate(List.of(), List.of()).getCompletedContainersStatuses().stream()
            .filter(ended -> ended.getExitStatus() == ContainerExitStatus.PREEMPTED)
            .forEach(ended -> killedAt.add(now));
        assertThat(gang.allocate()).isEmpty();
      }

      assertThat(killedAt).as("two victims make room for one member").hasSize(3 * 2);
    }
  }
}
