package io.heddle.tools.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.it.fixture.Why;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerHealth;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerMetrics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an operator sees: scheduler health, metrics, the web UI and the activities API. */
abstract class MonitoringScenarios extends Scenarios {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  @Test
  void healthNamesTheLastAllocationAndRelease() throws Exception {
    cluster.nodes(2, 8);
    SchedulerHealth health = cluster.scheduler().getSchedulerHealth();
    long allocations = health.getAggregateAllocationCount();
    long before = System.currentTimeMillis();
    Job job = cluster.job("b").ask(3, 1);
    cluster.expect(job, 3);

    assertThat(health.getAggregateAllocationCount()).isEqualTo(allocations + 3);
    assertThat(health.getLastAllocationDetails().getQueue()).isEqualTo("root.p.b");
    assertThat(health.getLastAllocationDetails().getNodeId()).isIn(job.nodes());
    assertThat(health.getLastSchedulerRunTime()).isGreaterThanOrEqualTo(before);

    Container ended = job.live().get(0);
    cluster.finish(List.of(ended));
    cluster.round();
    assertThat(health.getLastReleaseDetails().getContainerId()).isEqualTo(ended.getId());
  }

  @Test
  void healthCountsReservationsAndTheirFulfilment() throws Exception {
    List<NodeId> nodes = cluster.nodes(2, 8);
    Job filler = cluster.fill("a", nodes, 4);
    SchedulerHealth health = cluster.scheduler().getSchedulerHealth();
    long reservations = health.getAggregateReservationCount();
    long fulfilled = health.getAggregateFulFilledReservationsCount();
    Job large = cluster.job("c").ask(1, 6);
    cluster.awaitReservation();
    cluster.finish(filler.live());
    cluster.expect(large, 1);

    assertThat(health.getAggregateReservationCount()).isGreaterThan(reservations);
    assertThat(health.getLastReservationDetails().getNodeId()).isIn(nodes);
    assertThat(health.getLastReservationDetails().getQueue()).isEqualTo("root.p.c");
    assertThat(health.getAggregateFulFilledReservationsCount()).isEqualTo(fulfilled + 1);
  }

  @Test
  void theSchedulersLastRunAdvancesOnAnIdleCluster() throws Exception {
    cluster.node(8);
    long before = System.currentTimeMillis();

    SchedulerHealth health = cluster.scheduler().getSchedulerHealth();
    cluster.until("the last run is recent", () -> health.getLastSchedulerRunTime() > before);
  }

  @Test
  void metricsCountAllocatedAndPendingContainers() throws Exception {
    cluster.nodes(2, 4);
    QueueMetrics metrics = cluster.scheduler().getQueue("c").getMetrics();
    long allocations = metrics.getAggregateAllocatedContainers();
    long timed = CapacitySchedulerMetrics.getMetrics().getNumOfAllocates();
    cluster.expect(cluster.job("c").ask(11, 1), 8);

    assertThat(metrics.getAggregateAllocatedContainers()).isEqualTo(allocations + 8);
    assertThat(metrics.getAllocatedMB()).isEqualTo(8 * 1024);
    assertThat(metrics.getPendingContainers()).isEqualTo(3);
    assertThat(CapacitySchedulerMetrics.getMetrics().getNumOfAllocates()).isNotEqualTo(timed);
  }

  @Test
  void theWebUiShowsTheQueuesAndTheirUse() throws Exception {
    cluster.nodes(2, 8);
    Job job = cluster.job("a").ask(3, 1);
    cluster.expect(job, 3);

    JsonNode scheduler = rest("scheduler").at("/scheduler/schedulerInfo");
    assertThat(scheduler.get("usedCapacity").asDouble()).isEqualTo(100.0 * 3 / 16);
    assertThat(scheduler.findValuesAsText("queueName")).contains("a", "b", "c");
    assertThat(scheduler.at("/health").findValuesAsText("queue")).contains("root.a");
    assertThat(get("/cluster/scheduler")).contains("Capacity Scheduler", "p.b<");
    assertThat(get("/cluster/appattempt/" + job.app().attemptId()))
        .contains("Total Allocated Containers: 3");
  }

  @Test
  void applicationActivitiesSayWhyAnAskWaits() throws Exception {
    List<NodeId> nodes = cluster.nodes(2, 8);
    Job job = cluster.job("a").blacklist(nodes).ask(1, 1);

    awaitText("scheduler/app-activities/" + job.id(), "blacklisted");
  }

  @Test
  void applicationActivitiesGiveAPluginsReason() throws Exception {
    cluster.configure(PluginScenarios.ONE_PER_HOST);
    cluster.node(8);
    Job job = cluster.job("a").ask(2, 1);

    awaitText("scheduler/app-activities/" + job.id(), "one a host");
    assertThat(rest("scheduler/app-activities/" + job.id()).toString())
        .doesNotContain("Request does not need more resource");
  }

  @Test
  void applicationActivitiesGiveTheReasonThatThePageDoes() {
    cluster.nodes(2, 8);
    Job gang = cluster.job("a", app -> app.setApplicationTags(Set.of("heddle.gang=3"))).ask(2, 1);
    Job choosy =
        cluster
            .job("b", app -> app.setApplicationTags(Set.of("heddle.nodes.require=zone=x")))
            .ask(1, 1);

    awaitText("scheduler/app-activities/" + gang.id(), Why.firstAskOf(gang.app()).explanation);
    awaitText("scheduler/app-activities/" + choosy.id(), Why.firstAskOf(choosy.app()).explanation);
  }

  @Test
  void applicationActivitiesSayThatAQueueLimitBinds() throws Exception {
    cluster.configure("root.p.b.user-limit-factor=1");
    cluster.nodes(2, 8);
    Job job = cluster.job("b").ask(16, 1);
    cluster.expect(job, 5);

    awaitText("scheduler/app-activities/" + job.id(), "user max-capacity limit");
  }

  @ParameterizedTest
  @CsvSource({
    "user-limit, root.p.b.user-limit-factor=1",
    "queue-limit, root.p.maximum-capacity=75",
    "cluster-full, root.p.maximum-capacity=100"
  })
  void applicationActivitiesExplainAnAskThatHasNoTurn(String cause, String setting)
      throws Exception {
    cluster.configure(setting);
    cluster.nodes(2, 8);
    Job job = cluster.job("b").ask(20, 1);
    cluster.until(cause, () -> Why.firstAskOf(job.app()).cause.key.equals(cause));

    awaitText("scheduler/app-activities/" + job.id(), Why.firstAskOf(job.app()).explanation);
  }

  @Test
  void applicationActivitiesSayWhoIsAheadAndThatThereIsNoNode() throws Exception {
    Job first = cluster.job("b").ask(1, 8);
    awaitText("scheduler/app-activities/" + first.id(), "no running node");
    cluster.nodes(1, 8);
    cluster.expect(first.ask(2, 8), 1);
    Job second = cluster.job("b").ask(1, 8);

    awaitText("scheduler/app-activities/" + second.id(), "1 application comes first");
  }

  @Test
  void applicationActivitiesShowAGrant() throws Exception {
    NodeId node = cluster.node(8);
    Job job = cluster.job("a");
    String path = "scheduler/app-activities/" + job.id();
    rest(path + "?maxTime=600");

    cluster.expect(job.ask(1, 1), 1);

    JsonNode activities = rest(path + "?actions=get");
    assertThat(activities.findValuesAsText("allocationState")).contains("ALLOCATED");
    assertThat(activities.findValuesAsText("nodeId")).contains(node.toString());
  }

  @Test
  void schedulerActivitiesAreRecordedOnAnIdleCluster() throws Exception {
    cluster.nodes(2, 8);
    long before = System.currentTimeMillis();

    cluster.until(
        "a new run is recorded",
        () -> rest("scheduler/activities").findPath("timestamp").asLong() > before);
    assertThat(rest("scheduler/activities").toString()).contains("does not need more resource");
  }

  @Test
  void schedulerActivitiesNameTheApplicationThatWaits() throws Exception {
    List<NodeId> nodes = cluster.nodes(2, 8);
    Job job = cluster.job("a").blacklist(nodes).ask(1, 1);

    awaitText("scheduler/activities", job.id().toString());
  }

  @Test
  void schedulerActivitiesCanBeAskedForByNode() throws Exception {
    assumeTrue(
        !cluster.scheduler().getConfiguration().getMultiNodePlacementEnabled(),
        "With multi-node placement on, Hadoop records no activities by node");
    List<NodeId> nodes = cluster.nodes(2, 8);
    Job job = cluster.job("a").blacklist(nodes).ask(1, 1);

    awaitText("scheduler/activities?nodeId=" + nodes.get(1), job.id().toString());
  }

  @Test
  void bulkActivitiesReturnOnAnIdleCluster() throws Exception {
    assumeTrue(!VersionInfo.getVersion().startsWith("3.3."), "New in Hadoop 3.4");
    cluster.nodes(2, 8);

    // The call blocks until the scheduler has run that often.
    CompletableFuture<JsonNode> bulk =
        CompletableFuture.supplyAsync(() -> rest("scheduler/bulk-activities?activitiesCount=3"));

    cluster.until("the call returns", bulk::isDone);
    assertThat(bulk.get().findValues("timestamp")).isNotEmpty();
  }

  private void awaitText(String path, String text) {
    cluster.until(path + " says " + text, () -> rest(path).toString().contains(text));
  }

  private JsonNode rest(String path) {
    return ClusterException.attempt(
        "read " + path, () -> new ObjectMapper().readTree(get("/ws/v1/cluster/" + path)));
  }

  private String get(String path) throws IOException, InterruptedException {
    String address = cluster.sim().rm().getConfig().get(YarnConfiguration.RM_WEBAPP_ADDRESS);
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + address + path))
            .header("Accept", path.startsWith("/ws/") ? "application/json" : "text/html")
            .timeout(Duration.ofMinutes(1))
            .build();
    HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as("%s: %s", path, response.body()).isEqualTo(200);
    return response.body();
  }
}
