package io.heddle.tools.it.rm.web;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.heddle.tools.CommandRun;
import io.heddle.tools.cluster.RmSettings;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.HostScripts;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Each run of the command is a restart of the loop. The second ResourceManager never runs. */
@Tag("every-version")
class AutoscaleCommandTest {
  @RegisterExtension
  static final TestCluster FIXTURE =
      new TestCluster(
          SimCluster.builder()
              .heddle()
              .web()
              .setAll(RmSettings.addresses(".rm1"))
              .setAll(RmSettings.addresses(".rm2"))
              .set(YarnConfiguration.RM_HA_ENABLED, true)
              .set(YarnConfiguration.RM_HA_IDS, "rm1,rm2")
              .set(YarnConfiguration.RM_HA_ID, "rm1")
              .set(YarnConfiguration.AUTO_FAILOVER_ENABLED, false)
              .set(YarnConfiguration.YARN_ADMIN_ACL, "ops"));

  @TempDir Path folder;

  private final SimCluster cluster = FIXTURE.sim();
  private HostScripts scripts;

  @BeforeAll
  static void activate() throws IOException {
    FIXTURE.sim().admin().becomeActive();
  }

  @BeforeEach
  void writeScripts() throws IOException {
    scripts = new HostScripts(folder);
  }

  @AfterEach
  void clearMarks() throws IOException {
    for (String host : List.of("host1", "host2", "host3")) {
      cluster
          .context()
          .getNodeAttributesManager()
          .removeNodeAttributes(Map.of(host, attributesOf(host)));
    }
  }

  private Set<NodeAttribute> attributesOf(String host) {
    return Set.copyOf(
        cluster.context().getNodeAttributesManager().getAttributesForNode(host).keySet());
  }

  private String address(String rm) {
    return "http://" + cluster.conf().get(YarnConfiguration.RM_WEBAPP_ADDRESS + "." + rm);
  }

  private SimNode join(String host) {
    return cluster.addNode(host, SimCluster.NODE_PORT, gb(8));
  }

  private CommandRun once(String rm, String... more) throws Exception {
    Object[] options =
        Stream.concat(Stream.of("--once", "--user", "ops", "--idle-timeout", "0"), Stream.of(more))
            .toArray();
    FutureTask<CommandRun> run =
        new FutureTask<>(() -> CommandRun.of(scripts.command(address(rm), options)));
    cluster.heartbeatAll();
    new Thread(run).start();
    cluster.heartbeatUntil("the command to end", run::isDone);
    return run.get();
  }

  private HttpResponse<String> post(String query, String type, String body, String... headers)
      throws Exception {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create(address("rm1") + "/heddle/marks" + query))
                .headers(ArrayUtils.addAll(headers, "Content-Type", type))
                .POST(BodyPublishers.ofString(body))
                .build(),
            BodyHandlers.ofString());
  }

  @Test
  void growsOnceShrinksAndTakesAHostBackUnderItsOldName() throws Exception {
    join("host1");
    SimApp app = cluster.startApp("default");
    app.await(1, anywhere(3, 8));
    scripts.endWith(
        "[ $1 = remove ] || [ \"$HEDDLE_SIZE\" != \"${HEDDLE_SIZE#memory-mb=8192,}\" ]");

    assertThat(once("rm1", "--dry-run").out()).contains("dry run: add host2 host3");
    assertThat(scripts.calls()).isEmpty();
    assertThat(folder.resolve("state.json")).doesNotExist();

    assertThat(once("rm1").exitCode()).isZero();
    once("rm1");
    SimNode second = join("host2");
    once("rm1");
    join("host3");
    app.await(2);
    once("rm1");
    assertThat(scripts.calls()).containsExactly("add host2 host3");

    cluster.admin().killAll();
    cluster.heartbeatAll();
    cluster.heartbeatAll();
    assertThat(once("rm1", "--keep", "host1", "--dry-run").out()).contains("dry run: mark");
    assertThat(attributesOf("host2")).isEmpty();
    CommandRun shrink = once("rm1", "--keep", "host1");

    assertThat(scripts.calls())
        .as(shrink.out())
        .containsExactly("add host2 host3", "remove host2 host3");
    assertThat(cluster.context().getInactiveRMNodes().get(second.id()).getState())
        .isEqualTo(NodeState.DECOMMISSIONED);

    second.register();
    longAgo("host2");
    once("rm1", "--min-hosts", "2");

    assertThat(attributesOf("host2")).isEmpty();
    assertThat(cluster.startApp("default").await(2, anywhere(2, 8))).hasSize(2);
  }

  /** Moves a host's removal into the past. */
  private void longAgo(String host) throws IOException {
    ObjectMapper json = new ObjectMapper();
    var state = json.readTree(folder.resolve("state.json").toFile());
    ((ObjectNode) state.get("leaving")).put(host, 1);
    Files.writeString(folder.resolve("state.json"), state.toString());
  }

  @Test
  void finishesAFailedRemovalAfterAFailoverThroughTheOtherResourceManager() throws Exception {
    join("host1");
    join("host2");
    scripts.endWith("exit 3");
    CommandRun failed = once("rm1", "--keep", "host1");
    assertThat(failed.out()).contains("the remove command for host2 exited with code 3");
    assertThat(failed.exitCode()).isEqualTo(1);

    cluster.admin().becomeStandby();
    CommandRun between = CommandRun.of(scripts.command(address("rm2"), "--once"));
    cluster.admin().becomeActive();
    assertThat(between.err()).contains("no answer", "is a standby");
    scripts.endWith("true");
    CommandRun later = once("rm2", "--keep", "host1", "--min-hosts", "1");

    assertThat(later.exitCode()).as(later.err()).isZero();
    assertThat(scripts.calls()).as(later.out()).containsExactly("remove host2", "remove host2");
    assertThat(attributesOf("host2")).hasSize(2);
  }

  @Test
  void aKindWhoseLastHostWentBeforeAFailoverIsOrderedForAJobsTag() throws Exception {
    join("host1");
    SimNode large = cluster.addNode("host3", SimCluster.NODE_PORT, gb(32));
    cluster.admin().setAttribute(List.of("host3"), "disk", "ssd");
    cluster.admin().decommission(large.id());
    cluster.heartbeatUntil("it has gone", () -> large.inScheduler() == null);
    once("rm1", "--keep", "host1");

    cluster.admin().becomeStandby();
    cluster.admin().becomeActive();
    join("host1");
    once("rm1", "--keep", "host1");
    SimApp app =
        cluster.submit(
            "user", job -> job.setApplicationTags(Set.of("heddle.nodes.require=disk=ssd")));
    app.register();
    app.allocate(anywhere(1, 32));

    assertThat(once("rm1", "--keep", "host1").out())
        .contains("add host2, with HEDDLE_ATTRIBUTES=disk=ssd", "memory-mb=32768");
  }

  @Test
  void aHostWithOnlyAnOpportunisticContainerIsNotDecommissioned() throws Exception {
    SimNode node = join("host1");
    OpportunisticContainersStatus status = OpportunisticContainersStatus.newInstance();
    status.setRunningOpportContainers(1);
    ((RMNodeImpl) node.inScheduler().getRMNode()).setOpportunisticContainersStatus(status);

    assertThat(
            post(
                    "?user.name=ops",
                    "application/json",
                    "{\"mark\":[\"host1\"],\"decommission\":[\"host1\"]}")
                .body())
        .contains("\"decommission\":[]");
  }

  @Test
  void anOperatorsMarkIsLeftAloneAndItsHostReplacedAndAHangingOrderStands() throws Exception {
    join("host1");
    cluster.admin().setAttribute(List.of("host1"), "heddle-drain", "true");
    assertThat(once("rm1").out()).contains("1 host that an operator marked could go: host1");

    cluster.startApp("default").allocate(anywhere(1, 8));
    scripts.endWith("sleep 600");
    assertThat(once("rm1", "--command-timeout", "2s").out()).contains("was killed");
    once("rm1");

    assertThat(scripts.calls()).containsExactly("add host2");
    assertThat(
            post(
                    "?user.name=ops",
                    "application/json",
                    "{\"unmark\":[\"host1\"],\"decommission\":[\"host1\"]}")
                .body())
        .doesNotContain("host1");
    assertThat(attributesOf("host1")).hasSize(1);
  }

  @Test
  void onlyAnAdministratorChangesHostsAndNoneWithAContainerIsDecommissioned() throws Exception {
    join("host1");
    cluster.startApp("default").await(1, anywhere(1, 1));
    String both = "{\"mark\":[\"host1\"],\"decommission\":[\"host1\"]}";

    assertThat(CommandRun.of(scripts.command(address("rm1"), "--user", "ada")).err())
        .contains("ada may not change hosts");
    assertThat(post("", "application/json", both).statusCode()).isEqualTo(403);
    assertThat(
            post("?user.name=ops", "application/json", both, "Origin", "http://127.0.0.2").body())
        .contains("a web page may not");
    assertThat(post("?user.name=ops", "text/plain", both).statusCode()).isEqualTo(400);
    for (String bad :
        List.of(
            "{", "[]", " ", "{\"drain\":[]}", "{\"mark\":\"host1\"}", "{\"mark\":[\"a\\nb\"]}")) {
      assertThat(post("?user.name=ops", "application/json", bad).statusCode())
          .as(bad)
          .isEqualTo(400);
    }
    assertThat(attributesOf("host1")).isEmpty();
    assertThat(post("?user.name=ops", "application/json", both).body())
        .isEqualTo("{\"mark\":[\"host1\"],\"unmark\":[],\"decommission\":[]}");
  }

  @Test
  void anOperatorCanPutAMarkedHostBackInUseForGood() throws Exception {
    join("host1");
    post("?user.name=ops", "application/json", "{\"mark\":[\"host1\"]}");

    NodeAttribute off =
        NodeAttribute.newInstance(
            NodeAttribute.PREFIX_CENTRALIZED, "heddle-drain", NodeAttributeType.STRING, "false");
    cluster.context().getNodeAttributesManager().addNodeAttributes(Map.of("host1", Set.of(off)));

    once("rm1");
    once("rm1");

    assertThat(scripts.calls()).isEmpty();
    assertThat(attributesOf("host1")).containsExactly(off);
  }

  @Test
  void aSecondLoopWithAStateOfItsOwnOrdersNothingWhileTheFirstIsAtWork() throws Exception {
    join("host1");
    HostScripts second = new HostScripts(Files.createDirectory(folder.resolve("second")));
    Object[] command = second.command(address("rm1"), "--once", "--user", "ops");
    once("rm1", "--keep", "host1");
    assertThat(CommandRun.of(command).exitCode()).isZero();
    cluster.startApp("default").await(1, anywhere(2, 8));
    once("rm1");

    assertThat(CommandRun.of(command).err()).contains("another autoscaler is at work");
    assertThat(second.calls()).isEmpty();
    assertThat(scripts.calls()).containsExactly("add host2");
  }

  @Test
  void aSecondLoopAndAnotherFileAreRefused() throws Exception {
    Thread first =
        new Thread(() -> CommandRun.of(scripts.command(address("rm1"), "--user", "ops")));
    first.start();
    try {
      cluster.heartbeatUntil("the first look", () -> Files.exists(folder.resolve("state.json")));
      assertThat(once("rm1").err()).contains("another heddle autoscale is running");
    } finally {
      first.interrupt();
      first.join();
    }
    Files.writeString(folder.resolve("state.json"), "notes");

    assertThat(once("rm1").err()).contains("is no state file");
    assertThat(folder.resolve("state.json")).hasContent("notes");
  }
}
