package io.heddle.tools.it.rm.conformance;

import static io.heddle.tools.it.rm.conformance.ScenarioSettings.EXCLUSIVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.junit.jupiter.api.Test;

/** Work-preserving restarts and HA transitions, which both give the RM a new scheduler. */
abstract class RecoveryScenarios extends Scenarios {
  @Test
  void workSurvivesARestart() throws Exception {
    workSurvives(() -> cluster.sim().restart(Map.of()));
  }

  @Test
  void workSurvivesASpellInStandbyAndTheOldSchedulerLeavesNoThreads() throws Exception {
    Set<Thread> old = schedulerThreads();

    workSurvives(cluster.admin()::becomeStandby);

    cluster.until("these have ended: " + old, () -> old.stream().noneMatch(Thread::isAlive));
  }

  private void workSurvives(Interruption interruption) throws Exception {
    cluster.nodes(3, 8);
    cluster.node(4, EXCLUSIVE);
    Job managed = cluster.start(cluster.submitManaged("a", Ask.of(1, 2))).ask(5, 2);
    Job labelled = cluster.job("b").ask(Ask.of(3, 1).label(EXCLUSIVE));
    cluster.expect(managed, 5);
    cluster.expect(labelled, 3);
    ApplicationId waiting = cluster.submitManaged("c", Ask.of(1, 2).label(EXCLUSIVE));

    interruption.run();
    long earliest = System.currentTimeMillis() + HighAvailabilityTest.RECOVERY_WAIT.toMillis();
    cluster.admin().becomeActive();
    cluster.sim().heartbeatAll();
    cluster.reconnect();

    // Of the 24 GB, the master and its five containers hold 12.
    List<Container> kept = managed.live();
    cluster.expect(managed.ask(20, 1), 5 + 12);
    assertThat(managed.live()).containsAll(kept);
    assertThat(managed.live())
        .filteredOn(container -> !kept.contains(container))
        .as("nothing is granted before the nodes have had time to report")
        .allMatch(
            fresh ->
                cluster.scheduler().getRMContainer(fresh.getId()).getCreationTime() >= earliest);
    assertThat(cluster.usedGb("b", EXCLUSIVE)).isEqualTo(3);

    cluster.finish(labelled.live());
    cluster.expect(cluster.start(waiting).ask(Ask.of(4, 1).label(EXCLUSIVE)), 2);
  }

  private static Set<Thread> schedulerThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(
            thread ->
                thread
                    .getName()
                    .matches("(?i).*(heddle|AsyncCapacityScheduler|SchedulerEventDispatcher).*"))
        // These are of another test's NodeManager.
        .filter(thread -> !thread.getName().matches("heddle-(measure|files|signal)"))
        .collect(Collectors.toSet());
  }

  /** Leaves the ResourceManager in standby. */
  private interface Interruption {
    void run() throws IOException;
  }
}
