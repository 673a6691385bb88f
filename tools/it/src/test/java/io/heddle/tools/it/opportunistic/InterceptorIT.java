package io.heddle.tools.it.opportunistic;

import static io.heddle.tools.cluster.Master.ask;
import static io.heddle.tools.it.fixture.Grants.ids;
import static io.heddle.tools.it.fixture.Grants.perHost;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.local.Daemon;
import io.heddle.tools.cluster.local.GatedJob;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.RemoteMaster;
import io.heddle.tools.cluster.sim.SimApp;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.cli.ApplicationCLI;
import org.apache.hadoop.yarn.client.cli.LogsCLI;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.webapp.util.WebServiceClient;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** The packaged jar and conf/ on real daemons: two NodeManagers of 4 GB, one with the AM. */
@Tag("every-version")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class InterceptorIT {
  private static final String PIPELINE = YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE;

  /** Beside the AM three containers of 1 GB run, on the other node four, and on each five queue. */
  private static final int RUNNING = 3 + 4;

  private static final int CAPACITY = RUNNING + 2 * 5;

  private LocalCluster cluster;
  private GatedJob job;
  private RemoteMaster am;

  @BeforeAll
  void startCluster() {
    cluster =
        LocalCluster.builder()
            .nodes(2)
            .recoverable()
            .set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 250)
            .set(YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, 0)
            .start();
  }

  @AfterAll
  void stopCluster() {
    cluster.close();
  }

  @BeforeEach
  void startMaster() {
    am = RemoteMaster.start(cluster, submission -> {});
    job = new GatedJob(am);
  }

  @AfterEach
  void stopMaster() {
    job.close();
  }

  @Test
  void moreThanFitsRunsToTheEndWithNoneKilled() {
    for (int single = 0; single < 10; single++) {
      job.ask(ask(2 + single, 1024, 1));
    }
    job.ask(ask(1, 1024, 20));
    job.awaitGranted(CAPACITY);
    assertThat(job.granted()).hasSize(CAPACITY).allMatch(NodeManagers::isHeddles);
    assertThat(perHost(job.granted()).values()).containsExactlyInAnyOrder(8L, 9L);
    cluster.await("the metrics", () -> nmMetric("Waiting") == 30 - CAPACITY);
    // The ResourceManager's limit on queues comes back with these heartbeats.
    cluster.await("full queues", () -> sumOverNodes("numQueuedContainers") == 10);

    job.finish(30);

    assertThat(job.failures()).isEmpty();
    assertThat(job.granted()).hasSize(30);
    assertThat(am.node().logText()).containsOnlyOnce("Heddle opportunistic interceptor 0.");
  }

  @Test
  void aGuaranteedContainerTakesTheRoomItNeeds() {
    job.ask(ask(1, 1024, CAPACITY));
    job.awaitGranted(CAPACITY);
    job.awaitStarted(RUNNING);

    job.ask(SimApp.ask(0, Resource.newInstance(1024, 1), 1));
    job.callUntil("a kill", () -> !job.failures().isEmpty());
    Container guaranteed = job.granted().get(CAPACITY);
    job.callUntil("its start", () -> job.hasStarted(guaranteed));

    assertThat(guaranteed.getExecutionType()).isEqualTo(ExecutionType.GUARANTEED);
    assertThat(job.failures())
        .singleElement()
        .matches(end -> end.exitStatus() == ContainerExitStatus.KILLED_BY_CONTAINER_SCHEDULER);
  }

  @Test
  void idsWorkWithTheYarnCommand() throws Exception {
    job.ask(ask(1, 1024, 1));
    job.awaitStarted(1);
    String id = job.granted().get(0).getId().toString();
    PrintStream terminal = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    try (PrintStream capture = new PrintStream(printed, true, StandardCharsets.UTF_8)) {
      System.setOut(capture);
      ApplicationCLI containers = new ApplicationCLI();
      containers.setSysOutPrintStream(capture);
      assertThat(
              ToolRunner.run(cluster.conf(), containers, new String[] {"container", "-status", id}))
          .isZero();
      WebServiceClient.initialize(cluster.conf());
      LogsCLI logs = new LogsCLI();
      logs.setConf(cluster.conf());
      assertThat(logs.run(new String[] {"-containerId", id, "-log_files", "stdout"})).isZero();
    } finally {
      System.setOut(terminal);
      WebServiceClient.destroy();
    }

    assertThat(printed.toString(StandardCharsets.UTF_8))
        .contains("Container-Id : " + id, "OPPORTUNISTIC", "hello from " + id);
  }

  @Test
  void afterTheResourceManagerIsKilledRunningContainersGoOnAndNewOnesLaunch() {
    job.ask(ask(1, 1024, 3));
    job.awaitStarted(3);

    cluster.rm().restart();
    cluster.awaitReady();
    assertThatThrownBy(am::allocate)
        .hasCauseInstanceOf(ApplicationMasterNotRegisteredException.class);
    am.register();
    job.ask(ask(1, 1024, 3));
    job.awaitGranted(6);
    assertListsAgree();

    job.finish(6);
    assertThat(job.failures()).isEmpty();
    assertThat(job.granted()).hasSize(6).allMatch(NodeManagers::isHeddles);
    cluster.await("the new RM's metrics", () -> rmMetric("Granted") == 3);
  }

  /** Runs last, since it leaves a NodeManager without the interceptor. */
  @Test
  @Order(Order.DEFAULT + 1)
  void asksSurviveAKillOfTheAmsNodeManagerAndItsReturnToStock() {
    Daemon own = am.node();
    job.call(NodeManagers.blacklisting(List.of(own.name()), List.of(), ask(1, 1024, 9 + 3 + 2)));
    job.awaitGranted(9);
    job.awaitStarted(4);
    cluster.await("a full queue", () -> sumOverNodes("numQueuedContainers") == 5);

    restart(own, Scheme.INTERCEPTOR.settings().get(PIPELINE));
    // One that runs, and two that queue.
    job.release(job.granted().subList(3, 6));
    job.awaitGranted(12);
    assertThat(job.granted()).hasSize(12).allMatch(NodeManagers::isHeddles);
    assertListsAgree();

    // Stock Hadoop recovers a state store that holds Heddle's entry. The other node is still full,
    // and would kill the last two if they were sent there now.
    restart(own, YarnConfiguration.DEFAULT_AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE);
    job.ask();
    job.ask();
    assertThat(job.granted()).hasSize(12);
    job.finish(14);

    assertThat(job.failures()).isEmpty();
    assertThat(ids(job.granted())).hasSize(14).doesNotHaveDuplicates();
    assertThat(perHost(job.granted())).doesNotContainKey(own.name());
  }

  private void restart(Daemon node, String pipeline) {
    node.set(Map.of(PIPELINE, pipeline)).restart();
    cluster.awaitReady();
  }

  private void assertListsAgree() {
    Set<String> expected = new TreeSet<>(Set.of(am.container().toString()));
    job.live().forEach(container -> expected.add(container.getId().toString()));
    cluster.await(
        "the RM and the NodeManagers to list " + expected,
        () -> {
          Set<String> inRm = new TreeSet<>();
          cluster
              .yarn()
              .getContainers(am.container().getApplicationAttemptId())
              .forEach(report -> inRm.add(report.getContainerId().toString()));
          Set<String> onNodes = new TreeSet<>();
          for (Daemon node : cluster.nodes()) {
            node.get("ws/v1/node/containers").findParents("id").stream()
                .filter(container -> !container.path("state").asText().equals("DONE"))
                .forEach(container -> onNodes.add(container.path("id").asText()));
          }
          return inRm.equals(expected) && onNodes.equals(expected);
        });
  }

  private int sumOverNodes(String field) {
    return cluster.rm().get("ws/v1/cluster/nodes").findValues(field).stream()
        .mapToInt(value -> value.asInt())
        .sum();
  }

  private long rmMetric(String name) {
    return cluster
        .rm()
        .jmx("Hadoop:service=ResourceManager,name=HeddleOpportunisticRM")
        .required(name)
        .asLong();
  }

  private long nmMetric(String name) {
    return am.node()
        .jmx("Hadoop:service=NodeManager,name=HeddleOpportunisticNM")
        .required(name)
        .asLong();
  }
}
