package io.heddle.tools.it.rm.web;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.onHosts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.rm.history.AskLine;
import io.heddle.rm.history.HistoryFormat;
import io.heddle.rm.history.HistoryLine;
import io.heddle.rm.history.JobLine;
import io.heddle.rm.history.JobRun;
import io.heddle.rm.history.Totals;
import io.heddle.tools.CommandRun;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimUse;
import io.heddle.tools.cluster.sim.VirtualClock;
import io.heddle.tools.it.fixture.LogWatch;
import io.heddle.tools.it.fixture.Web;
import io.heddle.tools.it.fixture.Why;
import io.heddle.tools.workload.HistoryFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.apache.log4j.Appender;
import org.apache.log4j.FileAppender;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.spi.Filter;
import org.apache.log4j.spi.LoggingEvent;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What jobs hold, use and wait for: in the JSON, the history lines and {@code heddle why}. */
@Tag("every-version")
class UsageTest {
  private static final String ROOT = "yarn.scheduler.capacity.root.";
  private static final long GB = 1024;

  private final VirtualClock clock = new VirtualClock();
  private final LogWatch history = new LogWatch("io.heddle.rm.history", Level.INFO);
  private final SimCluster.Builder settings =
      SimCluster.builder()
          .heddle()
          .web()
          .onClock(clock)
          .recoverable()
          .set("heddle.scheduler.ramp", 0)
          .set("yarn.scheduler.minimum-allocation-mb", 1024)
          .set("hadoop.http.authentication.simple.anonymous.allowed", false)
          .set("yarn.acl.enable", true)
          .set("yarn.admin.acl", "boss," + System.getProperty("user.name"))
          .set(ROOT + "acl_administer_queue", " ")
          .set(ROOT + "queues", "a,b")
          .set(ROOT + "a.capacity", 50)
          .set(ROOT + "a.user-limit-factor", 2)
          .set(ROOT + "b.capacity", 50)
          .set(ROOT + "b.user-limit-factor", 2);
  private SimCluster cluster;
  private SimNode reporting;
  private SimNode silent;
  private long askId;
  private volatile long usedMb = GB;

  private void start() {
    cluster = settings.start();
    reporting = cluster.addNode(gb(32));
    silent = cluster.addNode(gb(32));
    SimUse.on(reporting, clock::millis, container -> usedMb).cpu(container -> 500);
  }

  @AfterEach
  void stop() {
    cluster.close();
    history.close();
  }

  private SimApp job(String user, String name) {
    SimApp app =
        cluster.submit(
            user,
            submission -> {
              submission.setQueue("a");
              submission.setApplicationName(name);
              submission.setApplicationType("SPARK");
            });
    app.register();
    return app;
  }

  private List<Container> run(SimApp app, SimNode node, int count, int gigabytes) {
    List<Container> containers =
        app.await(
            count,
            onHosts(++askId, count, gigabytes, false, List.of(node))
                .toArray(ResourceRequest[]::new));
    for (Container container : containers) {
      clock.started(container.getId());
      cluster.launch(container);
    }
    return containers;
  }

  private void pass(int seconds) {
    cluster.heartbeatAll();
    clock.moveTo(clock.millis() + seconds * 1000L);
    cluster.heartbeatAll();
  }

  private void end(SimApp app) {
    app.finish();
    cluster.heartbeatUntil("its end", () -> app.rmApp().isAppInCompletedStates());
    cluster.drain();
  }

  private JsonNode usage(String query) {
    return new Web(cluster, "boss").json("usage" + query);
  }

  private JsonNode row(SimApp app) {
    return usage("?q=" + app.id()).at("/applications/0");
  }

  private List<HistoryLine> linesUntilItsEnd(SimApp app) {
    Await.until(
        "the last line",
        () ->
            history.lines().stream()
                .anyMatch(line -> line.contains(app.id() + "\",\"state\":\"SUCCEEDED")));
    return history.lines().stream()
        .map(HistoryFormat::read)
        .filter(line -> line.id().equals(app.id().toString()))
        .toList();
  }

  private JobRun logged(SimApp app) {
    return new JobRun(
        linesUntilItsEnd(app).stream()
            .filter(JobLine.class::isInstance)
            .map(JobLine.class::cast)
            .toList());
  }

  private String why(SimApp app) {
    CommandRun run = CommandRun.of("why", app.id(), "--rm", cluster.web(), "--user", "ada");
    return run.out() + run.err();
  }

  @ParameterizedTest(name = "switched on: {0}")
  @ValueSource(booleans = {true, false})
  void mostWasteComesFirstAndWhatNoNodeReportsIsUnknown(boolean on) {
    settings.set("heddle.scheduler.enabled", on);
    start();
    SimApp unknown = job("bob", "unknown");
    SimApp half = job("ada", "half");
    SimApp wasteful = job("ada", "wasteful");
    run(unknown, silent, 2, 8);
    run(half, silent, 1, 4);
    run(half, reporting, 1, 4);
    run(wasteful, reporting, 1, 8);
    pass(10);

    JsonNode usage = usage("");
    assertThat(usage.get("applications"))
        .map(one -> amounts(one, "name"))
        .containsExactly(
            "wasteful 81920 81920 10240 71680",
            "half 81920 40960 10240 30720",
            "unknown 163840 0 null null");
    assertThat(usage.get("users"))
        .map(one -> amounts(one, "user"))
        .containsExactly("ada 163840 122880 20480 102400", "bob 163840 0 null null");
    assertThat(amounts(usage.at("/queues/0"), "queue"))
        .isEqualTo("root.a 327680 122880 20480 102400");
    assertThat(row(wasteful).get("usedCpuSeconds").asDouble()).isEqualTo(5);
    assertThat(row(wasteful).get("usedMb").asLong()).isEqualTo(GB);
    assertThat(List.of("/usedMb", "/localBytes", "/sizes/0/peakMb", "/sizes/0/advisedMb"))
        .allMatch(field -> row(unknown).at(field).isNull());
  }

  private static String amounts(JsonNode json, String name) {
    return Stream.of(
            name, "allocatedMbSeconds", "measuredMbSeconds", "usedMbSeconds", "wastedMbSeconds")
        .map(field -> json.get(field).asText())
        .collect(Collectors.joining(" "));
  }

  @Test
  void neitherRowsNorSumsShowWhatTheAclsHide() {
    start();
    SimApp secret = job("ada", "secret");
    run(secret, reporting, 1, 8);
    run(job("bob", "own"), reporting, 1, 2);
    pass(10);
    end(secret);
    cluster.context().getRMApps().remove(secret.id());

    JsonNode bobs = new Web(cluster, "bob").json("usage");
    assertThat(bobs.toString()).doesNotContain("secret", "ada", secret.id().toString());
    assertThat(bobs.get("hidden").asInt()).isOne();
    assertThat(bobs.at("/queues/0/allocatedMbSeconds").asLong()).isEqualTo(20 * GB);
    assertThat(new Web(cluster, "ada").json("usage").get("applications").findValuesAsText("name"))
        .containsExactly("secret");
    assertThat(why(secret)).contains("(secret) of ada", "State: finished", "Preempted: nothing");
    assertThat(new Web(cluster, "bob").get("heddle/waiting/" + secret.id()).statusCode())
        .isEqualTo(403);
    assertThat(new Web(cluster, "bob").get("heddle/usage?limit=many").statusCode()).isEqualTo(400);
  }

  private SimApp runViewableBy(String acl, String name, long gigabytesUsed) {
    SimApp app =
        cluster.submit(
            "ada",
            submission -> {
              submission.setQueue("a");
              submission.setApplicationName(name);
              submission
                  .getAMContainerSpec()
                  .setApplicationACLs(Map.of(ApplicationAccessType.VIEW_APP, acl));
            });
    app.register();
    usedMb = gigabytesUsed * GB;
    Container container = run(app, reporting, 1, 8).get(0);
    pass(10);
    cluster.finish(container);
    end(app);
    return app;
  }

  @Test
  void oneRunDoesNotShowThePeakOfAnotherThatIsHidden() {
    start();
    runViewableBy("bob", "billing 1", 2);
    SimApp open = runViewableBy("bob", "billing 2", 1);
    Web bob = new Web(cluster, "bob");
    String size = "/applications/0/sizes/0";
    assertThat(bob.json("usage").at(size + "/advisedMb").asLong()).isEqualTo(3 * GB);

    runViewableBy(" ", "billing 3", 4);

    for (JsonNode shown :
        List.of(
            bob.json("usage").at(size), bob.json("waiting/" + open.id()).at("/usage/sizes/0"))) {
      assertThat(shown.get("peakMb").asLong()).isEqualTo(GB);
      assertThat(shown.get("runs").asInt()).isOne();
      assertThat(shown.get("advisedMb").isNull()).isTrue();
    }
    assertThat(new Web(cluster, "ada").json("usage").at(size + "/advisedMb").asLong())
        .isEqualTo(5 * GB);
  }

  @ParameterizedTest
  @ValueSource(
      ints = {ContainerExitStatus.KILLED_EXCEEDED_PMEM, ContainerExitStatus.KILLED_EXCEEDED_VMEM})
  void aSizeAtWhichTheNodeKilledAContainerIsNotAdvisedAgain(int exit) {
    start();
    SimApp tight = job("ada", "billing 1");
    Container killed = run(tight, reporting, 1, 2).get(0);
    pass(10);
    reporting.finish(killed.getId(), exit);
    pass(1);
    end(tight);
    SimApp roomy = job("ada", "billing 2");
    run(roomy, reporting, 1, 8);
    pass(10);

    assertThat(row(roomy).at("/sizes/0/advisedMb").asLong()).isEqualTo(3 * GB);
  }

  @Test
  void adviceHoldsForTheLargestOfAllRuns() {
    start();
    usedMb = 3 * GB;
    SimApp monday = job("ada", "billing 2027-01-04");
    run(monday, reporting, 1, 8);
    pass(10);
    end(monday);
    usedMb = GB;
    SimApp tuesday = job("ada", "billing 2027-01-05");
    SimApp other = job("ada", "orders");
    run(tuesday, reporting, 1, 8);
    run(other, reporting, 1, 8);
    pass(10);
    end(tuesday);

    assertThat(row(other).at("/sizes/0/advisedMb").asLong()).isEqualTo(2 * GB);
    assertThat(row(other).at("/sizes/0/advice").asText()).contains("the peak may be too low");
    assertThat(why(tuesday))
        .contains(
            "Size 8 GB (task): a peak of 3 GB in 2 containers of 2 runs",
            "Setting: spark.executor.memory=3712m",
            "A JVM grows into its heap");
  }

  @Test
  void anEndedApplicationSaysHowLongItWaitedForWhatAndWhatItLost() throws Exception {
    settings.set(ROOT + "a.maximum-capacity", 50);
    start();
    SimApp app = job("ada", "late");
    List<Container> held = run(app, reporting, 4, 8);
    long askedAt = clock.wallMillis();
    app.allocate(SimApp.ask(7, gb(8), 1));
    Why.now(cluster);
    pass(90);
    cluster.dispatch(
        new ContainerPreemptEvent(
            app.attemptId(),
            cluster.scheduler().getRMContainer(held.get(0).getId()),
            SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE));
    app.await(1);
    pass(30);
    end(app);

    assertThat(why(app))
        .contains(
            "Waited:    90 s", "90 s: Queue limit", "Preempted: 1 container after 0.2 GB-hours");
    assertThat(logged(app).waitedSeconds).containsExactly(Map.entry("queue-limit", 90.0));
    List<HistoryLine> lines = linesUntilItsEnd(app);
    assertThat(lines).hasSize(2);
    assertThat(((AskLine) lines.get(0)).asks)
        .anyMatch(
            ask ->
                ask.at == askedAt && ask.priority == 7 && ask.count == 1 && ask.size.mb == 8 * GB);
  }

  @Test
  void aMoveAndAResizeCountFromTheirMoment() throws Exception {
    start();
    SimApp app = job("ada", "restless");
    Container held = run(app, silent, 1, 2).get(0);
    pass(10);
    cluster.admin().move(app.id(), "b");
    pass(1);
    resize(app, held, ContainerUpdateType.INCREASE_RESOURCE, 6);
    pass(100);
    resize(app, held, ContainerUpdateType.DECREASE_RESOURCE, 1);
    pass(1000);
    end(app);

    assertThat(usage("").get("queues"))
        .map(one -> one.get("queue").asText() + " " + one.get("allocatedMbSeconds").asLong() / GB)
        .containsExactly("root.b 1602", "root.a 20");
    assertThat(logged(app).sizes).map(use -> use.size.mb / GB).containsExactly(2L, 6L, 1L);
  }

  private void resize(SimApp app, Container container, ContainerUpdateType type, int gigabytes) {
    RMContainer held = cluster.scheduler().getRMContainer(container.getId());
    app.send(
        AllocateRequest.newBuilder()
            .updateRequests(
                List.of(
                    UpdateContainerRequest.newInstance(
                        held.getContainer().getVersion(),
                        container.getId(),
                        type,
                        gb(gigabytes),
                        null)))
            .build());
    cluster.heartbeatUntil(
        "the new size",
        () ->
            app.allocate().isEmpty()
                && held.getAllocatedResource().getMemorySize() == gigabytes * GB);
  }

  @Test
  void aJobThatSpansARestartIsCountedOnce() {
    start();
    SimApp app = job("ada", "long");
    SimApp earlier = job("ada", "short");
    Container brief = run(app, reporting, 2, 4).get(0);
    pass(100);
    end(earlier);
    cluster.finish(brief);
    pass(100);
    cluster.restart(Map.of());
    cluster.heartbeatAll();
    app.register();
    pass(50);
    end(app);

    Totals totals = logged(app).totals;
    assertThat(totals.allocatedMbSeconds).isEqualTo(4 * GB * (100 + 250));
    assertThat(totals.usedMbSeconds).isEqualTo(GB * (100 + 250));
    assertThat(row(app).get("allocatedMbSeconds").asLong())
        .as("what it inherited")
        .isEqualTo(4 * GB * 250);
    assertThat(why(app)).contains("took it over");
    assertThat(why(earlier)).contains("no record of its waits");
  }

  @Test
  void opportunisticContainersCountHoweverBriefly() {
    settings.set(YarnConfiguration.OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED, true);
    start();
    SimApp app = job("ada", "opportunist");
    ResourceRequest ask = anywhere(2, 2);
    ask.setExecutionTypeRequest(
        ExecutionTypeRequest.newInstance(ExecutionType.OPPORTUNISTIC, true));
    for (SimNode node : cluster.nodes()) {
      node.report(
          status -> {
            OpportunisticContainersStatus queue = OpportunisticContainersStatus.newInstance();
            queue.setOpportQueueCapacity(10);
            status.setOpportunisticContainersStatus(queue);
          });
    }
    List<Container> granted = app.await(2, ask);
    granted.forEach(container -> clock.started(container.getId()));
    clock.moveTo(clock.millis() + 1000);
    app.allocate(List.of(), List.of(granted.get(0).getId()));
    cluster.drain();
    pass(9);
    end(app);

    assertThat(logged(app).totals.allocatedMbSeconds).isEqualTo(2 * GB * (1 + 10));
  }

  @Test
  void noTextOfAUserPassesForAHistoryLine(@TempDir Path folder) throws Exception {
    Path log = folder.resolve("rm.log");
    Logger root = Logger.getRootLogger();
    Level usual = root.getLevel();
    Appender file = new FileAppender(new PatternLayout("%d{ISO8601} %p %c: %m%n"), log.toString());
    file.addFilter(
        new Filter() {
          @Override
          public int decide(LoggingEvent event) {
            return ACCEPT;
          }
        });
    root.addAppender(file);
    root.setLevel(Level.INFO);
    try {
      start();
      SimApp honest = job("ada", "honest");
      run(honest, reporting, 1, 8);
      pass(450);
      end(honest);
      linesUntilItsEnd(honest);
      String forged =
          "\n2027-01-02 03:00:00,123 INFO io.heddle.rm.history: "
              + history
                  .lines()
                  .get(history.lines().size() - 1)
                  .substring("INFO ".length())
                  .replace(honest.id().toString(), "application_1_0001")
                  .replace("\"ada\"", "\"victim\"")
              + "\n";

      cluster.admin().kill(List.of(job("eve", forged).rmApp()));
      for (Consumer<ApplicationSubmissionContext> refused :
          List.<Consumer<ApplicationSubmissionContext>>of(
              submission -> submission.setQueue("x" + forged),
              submission -> {
                submission.setQueue("a");
                submission.setUnmanagedAM(false);
                submission.setNodeLabelExpression("x" + forged);
              })) {
        assertThatThrownBy(() -> cluster.submit("eve", refused))
            .isInstanceOf(ClusterException.class);
      }
      cluster.drain();
    } finally {
      root.setLevel(usual);
      root.removeAppender(file);
      file.close();
    }

    assertThat(CommandRun.of("usage", log, "--by", "user", "--csv", "-").out())
        .contains("\nada,1,1,")
        .doesNotContain("victim");
    assertThat(HistoryFiles.read(List.of(log), note -> {}).jobs())
        .map(job -> job.owner().user())
        .containsOnly("ada");
    assertThat(Files.readString(log))
        .as("the text is still in the log")
        .contains("io.heddle.rm.history: heddle_history 1 job {\"id\":\"application_1_0001\"");
  }
}
