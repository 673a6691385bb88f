package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.onHosts;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.heddle.tools.cluster.RmSettings;
import io.heddle.tools.cluster.sim.Filler;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What an autoscaler reads, from one of an HA pair whose web server wants a user's name. */
@Tag("every-version")
class AutoscalerTest {
  private static final String HOSTS = "/heddle/hosts?user.name=ada";

  @RegisterExtension
  static final TestCluster FIXTURE =
      new TestCluster(
          heddle()
              .web()
              .setAll(RmSettings.addresses(".rm1"))
              .setAll(RmSettings.addresses(".rm2"))
              .set(YarnConfiguration.RM_HA_ENABLED, true)
              .set(YarnConfiguration.RM_HA_IDS, "rm1,rm2")
              .set(YarnConfiguration.RM_HA_ID, "rm1")
              .set(YarnConfiguration.AUTO_FAILOVER_ENABLED, false)
              .set("hadoop.http.authentication.simple.anonymous.allowed", false));

  private final SimCluster cluster = FIXTURE.sim();

  /** The scheduler that the tests meet is the second to use this web server. */
  @BeforeAll
  static void failOverAndBack() throws IOException {
    FIXTURE.sim().admin().becomeActive();
    FIXTURE.sim().admin().becomeStandby();
    FIXTURE.sim().admin().becomeActive();
  }

  @Test
  void hostsAreSortedByWhatWouldBeLostWithThem() throws Exception {
    SimNode withMaster = cluster.addNode(gb(8));
    SimApp app = cluster.submit("user", submission -> submission.setUnmanagedAM(false));
    app.register();
    SimNode withData = cluster.addNode(gb(8));
    Container task = app.await(1, anywhere(1, 8)).get(0);
    cluster.heartbeatAll();
    cluster.finish(task);
    List<SimNode> rest = cluster.addNodes(3, gb(8));
    FIXTURE.closeLater(new Filler(cluster, rest.subList(0, 1), gb(8)));
    SimNode twin = cluster.addNode(rest.get(0).host(), 9000, gb(8));
    cluster.admin().decommission(rest.get(2).id());

    JsonNode hosts = hosts();

    assertThat(hosts.get("empty")).map(JsonNode::asText).containsExactly(rest.get(1).host());
    assertThat(hosts.get("shuffleOnly")).map(JsonNode::asText).containsExactly(withData.host());
    assertThat(hosts.get("cheapestToDrain"))
        .map(host -> host.get("host").asText() + " " + host.get("containers") + host.get("masters"))
        .containsExactly(twin.host() + " 10", withMaster.host() + " 11");
    assertThat(List.of("EmptyHosts", "ShuffleOnlyHosts", "DrainableHosts", "HostsNeeded"))
        .map(SchedulerSettings::metric)
        .containsExactly(1L, 1L, 1L, 0L);

    app.finish();
    cluster.heartbeatAll();

    assertThat(hosts().get("empty"))
        .map(JsonNode::asText)
        .contains(withData.host(), withMaster.host());
  }

  @Test
  void asManyHostsAsAreNeededEndTheWait() throws Exception {
    cluster.addNodes(2, gb(8));
    SimApp app = cluster.startApp("default");
    app.await(4, anywhere(9, 3));

    assertThat(hosts().get("hostsNeeded").asInt()).isEqualTo(3);
    assertThat(metric("HostsNeeded")).isEqualTo(3);

    cluster.addNodes(3, gb(8));

    assertThat(app.await(5)).hasSize(5);
    assertThat(hosts().get("hostsNeeded").asInt()).isZero();
  }

  @Test
  void noHostIsNeededForWhatNewOnesCouldNotRun() throws Exception {
    SimNode node = cluster.addNode(gb(8));
    SimApp tied = cluster.startApp("default");
    tied.allocate(onHosts(1, 6, 4, false, List.of(node)));
    assertThat(hosts().get("hostsNeeded").asInt()).isZero();
    String maximum = CapacitySchedulerConfiguration.PREFIX + "root.default.maximum-capacity";

    cluster.startApp("default").allocate(anywhere(8, 4));
    cluster.startApp("default").allocate(anywhere(8, 4));
    assertThat(hosts().get("hostsNeeded").asInt()).isEqualTo(8);
    cluster.refreshQueues(Map.of(maximum, "[memory=24576,vcores=64]"));

    assertThat(hosts().get("hostsNeeded").asInt()).isEqualTo(2);
  }

  @Test
  void aMarkSurvivesAFailover() throws Exception {
    SimNode node = cluster.addNode(gb(8));
    cluster.admin().mark(node.host(), true);
    FIXTURE.closeLater(() -> cluster.admin().mark(node.host(), false));
    Path store = Path.of(cluster.conf().get(YarnConfiguration.FS_NODE_ATTRIBUTE_STORE_ROOT_DIR));
    cluster.heartbeatUntil(
        "the mark is stored",
        () ->
            Files.readString(store.resolve("nodeattribute.editlog"), StandardCharsets.ISO_8859_1)
                .contains("heddle-drain"));

    cluster.admin().becomeStandby();
    cluster.admin().becomeActive();
    SimApp app = cluster.startApp("default");
    app.allocate(anywhere(1, 1));
    node.register();
    cluster.heartbeatAll();

    assertThat(app.allocate()).isEmpty();
    assertThat(hosts().get("unmark")).map(JsonNode::asText).containsExactly(node.host());
    assertThat(hosts().at("/draining/0/marked").asBoolean()).isTrue();
  }

  @Test
  void theServersAuthenticationHoldsAndAWrongPathNamesTheRightOnes() throws Exception {
    assertThat(get("/heddle/hosts").statusCode()).isEqualTo(401);

    HttpResponse<String> wrong = get("/heddle/host?user.name=ada");

    assertThat(wrong.statusCode()).isEqualTo(404);
    assertThat(wrong.body()).contains("/hosts");
  }

  private JsonNode hosts() throws Exception {
    HttpResponse<String> response = get(HOSTS);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return new ObjectMapper().readTree(response.body());
  }

  private HttpResponse<String> get(String path) throws Exception {
    String address = cluster.conf().get(YarnConfiguration.RM_WEBAPP_ADDRESS + ".rm1");
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(URI.create("http://" + address + path)).build(),
            BodyHandlers.ofString());
  }
}
