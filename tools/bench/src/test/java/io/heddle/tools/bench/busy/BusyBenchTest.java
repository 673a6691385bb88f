package io.heddle.tools.bench.busy;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.CommandRun;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** That the benchmark plays its cases and reports. How fast they run is for it to say. */
class BusyBenchTest {
  private static final String TINY =
      "--nodes 20 --queues 10 --apps 20 --warm-up 2 --steps 4 --turns 1 --rehearse 0 ";

  private static CommandRun bench(String options) {
    return CommandRun.of((Object[]) ("bench busy " + options).split(" "));
  }

  /** The cells of the row that starts with these words, from the first number on. */
  private static List<Double> row(CommandRun run, String start) {
    assertThat(run.exitCode()).as(run.err()).isZero();
    String line =
        run.out()
            .lines()
            .map(each -> each.replaceAll(" +", " "))
            .filter(each -> each.startsWith(start + " "))
            .findFirst()
            .orElseThrow();
    return Arrays.stream(
            line.substring(start.length()).replaceAll("[,x%B]| [mu]s", "").strip().split(" +"))
        .map(cell -> cell.equals("-") ? Double.NaN : Double.parseDouble(cell))
        .toList();
  }

  @Test
  void everyCaseKeepsBothSchedulersBusy() {
    CommandRun run =
        bench(
            TINY
                + "--schemes heddle,single-tuned --cases "
                + StringUtils.join(BusyCase.values(), ","));

    for (BusyCase busy : BusyCase.values()) {
      List<Double> heddle = row(run, busy + " heddle");
      List<Double> peer = row(run, busy + " single-tuned");
      assertThat(peer.get(1))
          .as("ratio of %s", busy)
          .isCloseTo(heddle.get(0) / peer.get(0), Offset.offset(0.02));
      for (List<Double> cells : List.of(heddle, peer)) {
        assertThat(cells.get(2))
            .as("grants a step in %s, for 10 finishes", busy)
            .isBetween(4.0, 30.0);
        boolean room = busy.hasRoom();
        assertThat(cells.get(3))
            .as("fullness in %s", busy)
            .isBetween(room ? 50.0 : 85.0, room ? 85.0 : 100.0);
      }
    }
    assertThat(row(run, "hosts-room heddle").get(4))
        .as("surplus")
        .isLessThan(row(run, "hosts-room single-tuned").get(4));
    assertThat(row(run, "hosts-room heddle").get(5)).as("node-local").isGreaterThan(50);
    assertThat(run.out()).contains("100 a heartbeat: geometric mean");
  }

  @Tag("long")
  @Test
  void everyHardCaseRunsOnBothSchedulers() {
    CommandRun run =
        bench(
            TINY.replace("--steps 4", "--steps 2")
                + "--measure hard --schemes heddle,single-tuned");

    assertThat(run.exitCode()).as(run.err()).isZero();
    for (HardCase hard : HardCase.values()) {
      assertThat(run.out()).containsPattern("(?m)^" + hard + " +single-tuned +[\\d,.]+ +[\\d,.]+x");
    }
  }

  @Tag("long")
  @Test
  void callsCanGoOverRpc() {
    assertThat(row(bench(TINY + "--measure rpc --cases ids --schemes heddle"), "ids heddle").get(2))
        .isBetween(4.0, 30.0);
  }

  @Tag("long")
  @Test
  void applicationsAndAsksTakeHeap() {
    assertThat(row(bench("--measure heap --nodes 20 --apps 200 --schemes heddle"), "heddle"))
        .hasSize(2)
        .allMatch(bytes -> bytes > 100);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--nodes 10001             | --nodes must be from 10 to 10000, not 10001",
        "--queues 15               | --queues must be a multiple of 10",
        "--apps 10001              | --apps must be from 10 to 10000",
        "--apps 2001 --measure rpc | --apps must be from 10 to 2000",
        "--calls 1001              | --calls must be from 100 to 1000",
        "--steps 0                 | --steps must be from 1 to 300",
        "--schemes fair            | expected one of [heddle, heddle-rules, heddle-lending, heddle-order, heddle-reports, heddle-unsent, single-tuned, single-async]",
        "--cases idle              | hosts-room"
      })
  void badOptionsAreRefusedBeforeAnythingRuns(String options, String message) {
    CommandRun run = bench(options);

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains(message);
  }

  @Test
  void thePageIsPolledWhileTheClusterIsBusy() {
    CommandRun run = bench(TINY + "--measure page");

    for (String page : List.of("waiting", "nodes", "queues", "health", "waiting/<application>")) {
      assertThat(row(run, page).get(0)).as("replies of " + page).isGreaterThanOrEqualTo(2);
    }
    assertThat(run.out()).containsPattern("[1-9][\\d,]* without polling, [1-9][\\d,]* with it");
  }
}
