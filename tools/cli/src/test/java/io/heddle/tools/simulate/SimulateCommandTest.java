package io.heddle.tools.simulate;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.CommandRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulateCommandTest {
  private static final Path EXAMPLES = Path.of(System.getProperty("heddle.home"), "examples");

  @TempDir Path folder;
  private Path nodes;
  private Path requests;

  @BeforeEach
  void writeTenNodesAndTwentySmallRequests() throws IOException {
    nodes = Files.writeString(folder.resolve("nodes.csv"), "memory_mb,vcores,count\n10240,10,10");
    requests =
        Files.writeString(folder.resolve("requests.csv"), "memory_mb,vcores,count\n1024,1,20");
  }

  @Test
  void comparesEverySchemeOnTheExamples() throws IOException {
    nodes = EXAMPLES.resolve("nodes.csv");
    requests = EXAMPLES.resolve("requests.csv");
    Path report = folder.resolve("report.html");

    CommandRun run = simulate("--report", report);

    assertThat(run.exitCode()).as(run.err()).isZero();
    assertThat(run.out()).containsPattern("stock +stock-multi-node +spread +pack\n");
    List<String> refused = row(run, "Requests refused");
    assertThat(refused.subList(0, 3)).doesNotContain("0");
    assertThat(refused.get(3)).isEqualTo("0");
    assertThat(Files.readString(report)).contains("title='gpu8-8\n", "training");
  }

  @Test
  void appliesAPolicysSetting() {
    CommandRun run = simulate("--schemes", "spread,pack", "--set", "pack.threshold=0.5");

    // Five requests fill half a node.
    assertThat(row(run, "Hosts left empty")).containsExactly("0", "6");
  }

  @Test
  void shufflesOnRequestAndSaysWhatCanNeverFit() throws IOException {
    Files.writeString(requests, "name,memory_mb,vcores,count\nhuge,99999,1,1\nsmall,1024,1,99");

    CommandRun run = simulate("--schemes", "stock", "--shuffle", "1");

    assertThat(run.err()).contains("1 of the requests would not fit", "\"huge\"");
    assertThat(row(run, "Requests refused")).containsExactly("1");
    assertThat(row(run, "First refusal at request")).doesNotContain("1", "none");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--schemes | best | allowed: stock, stock-multi-node, spread, pack",
        "--set | pack.treshold=1 | allowed: spread.weights",
        "--set | pack.threshold=80 | must be a number above 0 and up to 1",
        "--set | spread.weights=yarn.io/gpu=2 | is not a resource type",
      })
  void refusesABadOptionBeforeRunning(String option, String value, String message) {
    CommandRun run = simulate(option, value);

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains(message).doesNotContain("Running");
  }

  @ParameterizedTest
  @CsvSource({
    "nodes.csv, would overwrite an input",
    "., this is a folder",
    "missing/report.html, folder does not exist"
  })
  void refusesABadReportFileBeforeRunning(String name, String message) {
    assertRefused(simulate("--report", folder.resolve(name)), message);
  }

  @Test
  void refusesAMixOfWhichNothingFits() throws IOException {
    Files.writeString(requests, "memory_mb,vcores,priority\n1024,1,5");

    assertRefused(simulate(), "which has no priority; remove or rename the column");
  }

  private static void assertRefused(CommandRun run, String message) {
    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.err()).hasLineCount(1).contains(message);
  }

  private CommandRun simulate(Object... options) {
    return CommandRun.of(
        Stream.concat(
                Stream.of("simulate", "--nodes", nodes, "--requests", requests),
                Arrays.stream(options))
            .toArray());
  }

  private static List<String> row(CommandRun run, String label) {
    assertThat(run.out()).as(run.err()).contains(label);
    String line =
        run.out().lines().filter(text -> text.startsWith(label)).findFirst().orElseThrow();
    return List.of(line.substring(label.length()).strip().split(" +"));
  }
}
