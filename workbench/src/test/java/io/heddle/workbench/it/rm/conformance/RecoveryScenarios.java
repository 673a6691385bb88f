package io.heddle.workbench.it.rm.conformance;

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
  RecoveryScenarios(Rig rig) {
    super(rig);
  }

  @Test
  void workSurvivesARestart() throws Exception {
    workSurvives(() -> rig.cluster().restart(Map.of()));
  }

  @Test
  void workSurvivesASpellInStandbyAndTheOldSchedulerLeavesNoThreads() throws Exception {
    Set<Thread> old = schedulerThreads();

    workSurvives(rig::becomeStandby);

    rig.until("these have ended: " + old, () -> old.stream().noneMatch(Thread::isAlive));
  }

  private void workSurvives(Interruption interruption) throws Exception {
    rig.nodes(3, 8);
    rig.node(4, Rig.EXCLUSIVE);
    Job managed = rig.start(rig.submitManaged("a", Ask.of(1, 2))).ask(5, 2);
    Job labelled = rig.job("b").ask(Ask.of(3, 1).label(Rig.EXCLUSIVE));
    rig.expect(managed, 5);
    rig.expect(labelled, 3);
    ApplicationId waiting = rig.submitManaged("c", Ask.of(1, 2).label(Rig.EXCLUSIVE));

    interruption.run();
    long earliest = System.currentTimeMillis() + HighAvailabilityTest.RECOVERY_WAIT.toMillis();
    rig.becomeActive();
    rig.cluster().heartbeatAll();
    rig.reconnect();

    // Of the 24 GB, the master and its five containers hold 12.
    List<Container> kept = managed.live();
    rig.expect(managed.ask(20, 1), 5 + 12);
    assertThat(managed.live()).containsAll(kept);
    assertThat(managed.live())
        .filteredOn(container -> !kept.contains(container))
        .as("nothing is granted before the nodes have had time to report")
        .allMatch(
            fresh -> rig.scheduler().getRMContainer(fresh.getId()).getCreationTime() >= earliest);
    assertThat(rig.usedGb("b", Rig.EXCLUSIVE)).isEqualTo(3);

    rig.finish(labelled.live());
    rig.expect(rig.start(waiting).ask(Ask.of(4, 1).label(Rig.EXCLUSIVE)), 2);
  }

  private static Set<Thread> schedulerThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(
            thread ->
                thread
                    .getName()
                    .matches("(?i).*(heddle|AsyncCapacityScheduler|SchedulerEventDispatcher).*"))
        .collect(Collectors.toSet());
  }

  /** Leaves the ResourceManager in standby. */
  private interface Interruption {
    void run() throws IOException;
  }
}
