package io.heddle.tools.bench.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.Heddle;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** That the benchmarks run and report. What they measure is for them to say. */
class SchedulerBenchTest {
  private final StringWriter output = new StringWriter();

  private int bench(String arguments) {
    PrintWriter writer = new PrintWriter(output, true);
    return Heddle.commandLine()
        .setOut(writer)
        .setErr(writer)
        .execute(("bench " + arguments).split(" "));
  }

  @Tag("long")
  @Test
  void everySchedulerGetsAFigureAndThePlotIsWritten(@TempDir Path folder) {
    Path plot = folder.resolve("plot.svg");

    int exit =
        bench(
            "scheduler --nodes 100 --full 92 --resources 3 --seconds 0.1 --warm-up 0 --turns 1"
                + " --backlog-ticks 5 --plot "
                + plot);

    assertThat(exit).as(output.toString()).isZero();
    assertThat(output.toString())
        .containsPattern("100 nodes, 92% full, 3 resources( +[1-9][\\d,]*){7}\n")
        .containsPattern("Heddle +\\d+\\.\\d%");
    assertThat(plot).content().contains("<svg", "stock single-node", "Heddle");
  }

  @ParameterizedTest
  @CsvSource({
    "scheduler --nodes 20000, --nodes must be from 100 to 10000",
    "scheduler --full 100, --full must be",
    "scheduler --resources 2, --resources must be 1 or 3",
    "scheduler --seconds 0, --seconds must be",
    "scheduler --plot /no/such/folder/plot.svg, there is no folder",
    "latency --asks 0, --asks must be"
  })
  void badOptionsAreRefusedBeforeAnythingRuns(String arguments, String message) {
    assertThat(bench(arguments)).isEqualTo(2);
    assertThat(output.toString()).contains(message);
  }
}
