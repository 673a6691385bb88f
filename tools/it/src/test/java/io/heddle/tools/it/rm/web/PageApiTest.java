package io.heddle.tools.it.rm.web;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.tools.CommandRun;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import io.heddle.tools.it.fixture.Web;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The JSON under /heddle/, and {@code heddle why}, on a cluster with ACLs. */
@Tag("every-version")
class PageApiTest {
  private static final String ROOT = "yarn.scheduler.capacity.root.";
  private static final String POLICY = "yarn.scheduler.capacity.multi-node-sorting.policy";

  @RegisterExtension
  static final TestCluster FIXTURE =
      new TestCluster(
          SimCluster.builder()
              .heddle()
              .web()
              .withoutExpiry()
              .set("hadoop.http.authentication.simple.anonymous.allowed", false)
              .set("yarn.acl.enable", true)
              .set("yarn.admin.acl", "boss")
              .set(ROOT + "queues", "default,etl")
              .set(ROOT + "acl_submit_applications", " ")
              .set(ROOT + "acl_administer_queue", " ")
              .set(ROOT + "default.capacity", 75)
              .set(ROOT + "default.user-limit-factor", 2)
              .set(ROOT + "default.acl_submit_applications", "bob")
              .set(ROOT + "etl.capacity", 25)
              .set(ROOT + "etl.acl_submit_applications", "ada")
              .set(ROOT + "etl.acl_administer_queue", "keeper")
              .set(ROOT + "etl.multi-node-sorting.policy", "tight")
              .set(ROOT + "heddle.max-per-rack", 50)
              .set(POLICY + ".names", "tight")
              .set(POLICY + ".tight.class", "io.heddle.rm.policy.PackPolicy"));

  private final SimCluster cluster = FIXTURE.sim();
  private final Web boss = as("boss");

  @Test
  void aWaitingApplicationIsListedFoundAndExplained() {
    cluster.startApp("default", "bob").allocate(anywhere(1, 9));
    SimApp app = heldByItsUserLimit("R&D <nightly>");

    JsonNode all = boss.awaitJson("waiting", json -> json.get("count").asInt() == 2);
    assertThat(all.get("causes"))
        .map(one -> one.get("cause").asText() + one.get("count"))
        .containsExactlyInAnyOrder("user-limit1", "too-large1");
    for (String query :
        List.of("q=r%26d+%3Cnight", "q=TEAM%3Ddata", "q=etl+ada", "cause=user-limit")) {
      assertThat(boss.json("waiting?" + query).get("applications").findValuesAsText("id"))
          .as(query)
          .containsExactly(app.id().toString());
    }
    JsonNode first = boss.json("waiting?limit=1");
    assertThat(first.get("applications")).hasSize(1);
    assertThat(first.get("matching").asInt()).isEqualTo(2);

    JsonNode ask = boss.json("waiting/" + app.id()).at("/asks/0");
    assertThat(ask.get("cause").asText()).isEqualTo("user-limit");
    assertThat(ask.get("setting").asText()).isEqualTo(ROOT + "etl.user-limit-factor");
    assertThat(ask.at("/advice/present").isNull()).isTrue();
    assertThat(ask.at("/advice/value").asText()).isEqualTo("3");
    assertThat(ask.get("policy").asText()).isEqualTo("tight");
    assertThat(ask.at("/size/memory-mb").asInt()).isEqualTo(1024);
  }

  @ParameterizedTest
  @CsvSource({"ada, true", "friend, true", "keeper, true", "boss, true", "bob, false"})
  void anApplicationShowsToThoseWhomItsAclOrItsQueuesLetsIn(String user, boolean shown) {
    SimApp app = heldByItsUserLimit("secret");
    String id = app.id().toString();
    String node =
        cluster.nodes().stream()
            .filter(one -> !one.containers().isEmpty())
            .findFirst()
            .orElseThrow()
            .id()
            .toString();
    boss.awaitJson("waiting", json -> json.toString().contains(id));
    Web web = as(user);

    assertThat(web.get("heddle/waiting/" + id).statusCode()).isEqualTo(shown ? 200 : 403);
    for (String path : List.of("waiting", "waiting?q=secret", "nodes/" + node)) {
      JsonNode json = web.json(path);
      assertThat(json.get("hidden").asInt()).as(path).isEqualTo(shown ? 0 : 1);
      assertThat(json.toString().contains(id)).as(path).isEqualTo(shown);
      assertThat(json.toString().contains("secret")).as(path).isEqualTo(shown);
    }
  }

  @Test
  void thoseWhoHoldTheRoomAreListedAsFarAsTheAclsAllow() {
    SimApp secret = heldByItsUserLimit("secret");
    SimApp app = cluster.startApp("default", "bob");
    app.await(11, anywhere(12, 1));
    String path = "waiting/" + app.id();

    JsonNode all = boss.json(path).at("/asks/0/holders");
    assertThat(all.get("applications").findValuesAsText("id"))
        .containsExactly("" + app.id(), "" + secret.id());
    assertThat(all.get("users"))
        .map(one -> one.get("user").asText() + one.at("/holds/memory-mb"))
        .containsExactly("bob11264", "ada5120");
    JsonNode own = as("bob").json(path);
    assertThat(own.at("/asks/0/holders/hidden").asInt()).isOne();
    assertThat(own.toString()).doesNotContain("" + secret.id(), "secret", "ada", "etl", "5120");
  }

  @Test
  void unhealthyNodesAndHostsThatAreKeptForTheirDataSayWhy() {
    List<SimNode> nodes = cluster.addNodes(2, gb(8));
    Container task = fill(cluster.startApp("default", "bob"), nodes.get(0), 1, 1).get(0);
    cluster.heartbeatAll();
    cluster.finish(task);
    nodes
        .get(1)
        .report(
            status ->
                status.setNodeHealthStatus(
                    NodeHealthStatus.newInstance(false, "1/1 local-dirs are bad", 0)));
    cluster.heartbeatAll();

    assertThat(
            boss.awaitJson(
                    "nodes",
                    json ->
                        json.toString()
                            .contains(nodes.get(1).id() + " is unhealthy: 1/1 local-dirs are bad."))
                .toString())
        .contains("shuffle data of 1 running application");
  }

  @Test
  void aRuleOnAnAttributeThatNoNodeHasHadIsReported() throws Exception {
    SimNode node = cluster.addNode(gb(8));
    cluster.admin().setAttribute(List.of(node.host()), "lifecycle", "spot");
    cluster.refreshQueues(
        Map.of(
            ROOT + "heddle.nodes.require",
            "lifecyle!=spot",
            ROOT + "heddle.nodes.prefer",
            "lifecycle=spot"));

    assertThat(boss.json("health").get("warnings").findValuesAsText("key"))
        .containsExactly(ROOT + "heddle.nodes.require");
    assertThat(CommandRun.of("check", "--rm", cluster.web(), "--user", "boss").out())
        .contains("No node has had the attribute lifecyle");
  }

  @Test
  void queuesShowTheirPolicyAndRulesWithTheKeysThatSetThem() {
    JsonNode queues = boss.json("queues").get("queues");

    assertThat(queues.findValuesAsText("path")).containsExactly("root", "root.default", "root.etl");
    assertThat(queues.at("/1/policy/name").asText()).isEqualTo("spread");
    assertThat(queues.at("/1/policy/key").isNull()).isTrue();
    assertThat(queues.at("/2/policy/name").asText()).isEqualTo("tight");
    assertThat(queues.at("/2/policy/key").asText())
        .isEqualTo(ROOT + "etl.multi-node-sorting.policy");
    assertThat(queues.at("/2/rules/0"))
        .map(JsonNode::asText)
        .containsExactly("max-per-rack", "50", ROOT + "heddle.max-per-rack");
  }

  @Test
  void queuesAndSettingsAreOnlyForThoseWhomTheyConcern() {
    assertThat(as("ada").json("queues").findValuesAsText("path")).containsExactly("root.etl");
    assertThat(as("keeper").json("queues").findValuesAsText("path")).containsExactly("root.etl");
    assertThat(as("ada").get("heddle/configuration").statusCode()).isEqualTo(403);
    assertThat(as("ada").json("health").has("settings")).isFalse();
    assertThat(boss.json("health").get("settings").findValuesAsText("key"))
        .contains("heddle.scheduler.ramp");
  }

  @Test
  void theMapTellsUsedReservedEmptyAndLeavingNodesApart() {
    List<SimNode> nodes = cluster.addNodes(3, gb(8));
    SimNode large = cluster.addNode(gb(16));
    SimApp app = cluster.startApp("default", "bob");
    fill(app, large, 1, 10);
    fill(app, nodes.get(0), 2, 1);
    fill(app, nodes.get(1), 1, 1);
    app.allocate(anywhere(1, 12));
    nodes
        .get(0)
        .report(
            status ->
                status.setContainersUtilization(ResourceUtilization.newInstance(700, 0, 1.5f)));
    cluster.heartbeatAll();
    cluster.admin().decommission(nodes.get(1).id());

    JsonNode map = boss.awaitJson("nodes", json -> json.toString().contains("decommissioning"));

    Map<String, String> rows = new HashMap<>();
    map.get("rows")
        .forEach(row -> rows.put(row.get(0).asText(), row.toString().replaceFirst(".*\"\",", "")));
    assertThat(map.get("columns"))
        .map(JsonNode::asText)
        .endsWith(
            "state", "containers", "total", "allocated", "reserved", "lent", "measured", "reason");
    assertThat(rows.get("" + nodes.get(0).id()))
        .isEqualTo("\"running\",2,[8192,1],[2048,2],null,null,[700,1.5],null]");
    assertThat(rows.get("" + nodes.get(1).id())).startsWith("\"decommissioning\",1,");
    assertThat(rows.get("" + nodes.get(2).id())).startsWith("\"empty\",0,");
    assertThat(rows.get("" + large.id()))
        .isEqualTo("\"running\",1,[16384,1],[10240,1],[12288,1],null,null,null]");
    assertThat(boss.json("nodes/" + large.id()).get("reservedFor").asText())
        .isEqualTo(app.id().toString());
    assertThat(as("ada").json("nodes/" + large.id()).get("reservedFor").isNull()).isTrue();
    assertThat(
            as("ada")
                .awaitJson("nodes", json -> json.toString().contains("[10240,1],[],"))
                .toString())
        .doesNotContain("12288");
    assertThat(as("bob").json("nodes/" + large.id()).at("/reserved/memory-mb").asInt())
        .isEqualTo(12288);
  }

  @ParameterizedTest
  @CsvSource({
    "waiting/nonsense,          400, is not of the form application_",
    "waiting/application_1_1,   404, knows no application_1_0001",
    "waiting?limit=10001,       400, from 0 to 10000",
    "waiting?cause=tired,       400, user-limit",
    "nodes/127.9.9.9,           400, host:port",
    "nodes/127.9.9.9:1,         404, no node 127.9.9.9:1",
    "Pages.class,               404, /waiting"
  })
  void aBadRequestIsRefusedWithItsCause(String path, int status, String cause) {
    HttpResponse<String> reply = boss.get("heddle/" + path);

    assertThat(reply.statusCode()).isEqualTo(status);
    assertThat(reply.body()).contains(cause);
  }

  @ParameterizedTest
  @CsvSource({"heddle/", "heddle/main.js", "heddle/waiting", "heddle/nodes"})
  void everyPageWantsALoginForbidsOtherSourcesAndOnlyReads(String path) {
    assertThat(as("").get(path).statusCode()).isEqualTo(401);
    assertThat(boss.get(path).statusCode()).isEqualTo(200);
    assertThat(boss.get(path).headers().firstValue("Content-Security-Policy").orElse(""))
        .startsWith("default-src 'none'")
        .doesNotContain("unsafe");
    assertThat(boss.send(boss.request(path).POST(BodyPublishers.noBody())).statusCode())
        .isEqualTo(405);
  }

  @Test
  void healthAndTheMapAnswerWhileTheSchedulerHangs() throws IllegalAccessException {
    Lock lock = (Lock) FieldUtils.readField(cluster.scheduler(), "writeLock", true);
    lock.lock();
    try {
      for (String path : List.of("heddle/health", "heddle/nodes")) {
        assertThat(boss.send(boss.request(path).timeout(Duration.ofMinutes(1))).statusCode())
            .isEqualTo(200);
      }
    } finally {
      lock.unlock();
    }
  }

  @Test
  void whyPrintsTheCauseAndKeepsANameFromSteeringTheTerminal() {
    SimApp app = heldByItsUserLimit("red\u001b[31m\nState: fine");

    CommandRun run =
        CommandRun.of(
            "why", app.attemptId(), "--rm", cluster.web() + "cluster/apps", "--user", "ada");

    assertThat(run.exitCode()).as(run.err()).isZero();
    assertThat(run.out())
        .contains(
            "6 containers of 1 GB",
            "User limit: ",
            ROOT + "etl.user-limit-factor (not set now) to 3",
            "Held by: " + app.id())
        .doesNotContain("\u001b", "\nState: fine");
  }

  @Test
  void whySaysWhenNothingWaitsAndWhenItCannotTell() {
    SimApp app = cluster.startApp("default", "bob");
    String rm = "--rm=" + cluster.web().getAuthority();

    assertThat(CommandRun.of("why", app.id(), rm, "--user=bob").out())
        .contains("State: running", "no ask of it waiting");
    assertFails(
        CommandRun.of("why", app.id(), rm, "--user=ada"), 1, "ada may not view " + app.id());
    assertFails(CommandRun.of("why", "application_1_1", rm), 1, "knows no application_1_0001");
    assertFails(CommandRun.of("why", "17", rm), 2, "is not of the form application_");
    assertFails(CommandRun.of("why", app.id(), "--rm=ftp://localhost"), 2, "http://host:8088");
    assertFails(
        CommandRun.of("why", app.id(), "--rm=localhost:" + Loopback.freePort()), 1, "no answer");
    assertFails(
        CommandRun.of(
            "why", app.id(), "--rm=" + cluster.conf().get("yarn.resourcemanager.address")),
        1,
        "is this a ResourceManager");
  }

  private static void assertFails(CommandRun run, int exitCode, String cause) {
    assertThat(run.err()).contains(cause);
    assertThat(run.exitCode()).isEqualTo(exitCode);
  }

  /** The queue allows one user 4 of the 16 GB. */
  private SimApp heldByItsUserLimit(String name) {
    cluster.addNodes(2, gb(8));
    SimApp app =
        cluster.submit(
            "ada",
            submission -> {
              submission.setQueue("etl");
              submission.setApplicationName(name);
              submission.setApplicationTags(Set.of("team=data"));
              submission
                  .getAMContainerSpec()
                  .setApplicationACLs(Map.of(ApplicationAccessType.VIEW_APP, "friend"));
            });
    app.register();
    app.await(5, anywhere(11, 1));
    return app;
  }

  private Web as(String user) {
    return new Web(cluster, user);
  }
}
