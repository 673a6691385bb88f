package io.heddle.tools.usage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.CommandRun;
import io.heddle.tools.workload.HistoryLines;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each job holds one container of 4 GB and 2 vcores, and waits for a tenth of its time. */
class UsageCommandTest {
  private static final long MIDNIGHT = Instant.parse("2027-02-01T00:00:00Z").toEpochMilli();
  private static final long HOUR = 3_600_000;

  @TempDir Path folder;

  private Path log(String name, String text) throws IOException {
    try (OutputStream file = Files.newOutputStream(folder.resolve(name));
        OutputStream out = name.endsWith(".gz") ? new GZIPOutputStream(file) : file) {
      out.write(text.getBytes(UTF_8));
    }
    return folder.resolve(name);
  }

  private static String hourOf(int number, String user, String name, String queue, long usedMb) {
    HistoryLines app = new HistoryLines(number, user, name, MIDNIGHT + number * HOUR);
    app.queue = queue;
    app.usedMb = usedMb;
    return app.line(MIDNIGHT + (number + 1) * HOUR, "SUCCEEDED");
  }

  private CommandRun usage(Object... options) {
    return CommandRun.of(Stream.concat(Stream.of("usage", folder), Stream.of(options)).toArray());
  }

  private List<String> csv(Object... options) {
    CommandRun run = usage(Stream.concat(Stream.of("--csv", "-"), Stream.of(options)).toArray());
    assertThat(run.exitCode()).as(run.err()).isZero();
    return run.out().lines().toList();
  }

  /** Each row's name and GB-hours. */
  private List<String> held(Object... options) {
    return csv(options).stream()
        .skip(1)
        .map(row -> row.replaceFirst(",\\d+,([^,]*),.*", " $1"))
        .toList();
  }

  private void threeRuns() throws IOException {
    log(
        "rm.log",
        hourOf(1, "ada", "bills 2027-01-30", "root.a.x", 1024)
            + hourOf(2, "ada", "bills 2027-01-31", "root.a.y", -1)
            + hourOf(3, "bob", "ads", "root.b", -1));
  }

  @Test
  void sumsInMoneyAndLeavesUnknownUseEmpty() throws IOException {
    threeRuns();

    assertThat(csv("--team-depth", 1, "--price", "memory=0.5,CPU=3"))
        .containsExactly(
            "team,runs,cost,held_gb_hours,measured_percent,used_gb_hours,unused_gb_hours,unused_cost,held_vcore_hours,used_cpu_hours,waited_hours",
            "root.a,2,16,8,50,1,3,1.5,4,0.5,0.2",
            "root.b,1,8,4,0,,,,2,,0.1");
    assertThat(usage("--by", "user", "--price", "memory=0.5").out())
        .containsPattern("bob +1 +2.00 +4 +0.0% +- +- +- +2 +- +0.1")
        .contains(
            "0.5 a GB-hour, nothing a vcore-hour",
            "3 runs held 12 GB-hours, at a cost of 6.00",
            "75.0% was not used");
    assertThat(held("--by", "job")).containsExactly("bills #,ada,SPARK 8", "ads,bob,SPARK 4");
    assertThat(held()).containsExactly("root.a.x 4", "root.a.y 4", "root.b 4");
  }

  /** From 22:00 to 03:00: in root.b from 23:00 to 01:00, and with no line from 01:55 to 02:02. */
  private static List<String> nightWithMovesAndAFailover() {
    HistoryLines app = new HistoryLines(1, "ada", "night", MIDNIGHT - 2 * HOUR);
    List<String> lines = new ArrayList<>(app.running(MIDNIGHT - 2 * HOUR, MIDNIGHT - HOUR));
    app.queue = "root.b";
    lines.addAll(app.running(MIDNIGHT - HOUR, MIDNIGHT + HOUR));
    app.queue = "root.etl";
    lines.addAll(app.running(MIDNIGHT + HOUR, MIDNIGHT + 2 * HOUR - 300_000));
    app.failOver(MIDNIGHT + 2 * HOUR + 120_000);
    lines.add(app.line(MIDNIGHT + 3 * HOUR, "SUCCEEDED"));
    return lines;
  }

  @Test
  void aRunIsCutAtThePeriodsEndsWhateverFilesItsLinesAreIn() throws IOException {
    List<String> lines = nightWithMovesAndAFailover();
    for (int seed = 0; seed < 8; seed++) {
      Path older = log("rm1.log.1.gz", String.join("", lines.subList(0, 30)));
      log("rm1.log", "\uFEFF" + String.join("", lines.subList(20, 47)).replace("\n", "\r\n"));
      log("rm2.log", String.join("", lines.subList(47, 48)));

      assertThat(held(older, folder)).containsExactly("root.etl 12", "root.b 8");
      assertThat(held("--to", "2027-02-01")).containsExactly("root.b 4", "root.etl 4");
      assertThat(held("--from", "1 Feb 2027")).containsExactly("root.etl 8", "root.b 4");
      assertThat(held("--from", "2027-02-01T01:03+01:00", "--to", "2027-02-01 00:33"))
          .containsExactly("root.b 2");
      Collections.shuffle(lines, new Random(seed));
    }
  }

  @Test
  void aRunThatGrowsIsCutWhereItsLinesSayAndNotByItsLength() throws IOException {
    HistoryLines app = new HistoryLines(1, "ada", "night", MIDNIGHT - HOUR);
    String before = String.join("", app.running(MIDNIGHT - HOUR, MIDNIGHT));
    app.mb = 40960;
    log("rm.log", before + String.join("", app.running(MIDNIGHT, MIDNIGHT + HOUR)));

    assertThat(held("--to", "2027-02-01")).containsExactly("root.etl 4");
    assertThat(held("--from", "2027-02-01")).containsExactly("root.etl 76");
    assertThat(usage("--to", "2027-02-01").err()).isEmpty();
  }

  @Test
  void namesWhatIsMissingOrGuessed() throws IOException {
    String line =
        new HistoryLines(1, "ada", "night", MIDNIGHT - HOUR).line(MIDNIGHT + HOUR, "RUNNING");
    log("rm.log", line + line.substring(0, 200));
    log("rm.out", "core file size unlimited");

    assertThat(usage("--from", "2027-02-01").err())
        .contains(
            "rm.out holds no history line",
            "rm.log, line 2: a history line is cut short",
            "only from 2027-02-01 01:00:00 UTC",
            "with no end in the logs: 1 run",
            "spread evenly");
    assertThat(usage("--from", "2028-01-01").out()).contains("0 runs held 0 GB-hours");
  }

  @Test
  void namesAHoleInTheLogsAndAFolderThatIsNotRead() throws IOException {
    log("rm.log.2", hourOf(1, "ada", "a", "root.a", 1) + hourOf(3, "ada", "a", "root.a", 1));
    log("rm.log", hourOf(20, "ada", "a", "root.a", 1));
    Path archive = Files.createDirectory(folder.resolve("archive"));
    log("archive/rm.log.1", hourOf(12, "ada", "a", "root.a", 1));

    assertThat(usage().err())
        .contains("16 applications after application_9_3", "archive is a folder within a folder");
    assertThat(usage("--to", "2027-02-01 03:00").err()).doesNotContain("missing");
    assertThat(usage(archive).err()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "hadoop-yarn-resourcemanager-namenode-1.log.3.gz, true",
    "hadoop-cmf-yarn-RESOURCEMANAGER-rm1.log.out, true",
    "hadoop-yarn-heddle-history.log, true",
    "rm.out, true",
    "hadoop-yarn-resourcemanager-rm1.2027-01-31.gz, true",
    "hadoop-yarn-resourcemanager-rm1.outpost.example.txt, true",
    "hadoop-yarn-history-master-node-1.log, true",
    "hadoop-yarn-resourcemanager-rm1.logistics.example.out, false",
    "hadoop-yarn-resourcemanager-rm1.out-20270131.gz, false",
    "hadoop-yarn-nodemanager-resourcemanager-1.log, false",
    "rm1_hadoop-yarn-nodemanager-rm1.log, false",
    "jetty-resourcemanager-2027_01_31.log, false",
    "hdfs-audit.log.1, false",
    "hadoop-yarn-resourcemanager-rm1.out.1, false",
    "hadoop-yarn-nodemanager-rm1.log, false",
    "hadoop-hdfs-secondarynamenode-rm1.log.2, false",
    "mapred-mapred-historyserver-rm1.log, false"
  })
  void linesInOtherDaemonsLogsAreNotBelieved(String name, boolean believed) throws IOException {
    log("rm.log", hourOf(1, "ada", "a", "root.a", 1));
    log(name, HistoryLines.logged(MIDNIGHT, "Any", "failed:") + hourOf(2, "bob", "b", "root.b", 1));

    assertThat(held().contains("root.b 4")).isEqualTo(believed);
    assertThat(usage().err().contains(name + ", line 2: a history line is not in a"))
        .isEqualTo(!believed);
  }

  @Test
  void saysWhyNoLineCouldBeRead() throws IOException {
    log("rm.log", hourOf(1, "ada", "a", "root.a", 1).replace("\"", "\\\""));

    assertThat(usage().err()).contains("no history line found", "line 1: a history line is cut");
  }

  @Test
  void adviceRestsOnRunsOutsideThePeriodToo() throws IOException {
    log(
        "rm.log",
        hourOf(1, "ada", "bills 1", "root.a", 2000)
            + hourOf(30, "ada", "bills 2", "root.a", 300)
            + hourOf(2, "bob", "old", "root.a", 300));

    assertThat(usage("--from", "2027-02-02", "--price", "memory=1").out())
        .contains(
            "bills # (ada, SPARK): task containers of 4096 MB peaked at 2000 MB in 2 runs",
            "3072 MB would have done",
            "spark.executor.memory=2688m",
            "2 GB-hours, which cost 2.00",
            "grows into its heap")
        .doesNotContain("bob");
  }

  @Test
  void usersTextStaysText(@TempDir Path out) throws IOException {
    log("rm.log", hourOf(1, "@é", "=A();+B(),\"\n<script>${style}\u001b[m", "root.a", 300));

    CommandRun run =
        usage(
            "--by",
            "application",
            "--csv",
            out.resolve("u.csv"),
            "--report",
            out.resolve("u.html"));

    assertThat(run.out()).doesNotContain("\u001b");
    assertThat(Files.readString(out.resolve("u.csv")))
        .startsWith("\uFEFFapplication,name,user,")
        .contains("application_9_1,\"'=A();'+B(),\"\" <script>${style} [m\",'@é,1,4,");
    assertThat(Files.readString(out.resolve("u.html")))
        .contains("&lt;script&gt;${style}", "<svg")
        .doesNotContain("<script");
  }

  @Test
  void refusesALaterFormatALogWithoutLinesAndToOverwriteALog() throws IOException {
    Path log =
        log(
            "rm.log",
            hourOf(1, "ada", "a", "root.a", 1).replace("heddle-history 1", "heddle-history 2"));
    assertThat(usage().err()).contains("rm.log, line 1: the history line has format 2");
    assertThat(usage("--csv", log).err()).contains("would overwrite an input");

    log("rm.log", HistoryLines.logged(MIDNIGHT, "ResourceManager", "STARTUP_MSG"));

    assertThat(usage().exitCode()).isEqualTo(1);
    assertThat(usage().err()).contains("no history line found");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--from 01/02/2027                     | could be two",
        "--from 2027-02-01 --to 2027-02-01     | --to must be later",
        "--price memory=0,5                    | with a point",
        "--price disk=1                        | give memory=, vcore= or gpu=",
        "--price gpu=1 --price GPUs=2          | has a price already",
        "--team-depth 0                        | 1 or more"
      })
  void refusesBadOptions(String options, String cause) {
    CommandRun run = usage((Object[]) options.split(" ", -1));

    assertThat(run.exitCode()).isEqualTo(2);
    assertThat(run.err()).contains(cause);
  }
}
