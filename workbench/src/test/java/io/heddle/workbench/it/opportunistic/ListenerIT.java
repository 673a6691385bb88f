package io.heddle.workbench.it.opportunistic;

import static io.heddle.workbench.cluster.Master.ask;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.workbench.cluster.Await;
import io.heddle.workbench.cluster.ClusterException;
import io.heddle.workbench.cluster.Master;
import io.heddle.workbench.cluster.local.Daemon;
import io.heddle.workbench.cluster.local.LocalApp;
import io.heddle.workbench.cluster.local.LocalCluster;
import io.heddle.workbench.cluster.local.Processes;
import io.heddle.workbench.cluster.local.RemoteMaster;
import io.heddle.workbench.cluster.sim.SimApp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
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
  private final List<RemoteMaster> masters = new ArrayList<>();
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
    for (RemoteMaster master : masters) {
      cluster.yarn().killApplication(master.app().id());
    }
    masters.forEach(RemoteMaster::close);
    masters.clear();
  }

  @Test
  void aJobThatKnowsNothingOfHeddleFillsTheNodeAndOutlivesItsRestart() throws IOException {
    RemoteMaster am = keep(RemoteMaster.start(cluster, LocalApp::optOut));
    assertThat(am.isProxied()).isFalse();

    // With the AM, these take all the memory and twice the vcores.
    launch(am, 7, SimApp.ask(1, Resource.newInstance(512, 1), 7));
    awaitStarted(am, 7);
    awaitStates(8, 0);
    restartNode();
    awaitStates(8, 0);

    assertThat(finish(am, 7)).containsOnly(0);
  }

  @Test
  void runningAndQueuedOpportunisticContainersKeepTheirPlacesOverARestart() throws IOException {
    RemoteMaster am = keep(RemoteMaster.start(cluster, submission -> {}));
    assertThat(am.isProxied()).isTrue();

    launch(am, 6, ask(1, 1024, 6));
    awaitStarted(am, 3);
    awaitStates(1 + 3, 3);
    restartNode();
    awaitStates(1 + 3, 3);
    assertThat(started(am)).isEqualTo(3);

    assertThat(finish(am, 6)).containsOnly(0);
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

    for (RemoteMaster second : masters) {
      assertThat(second.isProxied()).isTrue();
      launch(second, 1, SimApp.ask(1, Resource.newInstance(128, 1), 1));
    }
    assertThat(keep(RemoteMaster.start(cluster, submission -> {})).isProxied()).isFalse();
    Await.until(
        "the count of the AMs that need the proxy",
        () ->
            node.jmx("Hadoop:service=NodeManager,name=HeddleOpportunisticNM")
                    .path("ProxiedMasters")
                    .asInt()
                == 4);
  }

  private RemoteMaster keep(RemoteMaster master) {
    masters.add(master);
    return master;
  }

  private void restartNode() {
    node.restart();
    cluster.awaitReady();
  }

  private Path gate(RemoteMaster am) {
    return cluster.folder().resolve("gate-" + am.app().id());
  }

  private void launch(RemoteMaster am, int count, ResourceRequest ask) {
    List<Container> granted = new ArrayList<>(am.allocate(ask));
    Await.until(
        count + " containers",
        () -> {
          granted.addAll(am.allocate());
          return granted.size() >= count;
        });
    granted.forEach(
        one ->
            am.launch(
                one, "touch <LOG_DIR>/started; until [ -e " + gate(am) + " ]; do sleep 0.2; done"));
  }

  /** Lets the containers end, and returns their exit statuses as the AM hears them. */
  private List<Integer> finish(RemoteMaster am, int count) throws IOException {
    Files.createFile(gate(am));
    Map<ContainerId, Integer> exits = new HashMap<>();
    Await.until(
        count + " exits",
        () -> {
          am.send(Master.request())
              .getCompletedContainersStatuses()
              .forEach(status -> exits.put(status.getContainerId(), status.getExitStatus()));
          return exits.size() >= count;
        });
    return List.copyOf(exits.values());
  }

  /** A NodeManager calls a container running a little before its process starts. */
  private void awaitStarted(RemoteMaster am, int count) {
    Await.until(count + " processes", () -> started(am) >= count);
  }

  private long started(RemoteMaster am) {
    return am.app().ranOn().keySet().stream()
        .filter(id -> Files.exists(am.app().logs(id).resolve("started")))
        .count();
  }

  private void awaitStates(int running, int queued) {
    List<String> expected = new ArrayList<>(Collections.nCopies(running, "RUNNING"));
    expected.addAll(Collections.nCopies(queued, "SCHEDULED"));
    try {
      Await.until(
          "the containers' states", Duration.ofSeconds(30), () -> states().equals(expected));
    } catch (ClusterException e) {
      cluster.keepFiles();
      throw new AssertionError(
          "Expected " + expected + ", not " + states() + "; see " + node.log(), e);
    }
  }

  private List<String> states() {
    return node.get("ws/v1/node/containers").findValuesAsText("state").stream().sorted().toList();
  }
}
