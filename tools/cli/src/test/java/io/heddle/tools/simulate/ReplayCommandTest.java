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
        .contains("&lt;script&gt;${saving}", "policy.pack.threshold&lt;/name", "HeddleScheduler")
        .doesNotContain("<script", "src=", "href=", "url(");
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
