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
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Histories on one node of 4 GB, whose job times are worked out by hand. */
@Tag("every-version")
class JobTimesTest {
  private static final String HEADER =
      "submit,duration_s,application,memory_mb,vcores,count,after_earlier,app_master,queue\n";
  private static final String ROOT = "yarn.scheduler.capacity.root.";

  /** Forty containers of 100 s, and behind them two jobs of one. */
  private static final String LARGE_THEN_SMALL =
      "0,100,large,1024,1,40\n10,100,one,1024,1,1\n10,100,two,1024,1,1";

  @TempDir Path folder;

  private JsonNode replay(String rows, Object... options) throws IOException {
    Path json = folder.resolve("out.json");
    CommandRun run =
        run(rows, Stream.concat(Stream.of("--json", json), Stream.of(options)).toArray());
    assertThat(run.exitCode()).as(run.err()).isZero();
    return new ObjectMapper().readTree(json.toFile()).at("/schemes/0");
  }

  private CommandRun run(String rows, Object... options) throws IOException {
    Path nodes = Files.writeString(folder.resolve("nodes.csv"), "memory_mb,vcores\n4096,4");
    Path history = Files.writeString(folder.resolve("history.csv"), HEADER + rows);
    return CommandRun.of(
        Stream.concat(
                Stream.of("replay", "--nodes", nodes, "--history", history), Stream.of(options))
            .toArray());
  }

  private Path conf(Map<String, String> settings) {
    SiteFiles.write(folder.resolve("conf"), null, settings);
    return folder.resolve("conf");
  }

  private static void assertSeconds(JsonNode figure, double expected) {
    assertThat(figure.isNumber()).isTrue();
    assertThat(figure.asDouble()).isCloseTo(expected, within(15.0));
  }

  @ParameterizedTest
  @CsvSource({
    "stock-tuned, fifo, 1090, 1000",
    "stock-tuned, Fair, 190, 1100",
    "stock-tuned, least-work, 1090, 1000",
    "pack, fifo, 1090, 1000",
    "pack, fair, 190, 1100"
  })
  void theOrderDecidesWhoWaits(String scheme, String order, double small, double large)
      throws IOException {
    JsonNode result = replay(LARGE_THEN_SMALL, "--schemes", scheme, "--set", "order=" + order);

    assertSeconds(result.at("/jobs/meanSeconds"), (2 * small + large) / 3);
    assertSeconds(result.at("/jobs/medianSeconds"), small);
    assertSeconds(result.at("/jobs/p95Seconds"), Math.max(small, large));
    assertSeconds(result.at("/jobs/p99Seconds"), Math.max(small, large));
    assertThat(result.at("/jobsByQueue/0/count").asInt()).isEqualTo(3);
    assertThat(result.get("jobsBySize").findValuesAsText("size"))
        .containsExactly("smallest 50%", "largest 1%");
    assertSeconds(result.at("/jobsBySize/1/meanSeconds"), large);
  }

  @ParameterizedTest
  @CsvSource({"stock", "pack"})
  void aStuckMasterHoldsItsHostUntilTheHistoryEnds(String scheme) throws IOException {
    JsonNode result =
        replay("0,0,job,4096,1,1,no,yes\n3600,3600,job,1024,1,1,no,no", "--schemes", scheme);

    assertThat(result.get("neverStarted").asInt()).isOne();
    assertThat(result.get("hostHours").asDouble()).isCloseTo(2, within(0.01));
  }

  @Test
  void saysWhenNoSchemeTakesTheOrder() throws IOException {
    assertThat(run(LARGE_THEN_SMALL, "--schemes", "stock", "--set", "order=least-work").err())
        .contains("order=least-work is for Heddle's schemes only");
  }

  @Test
  void theOrderReachesQueuesThatATemplateMakes() throws IOException {
    Path conf =
        conf(
            Map.of(
                ROOT + "queues",
                "users",
                ROOT + "users.capacity",
                "100",
                ROOT + "users.auto-create-child-queue.enabled",
                "true",
                ROOT + "users.leaf-queue-template.capacity",
                "100",
                ROOT + "users.leaf-queue-template.maximum-am-resource-percent",
                "1",
                "yarn.scheduler.capacity.queue-mappings",
                "u:%user:users.%user"));

    JsonNode result =
        replay(LARGE_THEN_SMALL, "--schemes", "stock-tuned", "--conf", conf, "--set", "order=fair");

    assertSeconds(result.at("/jobs/medianSeconds"), 190);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "rows run side by side     | 0,100,a,1024,1,1; 0,50,a,1024,1,1,no                      | 100",
        "a row waits for all       | 0,100,a,1024,1,1; 0,30,a,1024,1,1; 0,50,a,1024,1,1,yes    | 150",
        "a delay carries on        | 0,100,a,4096,1,3; 100,50,a,1024,1,1,1; 150,5,a,1024,1,1,1 | 355",
        "never before its time     | 0,100,a,1024,1,1; 400,50,a,1024,1,1,TRUE                  | 450",
        "a first row has no wait   | 0,100,a,1024,1,1,yes                                      | 100",
        "nor one after the master  | 0,100,a,1024,1,1,,yes; 0,100,a,1024,1,1,yes               | 100"
      })
  void aRowMayWaitForTheEarlierOnes(String name, String rows, double seconds) throws IOException {
    JsonNode result = replay(rows.replace("; ", "\n"), "--schemes", "pack");

    assertThat(result.at("/jobs/meanSeconds").asDouble()).isEqualTo(seconds);
  }

  @Test
  void mastersCountAgainstTheirLimitAndStayForTheirTasks() throws IOException {
    Path conf =
        conf(
            Map.of(
                ROOT + "queues",
                "default",
                ROOT + "default.capacity",
                "100",
                "yarn.scheduler.minimum-allocation-mb",
                "256",
                "yarn.scheduler.capacity.maximum-am-resource-percent",
                "0.25"));
    String job = "0,0,%1$s,1024,1,1,,yes\n20,100,%1$s,1024,1,1\n";

    JsonNode result =
        replay(job.formatted("a") + job.formatted("b"), "--schemes", "pack", "--conf", conf);

    // One master at a time, and the second job's task comes 20 s after its own master.
    assertThat(result.at("/jobs/p99Seconds").asDouble()).isEqualTo(240);
    assertThat(result.at("/resourceHours/memory-mb").asDouble() * 3600 / 1024)
        .isCloseTo(2 * (120 + 100), within(0.01));
  }

  @Test
  void aJobThatNeverEndsHasNoTime() throws IOException {
    JsonNode result = replay("0,9,a,4096,1,1,,yes\n0,9,a,1024,1,1", "--schemes", "stock");

    assertThat(result.get("unfinishedJobs").asInt()).isOne();
    assertThat(result.get("jobs").has("meanSeconds")).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "0,9,a,1,1,1,maybe | order=fifo | line 2: after_earlier is \"maybe\"; write yes or no",
        "0,9,,1,1,1,yes | order=fifo | line 2: after_earlier is set, but the row names no application",
        "0,9,a,1,1,1 | order=lifo | --set order has 'lifo'; allowed: fifo, fair, least-work"
      })
  void namesWhatItCannotUse(String row, String setting, String message) throws IOException {
    assertThat(run(row, "--set", setting).err()).contains(message).doesNotContain("Running");
  }
}
