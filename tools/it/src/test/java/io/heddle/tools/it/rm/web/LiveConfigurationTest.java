package io.heddle.tools.it.rm.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.CommandRun;
import io.heddle.tools.cluster.RmSettings;
import io.heddle.tools.cluster.SiteFiles;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.it.fixture.LogWatch;
import io.heddle.tools.it.fixture.TestCluster;
import io.heddle.tools.it.fixture.Web;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.log4j.Level;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Keys that a running ResourceManager has taken and ignores: in its log, its page and the check.
 */
@Tag("every-version")
class LiveConfigurationTest {
  private static final String CAPACITY = "yarn.scheduler.capacity.";
  private static final String POLICY = CAPACITY + "multi-node-sorting.policy";
  private static final String STORE = "yarn.scheduler.configuration.store.class";
  private static final Map<String, String> PACK =
      Map.of(
          CAPACITY + "multi-node-placement-enabled",
          "true",
          POLICY + ".names",
          "pack",
          POLICY + ".pack.class",
          "io.heddle.rm.policy.PackPolicy",
          POLICY,
          "pack");
  private static final Map<String, String> INEFFECTIVE =
      Map.of(
          CAPACITY + "multi-node-sorting.polcy", "pack",
          CAPACITY + "root.nowhere.multi-node-sorting.policy", "pack");
  private static final Map<String, String> ON_A_PARENT =
      Map.of(CAPACITY + "root.multi-node-sorting.policy", "pack");

  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  @TempDir Path folder;

  private static SimCluster.Builder withPack() {
    return SimCluster.builder().web().setAll(PACK);
  }

  /** Hadoop fills a new store from the capacity-scheduler.xml on its classpath. */
  private SimCluster startWithStore(SimCluster.Builder builder) throws IOException {
    Map<String, String> keys = new HashMap<>(RmSettings.oneQueue());
    keys.putAll(PACK);
    SiteFiles.write(folder, null, keys);
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    Thread.currentThread()
        .setContextClassLoader(new URLClassLoader(new URL[] {folder.toUri().toURL()}, usual));
    try {
      return FIXTURE.start(builder.web().set(STORE, "memory"));
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
  }

  @Test
  void whatTheStoreTookIsWarnedOfEverywhere() throws IOException {
    SimCluster cluster = startWithStore(SimCluster.builder().heddle());
    LogWatch log = FIXTURE.closeLater(new LogWatch("io.heddle.rm.HeddleScheduler", Level.WARN));
    assertThat(check(cluster).out())
        .contains("pack (PackPolicy)")
        .endsWith("0 errors, 0 warnings.\n");

    store(cluster, INEFFECTIVE);

    assertThat(new Web(cluster, "ada").json("health").get("warnings").findValuesAsText("key"))
        .containsExactlyInAnyOrderElementsOf(INEFFECTIVE.keySet());
    CommandRun run = check(cluster);
    for (String key : INEFFECTIVE.keySet()) {
      assertThat(log.lines())
          .filteredOn(line -> line.startsWith("WARN Ineffective key " + key + ":"))
          .hasSize(1);
      assertThat(run.out()).containsPattern("configuration store: (error|warning): " + key);
    }
    assertThat(run.out()).endsWith("1 error, 1 warning.\n");
    assertThat(run.exitCode()).isEqualTo(1);
  }

  @Test
  void aStockSchedulersStoreIsCheckedToo() throws IOException {
    SimCluster cluster = startWithStore(SimCluster.builder());

    store(cluster, INEFFECTIVE);
    store(cluster, ON_A_PARENT);

    assertThat(check(cluster).out())
        .contains("pack (PackPolicy)", "no queue root.nowhere", "no such key", "root is a parent")
        .contains("\n1 error, ");
  }

  @Test
  void aFileCountsOnceItIsRefreshedAndSecretsStayOut() throws Exception {
    SimCluster cluster =
        FIXTURE.start(
            withPack()
                .heddle()
                .set("heddle.scheduler.ramp", "1m")
                .set(CAPACITY + "ldap.password", "hunter2"));
    cluster.edit(INEFFECTIVE);
    cluster.edit(ON_A_PARENT);
    assertThat(check(cluster).out()).endsWith("0 errors, 0 warnings.\n");

    cluster.refreshQueues(Map.of("heddle.scheduler.ramp", "2m"));

    assertThat(check(cluster).out()).endsWith("1 error, 1 warning.\n");
    assertThat(new Web(cluster, "ada").json("configuration").toString())
        .contains("ramp\":\"2m", "ldap.password")
        .doesNotContain("hunter2");
  }

  @Test
  void theCheckSaysWhatAStockSchedulerDoesNotShow() {
    SimCluster cluster = FIXTURE.start(withPack());

    assertThat(check(cluster).out())
        .contains("Queues and policies were not checked")
        .endsWith("0 errors, 1 warning.\n");
    assertThat(CommandRun.of("why", "application_1_1", "--rm", cluster.web()).err())
        .contains("runs this version of HeddleScheduler");
  }

  private static CommandRun check(SimCluster cluster) {
    CommandRun run = CommandRun.of("check", "--rm", cluster.web());
    assertThat(run.err()).isEmpty();
    return run;
  }

  private static void store(SimCluster cluster, Map<String, String> keys) {
    String entries =
        keys.entrySet().stream()
            .map(
                one ->
                    "<entry><key>%s</key><value>%s</value></entry>"
                        .formatted(one.getKey(), one.getValue()))
            .collect(Collectors.joining());
    Web web = new Web(cluster, System.getProperty("user.name"));
    HttpResponse<String> reply =
        web.send(
            web.request("ws/v1/cluster/scheduler-conf")
                .header("Content-Type", "application/xml")
                .PUT(
                    BodyPublishers.ofString(
                        "<sched-conf><global-updates>"
                            + entries
                            + "</global-updates></sched-conf>")));
    assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
  }
}
