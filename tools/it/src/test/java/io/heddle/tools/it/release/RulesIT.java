package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.local.Daemon;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.RemoteMaster;
import io.heddle.tools.jobs.Placement;
import io.heddle.tools.jobs.WordCount;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each rule, as a tag of unmodified Spark, Flink and MapReduce jobs. Pack would put all on one
 * node. The first is on-demand, and the others are spot, in zones a and b.
 */
@Tag("long")
class RulesIT {
  private static final String DEMANDS =
      "heddle.am.nodes.require=lifecycle!=spot,heddle.nodes.require=lifecycle=spot,heddle.gang.timeout=2s,";
  private static final String WISHES =
      "heddle.am.nodes.prefer=zone=b,heddle.nodes.prefer=zone=a,heddle.max-per-rack=1";
  private static final List<String> HOSTS =
      List.of(Loopback.name(1), Loopback.name(2), Loopback.name(3));
  private static final Pattern CHANGE =
      Pattern.compile("OPERATION=AM (Allocated|Released) Container\\s.*CONTAINERID=(\\S+)");

  private static LocalCluster cluster;

  @BeforeAll
  static void startCluster() {
    LocalCluster.Builder builder =
        LocalCluster.builder()
            .nodes(3)
            .shuffle()
            .set(CapacitySchedulerConfiguration.MULTI_NODE_SORTING_POLICY_NAME, "pack");
    List<String> attributes =
        List.of("lifecycle,STRING,on-demand", "lifecycle,STRING,Spot", "lifecycle,STRING,Spot");
    for (int i = 0; i < 3; i++) {
      builder.setOn(
          HOSTS.get(i),
          Map.of(
              YarnConfiguration.NM_NODE_ATTRIBUTES_PROVIDER_CONFIG,
              "config",
              YarnConfiguration.NM_PROVIDER_CONFIGURED_NODE_ATTRIBUTES,
              attributes.get(i)));
    }
    cluster = builder.start();
    cluster.setAttribute(HOSTS.get(1), "zone", "a");
    cluster.setAttribute(HOSTS.get(2), "zone", "b");
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  /** Spark asks for one executor, and a second later for two. */
  @Test
  void sparksFirstExecutorsComeTogetherOnDifferentSpotNodes() throws Exception {
    LocalApp app;
    try (RemoteMaster inTheWay = fillZoneB()) {
      app = SparkSum.submit(cluster, DEMANDS + "heddle.max-per-host=1,heddle.gang=2");
      awaitTimeout(app, inTheWay);
    }

    app.awaitSuccess();

    assertThat(hostsOf(app).subList(0, 3))
        .startsWith(HOSTS.get(0))
        .containsExactlyInAnyOrderElementsOf(HOSTS);
    assertThat(hostsOf(app)).containsOnlyOnce(HOSTS.get(0));
    String log = Files.readString(app.logs(Placement.of(app).get(0).id()).resolve("stderr"));
    assertThat(Pattern.compile("Received (\\d+) containers").matcher(log).results().findFirst())
        .get()
        .extracting(first -> first.group(1))
        .isEqualTo("2");
  }

  @Test
  void flinksTaskManagersComeTogetherOnDifferentSpotNodes() throws Exception {
    LocalApp app;
    try (RemoteMaster inTheWay = fillZoneB()) {
      app = FlinkSum.submit(cluster, DEMANDS + "heddle.max-per-host=1,heddle.gang=2");
      awaitTimeout(app, inTheWay);
    }

    app.awaitSuccess();

    assertThat(hostsOf(app)).startsWith(HOSTS.get(0)).containsExactlyInAnyOrderElementsOf(HOSTS);
    assertThat(app.logs(Placement.of(app).get(0).id()).resolve("jobmanager.out"))
        .content()
        .contains("Received 2 containers", "sum 500500");
  }

  @Test
  void mapsWaitUntilAllOfThemFit() {
    WordCount words;
    try (RemoteMaster inTheWay = fillZoneB()) {
      words = wordCount(DEMANDS + "heddle.max-per-host=2,heddle.gang=" + WordCount.MAPS);
      awaitTimeout(words.app(), inTheWay);
    }

    words.awaitAndCheck();

    assertThat(hostsOf(words.app()))
        .startsWith(HOSTS.get(0))
        .containsExactlyInAnyOrder(
            HOSTS.get(0), HOSTS.get(1), HOSTS.get(1), HOSTS.get(2), HOSTS.get(2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"Spark", "MapReduce"})
  void preferencesAreMetAndTheRackRunsOneAtATime(String framework) throws Exception {
    LocalApp app =
        framework.equals("Spark") ? SparkSum.submit(cluster, WISHES) : wordCount(WISHES).app();

    app.awaitSuccess();

    List<String> hosts = hostsOf(app);
    assertThat(hosts.get(0)).isEqualTo(HOSTS.get(2));
    assertThat(hosts.subList(1, hosts.size())).hasSizeGreaterThan(1).containsOnly(HOSTS.get(1));
    assertThat(mostAtOnce(app)).as("the AM and one other").isEqualTo(2);
  }

  private static WordCount wordCount(String tags) {
    return WordCount.submit(
        cluster,
        0,
        Map.of(MRJobConfig.JOB_TAGS, tags, MRJobConfig.MR_NUM_OPPORTUNISTIC_MAPS_PERCENT, "0"));
  }

  /** In the order of the containers' ids, and so the AM's first. */
  private static List<String> hostsOf(LocalApp app) {
    return app.ranOn().values().stream().map(Daemon::name).toList();
  }

  private static RemoteMaster fillZoneB() {
    return RemoteMaster.start(
        cluster,
        submission -> {
          submission.setResource(Resource.newInstance(4096, 1));
          submission.setApplicationTags(Set.of("heddle.am.nodes.require=zone=b"));
        });
  }

  /** The gang gives back the half that it has, and its AM hears of containers that it never had. */
  private static void awaitTimeout(LocalApp app, RemoteMaster inTheWay) {
    assertThat(inTheWay.node().name()).isEqualTo(HOSTS.get(2));
    cluster.await("the gang's timeout", () -> changesOf(app).contains(-1));
    assertThat(app.ranOn()).as("the AM alone").hasSize(1);
  }

  private static int mostAtOnce(LocalApp app) {
    int now = 0;
    int most = 0;
    for (int change : changesOf(app)) {
      now += change;
      most = Math.max(most, now);
    }
    return most;
  }

  /** 1 for each container that the ResourceManager has granted, and -1 for each that has ended. */
  private static List<Integer> changesOf(LocalApp app) {
    return CHANGE
        .matcher(cluster.rm().logText())
        .results()
        .filter(
            line ->
                ContainerId.fromString(line.group(2))
                    .getApplicationAttemptId()
                    .getApplicationId()
                    .equals(app.id()))
        .map(line -> line.group(1).equals("Allocated") ? 1 : -1)
        .toList();
  }
}
