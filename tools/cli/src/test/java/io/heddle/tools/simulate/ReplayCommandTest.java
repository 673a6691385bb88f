package io.heddle.tools.simulate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.heddle.tools.CommandRun;
import io.heddle.tools.cluster.SiteFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayCommandTest {
  private static final Path EXAMPLES = Path.of(System.getProperty("heddle.home"), "examples");
  private static final String HEADER =
      "submit,duration_s,queue,memory_mb,vcores,count,application\n";
  private static final String ROOT = "yarn.scheduler.capacity.root.";

  @TempDir Path folder;

  private Path nodes;
  private Path history;
  private Path json;

  @BeforeEach
  void writeTenNodesAndAnHourOfTwentyContainers() throws IOException {
    nodes = Files.writeString(folder.resolve("nodes.csv"), "memory_mb,vcores,count\n8192,8,10");
    history = Files.writeString(folder.resolve("history.csv"), HEADER + "0,3600,etl,1024,1,20");
    json = folder.resolve("out.json");
  }

  @Test
  void comparesEverySchemeOnTheExample() throws IOException {
    nodes = EXAMPLES.resolve("nodes.csv");
    history = EXAMPLES.resolve("history.csv");

    JsonNode result = figures();

    assertThat(result.get("schemes").findValuesAsText("name"))
        .containsExactly("stock", "stock-tuned", "stock-multi-node", "spread", "pack");
    assertThat(result.get("schemes"))
        .allMatch(each -> each.get("containers").equals(result.get("containers")));
    assertThat(result.at("/schemes/4/hostHours").asDouble())
        .isBetween(
            result.get("boundHostHours").asDouble(),
            0.6 * result.at("/schemes/0/hostHours").asDouble());
  }

  @Test
  void thePageGivesTheSavingAndTheSettingsAndKeepsNamesAsText() throws IOException {
    Files.writeString(history, HEADER + "0,3600,<script>${saving},1024,1,20");
    Path page = folder.resolve("page.html");

    JsonNode result =
        figures("--schemes", "stock,pack", "--set", "pack.threshold=0.5", "--report", page);

    assertThat(result.get("boundHostHours").asDouble()).isEqualTo(3);
    assertThat(result.at("/schemes/1/resourceHours/vcores").asDouble()).isEqualTo(20);
    assertThat(Files.readString(page))
        .contains("With pack, this history takes 5 host-hours, 50.0% fewer than stock&apos;s 10.")
        .contains(
            "&lt;script&gt;${saving}", "root.heddle.policy.threshold&lt;/name", "HeddleScheduler")
        .doesNotContain("io.heddle.rm.policy", "<script", "src=", "href=", "url(");
  }

  @ParameterizedTest
  @CsvSource({"heddle.policy, pack", "heddle.policy, spread", "multi-node-sorting.policy, tight"})
  void aSchemeReplacesThePolicyOfRoot(String key, String policy) throws IOException {
    Files.writeString(history, HEADER + "0,3600,other,1024,1,4");
    Path conf = conf(Map.of(ROOT + key, policy));

    JsonNode result =
        figures("--schemes", "spread,pack", "--set", "pack.threshold=0.25", "--conf", conf);

    assertThat(result.at("/schemes/0/hostHours").asDouble()).isEqualTo(4);
    assertThat(result.at("/schemes/1/hostHours").asDouble()).isEqualTo(2);
  }

  @Test
  void theSavingIsAlsoGivenAgainstTunedStock() {
    assertThat(replay("--schemes", "stock,stock-tuned,pack").out())
        .contains("fewer than stock's 10 and ", "stock-tuned's 3.");
  }

  @Test
  void findsTheFewestNodesOnWhichNothingWaits() throws IOException {
    JsonNode result = figures("--schemes", "stock,spread", "--fewest-nodes");

    assertThat(result.at("/fewestNodes/nodes").asInt()).isEqualTo(3);
  }

  @Test
  void anOperatorsLimitsPoliciesAndRoundingApply() throws IOException {
    // Two nodes' worth at a time, each container rounded to 2 GB, and counted by memory alone.
    Files.writeString(history, HEADER + "0,3600,etl,1500,99,8,one\n0,3600,root.etl,1500,99,8,one");

    JsonNode result = figures("--schemes", "stock,spread", "--conf", conf(Map.of()));

    for (JsonNode scheme : result.get("schemes")) {
      assertThat(scheme.at("/waits/p99Seconds").asDouble()).isCloseTo(3600, within(5.0));
      assertThat(scheme.at("/resourceHours/memory-mb").asDouble()).isEqualTo(16 * 2048);
    }
    assertThat(result.at("/schemes/1/hostHours").asDouble()).as("its queue packs").isEqualTo(4);
  }

  @Test
  void aJobsTagsBringItsCapAndItsGang() throws IOException {
    Files.writeString(
        history,
        """
        submit,duration_s,memory_mb,vcores,count,tags
        0,3600,1024,1,6,heddle.max-per-host=1
        60,3600,8192,1,5,heddle.gang=5
        """);

    JsonNode sizes = figures("--schemes", "pack").at("/schemes/0/waitsBySize");

    // Four nodes are free for the gang until the six small containers end.
    assertThat(sizes.at("/1/containers").asInt()).isEqualTo(5);
    assertThat(sizes.at("/1/medianSeconds").asDouble()).isGreaterThanOrEqualTo(3540);
  }

  @Test
  void containersThatCanNeverStartAreCountedAndClaimNoSaving() throws IOException {
    Path conf =
        conf(
            Map.of(
                ROOT + "etl.capacity",
                "5",
                ROOT + "etl.maximum-capacity",
                "5",
                ROOT + "other.capacity",
                "95"));
    Files.writeString(history, HEADER + "0,3600,other,1024,1,1\n0,3600,etl,6144,1,2");

    CommandRun run = replay("--schemes", "stock,pack", "--conf", conf);

    assertThat(run.out()).as(run.err()).contains("host-hours, but 2 containers never started.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "9,1,typo,1024,1 | line 3: the job is refused in the queue \"typo\"",
        "9,1,etl,9000,1 | line 3: the job is larger than every node of",
        "9,1,etl,7000,1 | line 3: <memory:7000, vCores:1> is above its queue's maximum allocation"
      })
  void namesTheLineOfAJobThatCannotRun(String row, String message) throws IOException {
    Files.writeString(history, HEADER + "0,1,etl,1024,1\n" + row);

    CommandRun run = replay("--conf", conf(Map.of()));

    assertThat(run.exitCode()).isOne();
    assertThat(run.err()).contains(message);
  }

  @Test
  void refusesBadOptionsBeforeRunning() throws IOException {
    Path conf = conf(Map.of());
    Path queues = conf.resolve("capacity-scheduler.xml");

    assertRefused(replay("--json", history), "would overwrite an input");
    assertRefused(replay("--conf", conf, "--report", queues), "would overwrite an input");
    assertRefused(replay("--json", json, "--report", json), "name the same file");
    assertRefused(replay("--schemes", "pack", "--fewest-nodes"), "needs a stock scheme");
    assertRefused(replay("--conf", folder), "no folder with a capacity-scheduler.xml");
    Files.writeString(queues, "<configuration><property>");
    assertRefused(replay("--conf", conf), "capacity-scheduler.xml: cannot be read");
  }

  @Test
  void namesWhatIsWrongWithTheSettings() throws IOException {
    assertThat(replay("--conf", conf(Map.of(ROOT + "other.capacity", "70"))).err())
        .contains("the ResourceManager does not start", "children of queue");

    Files.writeString(nodes, "memory_mb,vcores,gpu\n8192,8,1");

    assertRefused(replay("--conf", conf(Map.of())), "must name the DominantResourceCalculator");
  }

  @Test
  void anAutoscaledReportLeadsWithTheBillAndTheJobTimeAndDrawsOtherHorizons() throws IOException {
    Files.writeString(nodes, "memory_mb,vcores,count,price\n8192,8,10,2.5");
    Path page = folder.resolve("page.html");

    CommandRun run =
        replay(
            "--autoscale",
            "--boot-time",
            "6m",
            "--idle-timeout",
            "12min",
            "--schemes",
            "stock,stock-tuned,pack",
            "--set",
            "autoscale.horizon=5m",
            "--json",
            json,
            "--report",
            page);

    assertThat(run.out().strip().lines().findFirst().orElse(run.err()))
        .matches(
            "With pack, the bill is 9\\.\\d\\d for 3\\.9\\d? host-hours at a mean job time of .*"
                + " stock's .* at 66.* min and .* stock-tuned's .* at 66.* min\\.");
    JsonNode result = new ObjectMapper().readTree(json.toFile());
    double billed = result.at("/schemes/1/billedHostHours").asDouble();
    assertThat(billed).isCloseTo(3 * 1.3, within(0.05));
    assertThat(result.at("/schemes/1/cost").asDouble()).isCloseTo(2.5 * billed, within(1e-9));
    assertThat(Files.readString(page))
        .contains("no horizon", "horizon 5m", "horizon 15m", "up to 10", "up to 2")
        .contains("heddle.scheduler.autoscale.horizon&lt;/name");
  }

  @Test
  void hoursAreGivenByKindOfHostAndWeighedOnlyByPrices() throws IOException {
    Files.writeString(
        history, "submit,duration_s,memory_mb,vcores,gpu\n0,3600,8192,1,0\n7200,7200,1024,1,8");
    Files.writeString(nodes, "memory_mb,vcores,gpu\n65536,16,0\n4096,96,8");
    assertThat(replay("--schemes", "pack").out())
        .contains("Hosts of all kinds count alike")
        .containsPattern("64 GB, 16 vcores +1\n")
        .containsPattern("4 GB, 96 vcores, 8 GPUs +2\n");

    Files.writeString(nodes, "memory_mb,vcores,gpu,price\n65536,16,0,0.5\n4096,96,8,30");
    assertThat(replay("--schemes", "pack").out())
        .contains("Those hours cost 60.50.")
        .doesNotContain("count alike");
  }

  @Test
  void aLogWithoutAsksClaimsNothingOfWaits() throws IOException {
    String task = "container_1700000000000_0001_01_000002";
    history =
        Files.writeString(
            folder.resolve("rm.log"),
            """
            2025-03-03 08:02:26,000 INFO Node: Assigned container %1$s of capacity <memory:1024, vCores:1>
            2025-03-03 08:03:26,000 INFO Impl: %1$s Container Transitioned from RUNNING to COMPLETED
            """
                .formatted(task));
    Path page = folder.resolve("page.html");

    CommandRun run =
        replay("--schemes", "stock,pack", "--fewest-nodes", "--report", page, "--json", json);

    assertThat(List.of(run.out(), Files.readString(page)))
        .allSatisfy(
            text ->
                assertThat(text)
                    .contains("cannot show waits", "keep to their recorded starts")
                    .doesNotContain("p99 wait", "percentile wait", "Mean wait", "waits are no"));
    assertThat(Files.readString(json)).contains("\"waitsKnown\" : false");
  }

  @Test
  void aLogWithHistoryLinesShowsWaitsAndWhatLendingWouldGain() throws IOException {
    Files.writeString(nodes, "memory_mb,vcores\n102400,100");
    history =
        Files.writeString(
            folder.resolve("rm.log"), logged(1, 0, 102_400) + logged(2, 1800, 20_480));

    JsonNode without = figures("--schemes", "pack");
    JsonNode with = figures("--schemes", "pack", "--set", "lending.enabled=true");

    assertThat(without.get("waitsKnown").asBoolean()).isTrue();
    assertThat(without.at("/schemes/0/waits/p99Seconds").asDouble()).isEqualTo(1800);
    assertThat(with.at("/schemes/0/waits/p99Seconds").asDouble()).isZero();
    assertThat(with.get("notes").toString()).contains("so all may");
  }

  /** The lines of a job whose one container ran for an hour, and used at most 10 GB. */
  private static String logged(int job, int askedSecond, long mb) {
    long asked = 1_798_000_000_000L + 1000L * askedSecond;
    long ended = 1_798_000_000_000L + 3_600_000L * job;
    String totals =
        """
        "allocatedMbSeconds":%1$d,"allocatedVcoreSeconds":3600,"allocatedGpuSeconds":0,\
        "measuredMbSeconds":%1$d,"measuredVcoreSeconds":3600,"usedMbSeconds":3600000,"usedCpuSeconds":60"""
            .formatted(3600 * mb);
    return """
        2026-12-23 0%6$d:26:40,000 INFO io.heddle.rm.history: heddle-history 1 asks \
        {"id":"application_1798000000000_000%1$d","at":%3$d,"leftOut":0,"asks":[{"at":%2$d,\
        "role":"task","mb":%4$d,"vcores":1,"gpus":0,"count":1,"priority":1,"partition":""}]}
        2026-12-23 0%6$d:26:40,000 INFO io.heddle.rm.history: heddle-history 1 job \
        {"id":"application_1798000000000_000%1$d","state":"SUCCEEDED","user":"ada","queue":"root.etl",\
        "name":"n","type":"SPARK","tags":[],"submittedAt":%2$d,"since":%2$d,"at":%3$d,"attempts":1,%5$s,\
        "waitedSeconds":{},"preempted":{"containers":0,"masters":0,"mbSeconds":0},"inherited":[],\
        "sizes":[{"role":"task","mb":%4$d,"vcores":1,"gpus":0,"containers":1,"outOfMemory":0,%5$s,\
        "peakMb":10240,"peakCpus":1}]}
        """
        .formatted(job, asked, ended, mb, totals, 4 + job);
  }

  @ParameterizedTest
  @CsvSource({
    "heddle.scheduler.lending.enabled, true",
    "yarn.scheduler.capacity.root.heddle.am.nodes.require, lifecycle!=spot",
    "yarn.scheduler.capacity.root.etl.heddle.nodes.require, lifecycle=spot",
    "yarn.scheduler.capacity.root.etl.heddle.nodes.prefer, lifecycle=spot"
  })
  void refusesByNameWhatWouldDecidePlacementAndIsNotModelled(String key, String value)
      throws IOException {
    Path conf = conf(Map.of(key, value));

    assertRefused(replay("--conf", conf), key + "; to replay without, add --skip-unmodelled");
    JsonNode result = figures("--conf", conf, "--schemes", "pack", "--skip-unmodelled");
    assertThat(result.get("notes").toString()).contains(key);
    assertThat(result.at("/schemes/0/containers").asInt()).isEqualTo(20);
  }

  @Test
  void namesTheOtherSettingsAndTagsThatHaveNoEffect() throws IOException {
    Files.writeString(
        history,
        "submit,duration_s,queue,memory_mb,vcores,tags\n0,1,etl,1,1,heddle.nodes.require=a=b");
    String preemption = "yarn.resourcemanager.scheduler.monitor.enable";
    String lifetime = ROOT + "etl.maximum-application-lifetime";
    Path conf =
        conf(Map.of(preemption, "true", lifetime, "60", "yarn.node-labels.enabled", "false"));

    JsonNode result = figures("--conf", conf, "--schemes", "pack");

    assertThat(result.get("notes").toString())
        .contains(preemption, lifetime, "heddle.nodes.require=a=b")
        .doesNotContain("node-labels");
    assertThat(result.at("/schemes/0/containers").asInt()).isOne();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--boot-time 1m | need --autoscale",
        "--set autoscale.horizon=5m | needs --autoscale",
        "--autoscale --set autoscale.horizon=soon | --set autoscale.horizon",
        "--autoscale --idle-timeout 5 | with its unit",
        "--autoscale --min-hosts 11 | allowed: 0 to the 10",
        "--autoscale --fewest-nodes | of fixed size",
        "--set lending.enabled=true | needs a history with measured use"
      })
  void refusesOptionsThatDoNotGoTogether(String options, String message) {
    assertRefused(replay((Object[]) options.split(" ")), message);
  }

  private static void assertRefused(CommandRun run, String message) {
    assertThat(run.exitCode()).isPositive();
    assertThat(run.err()).contains(message).doesNotContain("Running");
  }

  private Path conf(Map<String, String> changes) {
    String policy = "yarn.scheduler.capacity.multi-node-sorting.policy.";
    Map<String, String> settings = new HashMap<>();
    settings.put("yarn.scheduler.maximum-allocation-mb", "6144");
    settings.put(ROOT + "queues", "etl,other");
    settings.put(ROOT + "etl.capacity", "20");
    settings.put(ROOT + "etl.maximum-capacity", "20");
    settings.put(ROOT + "etl.multi-node-sorting.policy", "tight");
    settings.put(ROOT + "other.capacity", "80");
    settings.put(policy + "names", "tight");
    settings.put(policy + "tight.class", "io.heddle.rm.policy.PackPolicy");
    settings.putAll(changes);
    SiteFiles.write(folder.resolve("conf"), null, settings);
    return folder.resolve("conf");
  }

  private JsonNode figures(Object... options) throws IOException {
    CommandRun run =
        replay(Stream.concat(Stream.of("--json", json), Arrays.stream(options)).toArray());
    assertThat(run.exitCode()).as(run.err()).isZero();
    return new ObjectMapper().readTree(json.toFile());
  }

  private CommandRun replay(Object... options) {
    return CommandRun.of(
        Stream.concat(
                Stream.of("replay", "--nodes", nodes, "--history", history), Arrays.stream(options))
            .toArray());
  }
}
