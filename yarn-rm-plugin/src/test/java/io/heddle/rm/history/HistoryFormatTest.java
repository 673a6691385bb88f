package io.heddle.rm.history;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryFormatTest {
  /** As format 1 was first written. Never change these two: operators keep such lines for years. */
  private static final String JOB =
      """
      heddle-history 1 job {"id":"application_1798000000000_0007","state":"SUCCEEDED","user":"ada",\
      "queue":"root.etl","name":"billing 2027-01-02","type":"SPARK","tags":["team=pay"],\
      "submittedAt":1798000000000,"since":1798000060000,"at":1798000160000,"attempts":1,\
      "allocatedMbSeconds":921600,"allocatedVcoreSeconds":500,"allocatedGpuSeconds":200,\
      "measuredMbSeconds":819200,"measuredVcoreSeconds":400,"usedMbSeconds":204800,\
      "usedCpuSeconds":150.5,"waitedSeconds":{"queue-limit":42.25},\
      "preempted":{"containers":1,"masters":0,"mbSeconds":40960},\
      "sizes":[{"role":"master","mb":1024,"vcores":1,"gpus":0,"containers":1,"outOfMemory":0,\
      "allocatedMbSeconds":102400,"allocatedVcoreSeconds":100,"allocatedGpuSeconds":0},\
      {"role":"task","mb":4096,"vcores":2,"gpus":1,"containers":3,"outOfMemory":0,\
      "allocatedMbSeconds":819200,"allocatedVcoreSeconds":400,"allocatedGpuSeconds":200,\
      "measuredMbSeconds":819200,"measuredVcoreSeconds":400,"usedMbSeconds":204800,\
      "usedCpuSeconds":150.5,"peakMb":1500,"peakCpus":1.25}],\
      "inherited":[{"mb":1024,"vcores":1,"gpus":0,"startedAt":1798000001000}]}""";

  private static final String ASKS =
      """
      heddle-history 1 asks {"id":"application_1798000000000_0007","at":1798000160000,"leftOut":0,\
      "asks":[{"at":1798000061000,"role":"task","mb":4096,"vcores":2,"gpus":1,"count":3,\
      "priority":1,"partition":"gpu"}]}""";

  private static JobLine job(String line) {
    return (JobLine) requireNonNull(HistoryFormat.read(line));
  }

  @Test
  void readsFormatOne() {
    JobLine line = job(JOB);
    assertThat(line.job.recurringKey()).containsExactly("ada", "SPARK", "billing #");
    assertThat(line.totals.wastedMbSeconds()).isEqualTo(614_400);
    assertThat(line.sizes.get(0).totals.isMeasured()).isFalse();
    assertThat(line.sizes.get(1).peakMb).isEqualTo(1500);
    assertThat(line.waitedSeconds).containsExactly(Map.entry("queue-limit", 42.25));
    assertThat(HistoryFormat.write(line)).isEqualTo(JOB);
    AskLine asks = (AskLine) requireNonNull(HistoryFormat.read(ASKS));
    assertThat(asks.asks.get(0).size).isEqualTo(new Size(4096, 2, 1));
    assertThat(HistoryFormat.write(asks)).isEqualTo(ASKS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2027-01-02 03:00:00,123 INFO io.heddle.rm.history: ",
        "2027-01-02 03:00:00,123 INFO io.heddle.rm.history (heddle-history): ",
        "2027-01-02 03:00:00,123 INFO  rm.history (Log.java:write(40)) - ",
        "2027-01-02 03:00:00,123 INFO [main] io.heddle.rm.history: ",
        "rm.log:27/01/02 03:00:00 INFO history: ",
        "2027-01-02T03:00:00.123Z ",
        "heddle-history.log.2027-01-02:",
        "Jan  2 03:00:00 rm1 yarn[77]: ",
        "2027-01-02T03:00:00Z stdout F ",
        "03:00:00 INFO heddle-usage io.heddle.rm.history: ",
        "INFO  02 Jan 03:00:00 | io.heddle.rm.feature.usage.HistoryLog | ",
        "2027-01-02 03:00:00,123 - INFO - io.heddle.rm.history - "
      })
  void readsAnyLayout(String prefix) {
    assertThat(job(prefix + JOB).totals.allocatedMbSeconds).isEqualTo(921_600);
    assertThat(job((prefix + JOB).replace(' ', '\u00a0')).hasEnded()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2027-01-02 03:00:00,123 INFO rm.RMAppManager$ApplicationSummary: name=",
        "2027-01-02 03:00:00,123 INFO rm.RMAppImpl: INFO io.heddle.rm.history: ",
        "2027-01-02 03:00:00,123 INFO rm.RMAppImpl (RMAppImpl.java:handle(9)) - tag "
      })
  void refusesALineThatAnotherLoggerQuotes(String prefix) {
    assertThatThrownBy(() -> HistoryFormat.read(prefix + JOB))
        .hasMessageContaining("another logger");
    assertThat(HistoryFormat.read(prefix + "heddle-history backup")).isNull();
  }

  @Test
  void noPieceOfALinePassesForAnotherLoggers() {
    for (String piece : List.of(JOB.substring(5), ASKS.substring(40), JOB.substring(0, 14))) {
      assertThatThrownBy(() -> HistoryFormat.read(piece)).hasMessageContaining("cut short");
    }
  }

  @Test
  void otherJsonIsNoDamagedLine() {
    assertThat(HistoryFormat.read("Caused by: lost {\"topic\":\"t\",\"partition\":3}")).isNull();
  }

  @Test
  void aUsersTextStaysText() {
    String name = "a\"}\r\n\u2028\u0085\t\\ é " + ASKS.substring(0, 60);
    JobLine sample = job(JOB);
    String line =
        HistoryFormat.write(
            new JobLine(
                new Job(sample.id(), name, name, name, List.of(name), 0),
                name,
                "KILLED",
                0,
                1,
                1,
                Totals.NONE,
                List.of(),
                Map.of(),
                Preempted.NONE,
                List.of()));
    assertThat(line).matches("[ -~]+").doesNotContain("usedMbSeconds");
    assertThat(job(line).job.name).isEqualTo(name);
    assertThat(job(line).job.tags).containsExactly(name);
  }

  @Test
  void skipsWhatALaterReleaseAdds() {
    assertThat(job(JOB.replace("\"state\"", "\"new\":[1],\"state\"")).hasEnded()).isTrue();
    assertThat(HistoryFormat.read("heddle-history 1 node {}")).isNull();
  }

  @Test
  void refusesWhatItCannotRead() {
    assertThatThrownBy(() -> job(JOB.substring(0, 300))).hasMessageContaining("cut short");
    assertThatThrownBy(() -> job(JOB.replace("history 1", "history 2")))
        .hasMessageContaining("format 2");
    assertThatThrownBy(() -> job(JOB.replace(":921600", ":-1")))
        .hasMessageContaining("allocatedMbSeconds");
  }
}
