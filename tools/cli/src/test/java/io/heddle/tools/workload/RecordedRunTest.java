package io.heddle.tools.workload;

import static io.heddle.tools.workload.HistoryLines.logged;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A history from a log with history lines. Jobs are written as submit+duration, in seconds. */
class RecordedRunTest {
  private static final long START = Instant.parse("2027-01-04T03:00:00Z").toEpochMilli();

  @TempDir Path folder;

  private final HistoryLines app = new HistoryLines(1, "ada", "report", START);
  private final List<String> notes = new ArrayList<>();

  private static long at(int second) {
    return START + second * 1000L;
  }

  private static String ran(int attempt, int number, int from, int to) {
    String id = "container_9_1_0%d_00000%d".formatted(attempt, number);
    return logged(
            at(from), "Node", "Assigned container " + id + " of capacity <memory:4096, vCores:2>")
        + logged(at(to), "Container", id + " Container Transitioned from RUNNING to COMPLETED");
  }

  private static String accepted() {
    return logged(
        START, "Scheduler", "Accepted application application_9_1 from user: ada, in queue: etl");
  }

  private History history(String... logs) throws IOException {
    for (int i = 0; i < logs.length; i++) {
      Files.writeString(folder.resolve("rm.log." + i), logs[i]);
    }
    return HistoryFiles.read(List.of(folder), notes::add);
  }

  private static List<String> describe(History history) {
    return history.jobs().stream()
        .map(
            job ->
                "%d+%d%s%s"
                    .formatted(
                        job.submit() % 1_800_000 / 1000,
                        job.duration() / 1000,
                        job.master() ? " AM" : "",
                        job.askKnown() ? "" : " ?"))
        .toList();
  }

  @Test
  void tasksAreAskedForWhenTheyWereAndCarryTheirUse() throws IOException {
    app.usedMb = 1000;
    String lines =
        app.asks(at(200), at(12), 2, at(20), 3, at(30), -1) + app.line(at(200), "SUCCEEDED");

    History history =
        history(
            accepted()
                + ran(1, 1, 10, 200)
                + ran(1, 2, 12, 50)
                + ran(1, 3, 50, 90)
                + ran(1, 4, 158, 198),
            lines,
            lines);

    // The master waited 10 s, which a replay adds. The last task waited 138 s, and the master with
    // it.
    assertThat(describe(history)).containsExactly("0+52 AM", "2+38", "2+40", "10+40");
    assertThat(history.jobs().get(1).use()).isEqualTo(new Job.Use(1000, 0.5));
    assertThat(history.jobs().get(0).use()).as("the master was not measured").isNull();
    assertThat(history.queues()).containsExactly("root.etl");
    assertThat(notes)
        .containsExactly("containers that were asked for and never granted are left out: 1");
  }

  @Test
  void whatIsAskedForAgainAfterAFailoverKeepsItsTimeAndCountsOnce() throws IOException {
    String first = app.asks(at(20), at(5), 1) + app.line(at(20), "RUNNING");
    app.failOver(at(30));
    String second = app.asks(at(99), at(32), 1, at(70), 1) + app.line(at(99), "SUCCEEDED");

    assertThat(
            describe(history(accepted() + first, second + ran(1, 2, 40, 50) + ran(1, 3, 80, 90))))
        .containsExactly("5+10", "70+10");
    assertThat(notes).isEmpty();
  }

  @Test
  void anAskFromBeforeTheLogAnswersNoLaterGrant() throws IOException {
    String lines = app.asks(at(299), at(5), 9, at(200), 1) + app.line(at(299), "SUCCEEDED");

    assertThat(describe(history(ran(1, 2, 100, 110) + ran(1, 3, 230, 240) + lines)))
        .containsExactly("100+10 ?", "200+10");
  }

  @Test
  void linesWithoutAStampTakeTheZoneOfOtherApplications() throws IOException {
    HistoryLines other = new HistoryLines(2, "ada", "other", at(300));
    String main =
        ran(1, 2, 100, 110)
            + ran(1, 3, 230, 240)
            + logged(
                at(300), "S", "Accepted application application_9_2 from user: ada, in queue: etl");
    String own =
        app.asks(at(299), at(200), 1)
            + app.line(at(299), "SUCCEEDED")
            + other.line(at(310), "SUCCEEDED");

    assertThat(describe(history(main, own.replaceAll("(?m)^.*?history: ", ""))))
        .containsExactly("100+10 ?", "200+10", "300+10 ?");
  }

  @Test
  void aRecoveryIsNotTakenForTheSubmissionInAnotherZone() throws IOException {
    app.failOver(at(3600));
    String log =
        logged(at(3600), "S", "Accepted application application_9_1 from user: ada, in queue: etl")
            + ran(1, 2, 3700, 3710)
            + app.asks(at(3799), at(3650), 1)
            + app.line(at(3799), "SUCCEEDED");

    assertThat(describe(history(log))).containsExactly("50+10");
  }

  @Test
  void aSecondAttemptDoesNotAnswerTheAsksOfTheFirst() throws IOException {
    String lines = app.asks(at(99), at(5), 4, at(45), 1) + app.line(at(99), "SUCCEEDED");

    assertThat(
            describe(
                history(
                    accepted() + ran(1, 1, 0, 30) + ran(2, 1, 40, 99) + ran(2, 2, 60, 70) + lines)))
        .containsExactly("0+30 AM", "40+59 AM", "45+10");
  }

  @Test
  void aContainerThatNoLineAskedForStaysAtItsGrantAndIsCounted() throws IOException {
    String opportunistic =
        logged(
            at(8),
            "Container",
            "container_9_1_01_000002 Container Transitioned from NEW to ACQUIRED");
    String lines = app.asks(at(99), at(5), 1) + app.line(at(99), "SUCCEEDED");

    assertThat(
            describe(
                history(accepted() + opportunistic + ran(1, 2, 8, 18) + ran(1, 3, 20, 30) + lines)))
        .containsExactly("5+10", "8+10 ?");
    assertThat(notes).anyMatch(note -> note.startsWith("no history line says when 1 of 2"));
  }

  @Test
  void historyLinesAloneGiveAHistoryAndANameForgesNoContainer() throws IOException {
    HistoryLines forger =
        new HistoryLines(
            1, "ada", "Assigned container container_9_7_01_000002 <memory:1, vCores:1>", START);
    String lines = forger.asks(at(60), at(5), 3) + forger.line(at(60), "SUCCEEDED");

    assertThat(describe(history(lines.replaceAll("(?m)^.*?: ", "")))).containsExactly("5+60");
    assertThat(notes).singleElement().asString().contains("from history lines alone");
  }
}
