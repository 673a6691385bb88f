package io.heddle.workbench.it.opportunistic;

import static io.heddle.workbench.cluster.Master.ask;
import static io.heddle.workbench.it.fixture.Grants.ids;
import static io.heddle.workbench.it.fixture.Grants.perHost;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.workbench.cluster.Master;
import io.heddle.workbench.cluster.Scheme;
import io.heddle.workbench.cluster.local.Daemon;
import io.heddle.workbench.cluster.local.LocalCluster;
import io.heddle.workbench.cluster.local.RemoteMaster;
import io.heddle.workbench.cluster.sim.SimApp;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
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

  private final List<Container> granted = new ArrayList<>();
  private final Map<ContainerId, Integer> exits = new HashMap<>();
  private LocalCluster cluster;
  private RemoteMaster am;
  private Path gate;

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
    granted.clear();
    exits.clear();
    awaitQueueReports();
    am = RemoteMaster.start(cluster, submission -> {});
    gate = cluster.folder().resolve("gate-" + am.app().id());
  }

  @AfterEach
  void stopMaster() {
    am.close();
  }

  @Test
  void moreThanFitsRunsToTheEndWithNoneKilled() throws IOException {

    for (int single = 0; single < 10; single++) {
      call(Master.request(ask(2 + single, 1024, 1)));
    }
    call(Master.request(ask(1, 1024, 20)));
    callUntil("full nodes", () -> granted.size() >= CAPACITY);
    assertThat(granted).hasSize(CAPACITY).allMatch(NodeManagers::isHeddles);
    assertThat(perHost(granted).values()).containsExactlyInAnyOrder(8L, 9L);
    cluster.await("the metrics", () -> nmMetric("Waiting") == 30 - CAPACITY);
    // The ResourceManager's limit on queues comes back with these heartbeats.
    cluster.await("full queues", () -> sumOverNodes("numQueuedContainers") == 10);

    Files.createFile(gate);
    callUntil("all to end", () -> exits.size() == 30);

    assertThat(exits.values()).containsOnly(0);

    assertThat(am.node().logText()).containsOnlyOnce("Heddle opportunistic interceptor 0.");
  }

  @Test
  void aGuaranteedContainerTakesTheRoomItNeeds() {
    call(Master.request(ask(1, 1024, RUNNING)));
    awaitStarted(RUNNING);

    call(Master.request(SimApp.ask(0, Resource.newInstance(1024, 1), 1)));
    callUntil("a kill", () -> !exits.isEmpty());
    awaitStarted(RUNNING + 1);

    assertThat(exits.values()).containsExactly(ContainerExitStatus.KILLED_BY_CONTAINER_SCHEDULER);
    assertThat(granted.get(RUNNING).getExecutionType()).isEqualTo(ExecutionType.GUARANTEED);
  }

  @Test
  void idsWorkWithTheYarnCommand() throws Exception {
    call(Master.request(ask(1, 1024, 1)));
    awaitStarted(1);
    String id = granted.get(0).getId().toString();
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
  void afterTheResourceManagerIsKilledRunningContainersGoOnAndNewOnesLaunch() throws IOException {
    call(Master.request(ask(1, 1024, 3)));
    awaitStarted(3);

    cluster.rm().restart();
    cluster.awaitReady();
    assertThatThrownBy(am::allocate)
        .hasCauseInstanceOf(ApplicationMasterNotRegisteredException.class);
    am.register();
    call(Master.request(ask(1, 1024, 3)));
    callUntil("new containers", () -> granted.size() == 6);
    awaitStarted(6);
    assertListsAgree();

    Files.createFile(gate);
    callUntil("all to end", () -> exits.size() == 6);
    assertThat(exits.values()).containsOnly(0);
    assertThat(granted).allMatch(NodeManagers::isHeddles);
    cluster.await("the new RM's metrics", () -> rmMetric("Granted") == 3);
  }

  /** Runs last, since it leaves a NodeManager without the interceptor. */
  @Test
  @Order(Order.DEFAULT + 1)
  void asksSurviveAKillOfTheAmsNodeManagerAndItsReturnToStock() throws IOException {
    Daemon own = am.node();
    AllocateRequest first =
        NodeManagers.blacklisting(List.of(own.name()), List.of(), ask(1, 1024, 9 + 3 + 2));
    granted.addAll(am.send(first).getAllocatedContainers());
    assertThat(granted).hasSize(9);
    granted.forEach(this::launch);

    restart(own, Scheme.INTERCEPTOR.settings().get(PIPELINE));
    AllocateRequest release = Master.request();
    release.setReleaseList(ids(granted.subList(6, 9)));
    call(release);
    callUntil("three more", () -> granted.size() >= 12 && exits.size() >= 3);
    assertThat(granted).hasSize(12);
    assertThat(ids(granted)).doesNotHaveDuplicates();
    assertThat(granted).allMatch(NodeManagers::isHeddles);
    assertThat(perHost(granted)).doesNotContainKey(own.name());
    assertListsAgree();

    // Stock Hadoop recovers a state store that holds Heddle's entry, and serves the last two.
    restart(own, YarnConfiguration.DEFAULT_AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE);
    Files.createFile(gate);
    callUntil("all to end", () -> exits.size() == 14);
    assertThat(granted.subList(12, 14)).noneMatch(NodeManagers::isHeddles);
    assertThat(exits.values()).filteredOn(exit -> exit == 0).hasSize(14 - 3);
  }

  private void restart(Daemon node, String pipeline) {
    node.set(Map.of(PIPELINE, pipeline)).restart();
    cluster.awaitReady();
  }

  /** One call, whose containers start and then wait for the gate. */
  private void call(AllocateRequest request) {
    AllocateResponse response = am.send(request);
    for (Container container : response.getAllocatedContainers()) {
      granted.add(container);
      launch(container);
    }
    response
        .getCompletedContainersStatuses()
        .forEach(status -> exits.put(status.getContainerId(), status.getExitStatus()));
  }

  private void launch(Container container) {
    am.launch(
        container,
        "echo hello from $CONTAINER_ID > <LOG_DIR>/stdout; until [ -e "
            + gate
            + " ]; do sleep 0.2; done");
  }

  private void callUntil(String what, BooleanSupplier done) {
    cluster.await(
        what,
        () -> {
          call(Master.request());
          return done.getAsBoolean();
        });
  }

  private void awaitStarted(int count) {
    cluster.await(
        count + " containers to start",
        () ->
            am.app().ranOn().keySet().stream()
                    .filter(id -> am.app().logs(id).resolve("stdout").toFile().length() > 0)
                    .count()
                == count);
  }

  /** A node takes containers once it has sent a heartbeat, which also carries its utilisation. */
  private void awaitQueueReports() {
    cluster.await(
        "the nodes' reports",
        () ->
            cluster.yarn().getNodeReports().stream()
                .allMatch(
                    node -> node.getNodeUtilization() != null && node.getNumContainers() == 0));
  }

  private void assertListsAgree() {
    Set<String> expected = new TreeSet<>(Set.of(am.container().toString()));
    ids(granted).stream()
        .filter(id -> !exits.containsKey(id))
        .forEach(id -> expected.add(id.toString()));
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
