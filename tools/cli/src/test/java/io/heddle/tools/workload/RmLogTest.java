package io.heddle.tools.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RmLogTest {
  private static final String SIZE = "<memory:2048, vCores:2, yarn.io/gpu: 1>";

  @TempDir Path folder;

  private final List<String> notes = new ArrayList<>();

  private static String at(int second, String text) {
    return "2025-03-31 14:05:%02d,000 INFO some.Logger: %s\n".formatted(second, text);
  }

  private static String audit(int second, String what, int app, int container) {
    return at(
        second,
        "USER=ada\tOPERATION=AM %s Container\tTARGET=SchedulerApp\tRESULT=SUCCESS\tAPPID=application_9_%d"
                .formatted(what, app)
            + "\tCONTAINERID=container_e07_9_%d_01_00000%d\tRESOURCE=%s\tQUEUENAME=hive"
                .formatted(app, container, SIZE));
  }

  private static String summary(int second, int app, String queue) {
    return at(
        second,
        "appId=application_9_%d,name=x\\,queue\\=forged,user=ada,queue=%s,applicationTags=a\\=1\\,b,c="
            .formatted(app, queue));
  }

  private Path gzip(String name, String text) throws IOException {
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(folder.resolve(name)))) {
      out.write(text.getBytes(UTF_8));
    }
    return folder.resolve(name);
  }

  private List<String> read(Path... paths) throws IOException {
    History history = HistoryFiles.read(List.of(paths), notes::add);
    assertThat(history.sizes()).containsExactly(Size.of(2048, 2).with(Size.GPU, 1));
    return history.jobs().stream()
        .map(
            job ->
                "%d+%d %s %s%s%s"
                    .formatted(
                        job.submit() % 60_000 / 1000,
                        job.duration() / 1000,
                        job.owner().user(),
                        job.owner().queue(),
                        new TreeSet<>(job.owner().tags()),
                        job.master() ? " AM" : ""))
        .toList();
  }

  private Path log(String text) throws IOException {
    return Files.writeString(folder.resolve("rm.log"), text);
  }

  @Test
  void joinsRolledGzippedAndOverlappingFilesInAnyOrder() throws IOException {
    Path older = gzip("rm.log.1.gz", audit(1, "Allocated", 1, 1) + audit(2, "Allocated", 1, 2));
    Path newer =
        log(
            audit(2, "Allocated", 1, 2)
                + "\tat a.stack.Trace\n"
                + audit(5, "Released", 1, 2)
                + audit(6, "Allocated", 2, 2)
                + audit(8, "Released", 2, 2)
                + audit(9, "Released", 1, 1)
                + summary(9, 1, "root.etl.hive"));
    Files.writeString(folder.resolve("rm.out"), "core file size unlimited");

    List<String> jobs = read(folder);

    assertThat(jobs)
        .containsExactly(
            "1+8 ada root.etl.hive[a=1, b] AM",
            "2+3 ada root.etl.hive[a=1, b]",
            "6+2 ada root.etl.hive[]");
    assertThat(notes).hasSize(2).first().asString().endsWith("holds no log lines, and is left out");
    assertThat(read(older, newer)).isEqualTo(jobs);
  }

  @Test
  void needsNoAuditLinesAndTakesNoReservationForAContainer() throws IOException {
    Path log =
        log(
            at(0, "Accepted application application_9_1 from user: bob, in queue: hive")
                + at(1, "Assigned container container_9_1_01_000002 of capacity " + SIZE)
                + at(2, "container_9_1_01_000003 Container Transitioned from RESERVED to KILLED")
                + at(4, "container_9_1_01_000002 Container Transitioned from RUNNING to RELEASED"));

    assertThat(read(log)).containsExactly("1+3 bob hive[]");
    assertThat(notes).singleElement().asString().contains("asked for when it was granted");
  }

  @Test
  void aMasterIsAskedForWhenItsApplicationWasSubmitted() throws IOException {
    Path log =
        log(
            at(2, "Accepted application application_9_1 from user: ada, in queue: hive")
                + audit(30, "Allocated", 1, 1)
                + audit(35, "Allocated", 1, 2)
                + audit(40, "Released", 1, 2)
                + audit(41, "Released", 1, 1));

    assertThat(read(log)).containsExactly("2+11 ada hive[] AM", "7+5 ada hive[]");
  }

  @Test
  void countsWhatItGuessesOrLeavesOut() throws IOException {
    Path log =
        log(
            audit(10, "Allocated", 1, 2)
                + audit(11, "Allocated", 2, 2)
                + at(11, "container_e07_9_2_01_000002 Container Transitioned from NEW to ACQUIRED")
                + audit(12, "Released", 3, 2)
                + at(13, "container_9_4_01_000002 Container Transitioned from RUNNING to COMPLETED")
                + summary(15, 1, "hive")
                + audit(20, "Allocated", 5, 2)
                + audit(19, "Released", 5, 2));

    assertThat(read(log))
        .containsExactly("10+5 ada hive[a=1, b]", "10+2 ada hive[]", "11+9 ada hive[]");
    assertThat(String.join("\n", notes))
        .contains(
            "1 of the log's 5 containers: already running",
            "1 of the log's 5 containers: opportunistic",
            "2 of the log's 5 containers: with no end",
            "1 of the log's 5 containers: left out, with no size",
            "1 of the log's 5 containers: left out, ending before their start");
  }

  @Test
  void namesALogWithNoContainerAndAnArchiveThatIsCutShort() throws IOException {
    assertThatThrownBy(() -> read(log(at(0, "STARTUP_MSG"))))
        .hasMessageContaining("rm.log: no container found");

    Path cut = gzip("rm.log.gz", audit(1, "Allocated", 1, 1));
    Files.write(cut, Arrays.copyOf(Files.readAllBytes(cut), 40));

    assertThatThrownBy(() -> read(cut)).hasMessageContaining("rm.log.gz: cannot be read");
  }
}
