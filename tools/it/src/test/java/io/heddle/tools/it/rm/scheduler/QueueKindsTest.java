package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Grants.perNode;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.PACK;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.POLICY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.RmSettings;
import io.heddle.tools.cluster.SiteFiles;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.it.fixture.Web;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewReservationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.ReservationSubmissionRequest;
import org.apache.hadoop.yarn.api.records.ReservationDefinition;
import org.apache.hadoop.yarn.api.records.ReservationId;
import org.apache.hadoop.yarn.api.records.ReservationRequest;
import org.apache.hadoop.yarn.api.records.ReservationRequestInterpreter;
import org.apache.hadoop.yarn.api.records.ReservationRequests;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ClientRMService;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Capacity Scheduler's other ways to define queues. */
@Tag("every-version")
class QueueKindsTest {
  @Test
  void aQueueSizedInAbsoluteResourcesStopsAtItsMaximum() {
    try (SimCluster cluster =
        heddle()
            .set(CAPACITY + "root.default.capacity", "[memory=16384,vcores=2]")
            .set(CAPACITY + "root.default.maximum-capacity", "[memory=40960,vcores=4]")
            .set(CAPACITY + "root.default.user-limit-factor", 10)
            .start()) {
      cluster.addNodes(4, gb(64));

      assertThat(cluster.startApp("default").allocate(anywhere(20, 4))).hasSize(10);
    }
  }

  @Test
  void aQueueThatTheReservationSystemCreatesIsServed() throws Exception {
    try (SimCluster cluster =
        heddle()
            .set(YarnConfiguration.RM_RESERVATION_SYSTEM_ENABLE, true)
            .set(YarnConfiguration.RM_RESERVATION_SYSTEM_PLAN_FOLLOWER_TIME_STEP, 100)
            .set(CAPACITY + "root.default.reservable", true)
            .set(CAPACITY + "root.default.average-capacity", 100)
            .set(CAPACITY + "root.default.instantaneous-max-capacity", 100)
            .start()) {
      cluster.addNodes(4, gb(64));
      cluster.heartbeatUntil(
          "the plan to learn of the nodes",
          () ->
              cluster.context().getReservationSystem().getAllPlans().values().stream()
                  .allMatch(plan -> plan.getTotalCapacity().getMemorySize() == 256 * 1024));
      ReservationId id = reserve(cluster, 2, 4);
      cluster.heartbeatUntil(
          "its queue",
          () -> {
            CSQueue queue = cluster.scheduler().getQueue(id.toString());
            return queue != null && queue.getCapacity() > 0;
          });
      // Under the stock scheduler too, the queue has no resources until the cluster's total
      // changes.
      cluster.addNode(gb(64));

      SimApp app =
          cluster.submit(
              "user",
              submission -> {
                submission.setQueue("root.default");
                submission.setReservationID(id);
              });
      app.register();

      assertThat(app.allocate(anywhere(2, 4))).hasSize(2);
      assertThat(cluster.scheduler().getQueue(id.toString()).getUsedResources().getMemorySize())
          .isEqualTo(8 * 1024);
    }
  }

  /** Reserves from now on, for an hour. */
  private static ReservationId reserve(SimCluster cluster, int count, int gigabytes)
      throws Exception {
    ClientRMService clients = cluster.rm().getClientRMService();
    ReservationId id =
        clients.getNewReservation(GetNewReservationRequest.newInstance()).getReservationId();
    long now = System.currentTimeMillis();
    long hour = Duration.ofHours(1).toMillis();
    ReservationRequests requests =
        ReservationRequests.newInstance(
            List.of(ReservationRequest.newInstance(gb(gigabytes), count, count, hour)),
            ReservationRequestInterpreter.R_ALL);
    clients.submitReservation(
        ReservationSubmissionRequest.newInstance(
            ReservationDefinition.newInstance(now - 1000, now + hour + 1000, requests, "test"),
            "default",
            id));
    return id;
  }

  @Test
  void aChangeThroughTheRestApiIsAppliedOrRefusedWithTheOldSettingsKept(@TempDir Path folder)
      throws Exception {
    SiteFiles.write(folder, null, RmSettings.oneQueue());
    try (URLClassLoader files = new URLClassLoader(new URL[] {folder.toUri().toURL()});
        SimCluster cluster = startWithStore(files, heddle(), "memory")) {
      cluster.addNodes(4, gb(64));
      SimApp app = cluster.startApp("default");

      HttpResponse<String> applied =
          update(cluster, Map.of(POLICY + ".names", "p", POLICY + ".p.class", PACK, POLICY, "p"));
      HttpResponse<String> refused = update(cluster, Map.of(POLICY + ".p.threshold", "7"));

      assertThat(applied.statusCode()).as(applied.body()).isEqualTo(200);
      assertThat(refused.statusCode()).isEqualTo(400);
      assertThat(refused.body()).contains("threshold");
      assertThat(perNode(app.allocate(anywhere(4, 4))).values()).containsExactly(4L);
    }
  }

  @Test
  void aPolicyRuleInAStoreWorksAndMayStayThereUnderTheStockScheduler(@TempDir Path folder)
      throws Exception {
    SiteFiles.write(folder, null, RmSettings.oneQueue());
    SimCluster.Builder stored =
        heddle()
            .set(
                YarnConfiguration.SCHEDULER_CONFIGURATION_FS_PATH, folder.resolve("store").toUri());
    try (URLClassLoader files = new URLClassLoader(new URL[] {folder.toUri().toURL()});
        SimCluster cluster = startWithStore(files, stored, "fs")) {
      cluster.addNodes(4, gb(64));
      assertThat(storePolicy(cluster, "pack")).isEqualTo(200);
      assertThat(storePolicy(cluster, "pakc")).isEqualTo(400);
      assertThat(perNode(cluster.startApp("default").allocate(anywhere(4, 4)))).hasSize(1);

      cluster.restart(Map.of(YarnConfiguration.RM_SCHEDULER, CapacityScheduler.class.getName()));
      assertThat(cluster.scheduler()).isExactlyInstanceOf(CapacityScheduler.class);
      assertThat(cluster.scheduler().getConfiguration().get(CAPACITY + "root.heddle.policy"))
          .isEqualTo("pack");
    }
  }

  @Test
  void aQueueThatIsCreatedOnDemandTakesItsTemplatesPolicyRuleAlsoAfterARefresh() throws Exception {
    String template = CAPACITY + "root.default.leaf-queue-template.";
    try (SimCluster cluster =
        heddle()
            .set(CAPACITY + "root.default.auto-create-child-queue.enabled", true)
            .set(CAPACITY + "queue-mappings", "u:%user:default.%user")
            .set(template + "capacity", 100)
            .set(template + "heddle.policy", "pack")
            .set(CAPACITY + "root.heddle.policy.threshold", 0.5)
            .start()) {
      cluster.addNodes(8, gb(64));
      SimApp app = cluster.startApp("default", "ann");
      assertThat(perNode(app.allocate(anywhere(8, 8)))).hasSize(2);

      cluster.refreshQueues(Map.of(template + "heddle.policy", "spread"));
      assertThat(perNode(app.allocate(anywhere(4, 8)))).hasSize(4);

      cluster.refreshQueues(
          Map.of(template + "heddle.policy", "", CAPACITY + "root.heddle.policy", "pack"));
      assertThat(perNode(app.allocate(anywhere(3, 8)))).hasSize(1);
    }
  }

  /** Returns the status of the reply. */
  private static int storePolicy(SimCluster cluster, String policy) {
    String update =
        "<sched-conf><update-queue><queue-name>root</queue-name><params><entry><key>heddle.policy</key>"
            + "<value>%s</value></entry></params></update-queue></sched-conf>".formatted(policy);
    Web web = new Web(cluster, System.getProperty("user.name"));
    return web.send(
            web.request("ws/v1/cluster/scheduler-conf")
                .header("Content-Type", "application/xml")
                .PUT(BodyPublishers.ofString(update)))
        .statusCode();
  }

  /** Hadoop fills a new store from the capacity-scheduler.xml on the classpath. */
  private static SimCluster startWithStore(
      ClassLoader files, SimCluster.Builder cluster, String store) {
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    Thread.currentThread().setContextClassLoader(files);
    try {
      return cluster
          .web()
          .set(YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS, store)
          .start();
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
  }

  private static HttpResponse<String> update(SimCluster cluster, Map<String, String> settings)
      throws Exception {
    String entries =
        settings.entrySet().stream()
            .map(
                entry ->
                    "<entry><key>%s</key><value>%s</value></entry>"
                        .formatted(entry.getKey(), entry.getValue()))
            .collect(Collectors.joining());
    String address = cluster.conf().get(YarnConfiguration.RM_WEBAPP_ADDRESS);
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + address + "/ws/v1/cluster/scheduler-conf"))
            .header("Content-Type", "application/xml")
            .timeout(Duration.ofMinutes(1))
            .PUT(
                HttpRequest.BodyPublishers.ofString(
                    "<sched-conf><global-updates>" + entries + "</global-updates></sched-conf>"))
            .build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
  }
}
