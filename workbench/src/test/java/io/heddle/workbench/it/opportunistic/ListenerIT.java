package io.heddle.workbench.it.opportunistic;

import static io.heddle.workbench.cluster.Master.ask;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.heddle.workbench.cluster.ClusterException;
import io.heddle.workbench.cluster.local.Daemon;
import io.heddle.workbench.cluster.local.GatedJob;
import io.heddle.workbench.cluster.local.GatedJob.Failure;
import io.heddle.workbench.cluster.local.Installation;
import io.heddle.workbench.cluster.local.LocalApp;
import io.heddle.workbench.cluster.local.LocalCluster;
import io.heddle.workbench.cluster.local.Processes;
import io.heddle.workbench.cluster.local.RemoteMaster;
import io.heddle.workbench.cluster.sim.SimApp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** What the proxy and the queue do to jobs, on one real NodeManager of 4 GB and 4 vcores. */
@Tag("long")
@Tag("every-version")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ListenerIT {
  private final List<GatedJob> jobs = new ArrayList<>();
  private LocalCluster cluster;
  private Daemon node;

  @BeforeAll
  void startCluster() {
    cluster =
        LocalCluster.builder()
            .nodes(1)
            .recoverable()
            .set(YarnConfiguration.NM_VCORES, 4)
            .set("yarn.scheduler.capacity.maximum-am-resource-percent", 1)
            .set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 100)
            .start();
    node = cluster.node("host1");
  }

  @AfterAll
  void stopCluster() {
    cluster.close();
  }

  @AfterEach
  void stopMasters() throws Exception {
    for (GatedJob job : jobs) {
      cluster.yarn().killApplication(job.master().app().id());
    }
    jobs.forEach(GatedJob::close);
    jobs.clear();
  }

  @Test
  void aJobThatKnowsNothingOfHeddleFillsTheNodeAndOutlivesItsRestart() {
    GatedJob job = keep(RemoteMaster.start(cluster, LocalApp::optOut));
    assertThat(job.master().isProxied()).isFalse();

    // With the AM, these take all the memory and twice the vcores.
    job.ask(SimApp.ask(1, Resource.newInstance(512, 1), 7));
    job.awaitStarted(7);
    awaitStates(8, 0);
    restartNode();
    awaitStates(8, 0);

    job.finish(7);
    assertThat(job.failures()).isEmpty();
  }

  @Test
  void runningAndQueuedOpportunisticContainersKeepTheirPlacesOverARestart() {
    GatedJob job = keep(RemoteMaster.start(cluster, submission -> {}));
    assertThat(job.master().isProxied()).isTrue();
    job.ask(ask(1, 1024, 6));
    job.awaitGranted(6);
    job.awaitStarted(3);
    job.attach(Installation.home().resolve("LICENSE"));
    job.ask(ask(2, 1024, 1));
    job.awaitGranted(7);
    awaitStates(1 + 3, 4);
    job.release(job.granted().subList(5, 6));
    awaitStates(1 + 3, 3);

    // The released one stays away. The last one would start without its file, and is handed back.
    restartNode();
    awaitStates(1 + 3, 2);

    assertThat(job.started()).isEqualTo(3);
    job.finish(7);
    assertThat(job.started()).isEqualTo(5);
    assertThat(job.failures())
        .extracting(Failure::id, Failure::exitStatus)
        .containsExactly(tuple(job.granted().get(6).getId(), ContainerExitStatus.PREEMPTED));
  }

  /** Runs last, since it leaves a NodeManager that sends no new AM to the proxy. */
  @Test
  @Order(Order.DEFAULT + 1)
  void secondAttemptsKeepTheirProxyOverTheRestartThatBeginsARollBack() {
    // Which attempt Hadoop recovers last depends on the hash of its id.
    for (int application = 0; application < 4; application++) {
      RemoteMaster first =
          RemoteMaster.start(
              cluster,
              submission -> {
                submission.setMaxAppAttempts(2);
                submission.setResource(Resource.newInstance(128, 1));
              });
      Processes.kill(Processes.pidFile(node, first.container()));
      keep(RemoteMaster.ofAttempt(first.app(), 2));
    }

    node.set(Map.of("heddle.opportunistic.proxied-masters", "none"));
    restartNode();

    for (GatedJob second : jobs) {
      assertThat(second.master().isProxied()).isTrue();
      second.ask(SimApp.ask(1, Resource.newInstance(128, 1), 1));
      second.awaitGranted(1);
    }
    assertThat(keep(RemoteMaster.start(cluster, submission -> {})).master().isProxied()).isFalse();
    cluster.await(
        "the count of the AMs that need the proxy",
        () ->
            node.jmx("Hadoop:service=NodeManager,name=HeddleOpportunisticNM")
                    .path("ProxiedMasters")
                    .asInt()
                == 4);
  }

  private GatedJob keep(RemoteMaster master) {
    GatedJob job = new GatedJob(master);
    jobs.add(job);
    return job;
  }

  private void restartNode() {
    node.restart();
    cluster.awaitReady();
  }

  private void awaitStates(int running, int queued) {
    List<String> expected = new ArrayList<>(Collections.nCopies(running, "RUNNING"));
    expected.addAll(Collections.nCopies(queued, "SCHEDULED"));
    try {
      cluster.await("the containers' states", () -> states().equals(expected));
    } catch (ClusterException e) {
      throw new AssertionError(
          "Expected " + expected + ", not " + states() + "; see " + node.log(), e);
    }
  }

  private List<String> states() {
    return node.get("ws/v1/node/containers").findValuesAsText("state").stream()
        .filter(state -> !state.equals("DONE"))
        .sorted()
        .toList();
  }
}
