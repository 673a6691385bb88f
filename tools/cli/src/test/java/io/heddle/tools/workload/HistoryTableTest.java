package io.heddle.tools.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryTableTest {
  private static final String HEADER = "submit;duration_s;queue;memory_mb;vcores;count\n";

  @TempDir Path folder;

  private History read(String text) throws IOException {
    return HistoryFiles.read(
        List.of(Files.writeString(folder.resolve("history.csv"), text)), note -> {});
  }

  @Test
  void readsEveryColumnOfASpreadsheetAndSortsByTime() throws IOException {
    History history =
        read(
            """
            \uFEFFJobs of March

            Application,Submit,Duration (s),Queue,User,Memory (MB),VCores,GPUs,Count,Tags
            17,1741000060,"1,800.5",2024,7,"2,048",2,1,3,"a=1, b"
            ,,,,,,,,,
            ,1741000000,0,,,512,1
            17,1741000000,5,etl,bob,512,1,0,0,
            """);

    Path file = folder.resolve("history.csv");
    Job.Owner nobody = new Job.Owner("", "default", "user", Set.of());
    Job.Owner owner = new Job.Owner("17", "2024", "7", Set.of("a=1", "b"));
    Size large = Size.of(2048, 2).with(Size.GPU, 1);
    assertThat(history.jobs())
        .containsExactly(
            new Job(file, 6, 1_741_000_000_000L, 0, nobody, Size.of(512, 1), 1, false, false),
            new Job(file, 4, 1_741_000_060_000L, 1_800_500, owner, large, 3, false, false));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2025-03-31 14:05:00",
        "2025-03-31T14:05:00.000Z",
        "2025-03-31 14:05:00,000",
        "2025-03-31T16:05:00+02:00",
        "2025-03-31 09:05:00 -0500",
        "2025/3/31 14:05 UTC",
        "2025.03.31 14:05",
        "31.03.2025 14:05",
        "31.3.25 14:05",
        "31/03/2025 14:05",
        "31-03-2025 14:05",
        "3/31/25 2:05 PM",
        "3/31/2025, 2:05:00 p.m.",
        "31-MAR-25 14:05",
        "March 31, 2025 2:05 pm",
        "Mon, 31 Mar 2025 14:05:00 GMT",
        "Mon Mar 31 14:05:00 UTC 2025",
        "45747,58681",
        "45747.5868055556",
        "1743429900",
        "1743429900,0",
        "1743429900000",
        "1.7434299000E+09",
        "1 743 429 900"
      })
  void readsADateInAnyUsualSpelling(String date) throws IOException {
    assertThat(read(HEADER + date + ";1;q;1;1").start())
        .isEqualTo(Instant.parse("2025-03-31T14:05:00Z").toEpochMilli());
  }

  @ParameterizedTest
  @CsvSource({
    "01/02/2025, 13/02/2025, 288",
    "01/02/2025, 01/13/2025, 264",
    "01/02/2025 12:30 AM, 01/02/2025 12:30 PM, 12",
    "0, 7200, 2"
  })
  void theWholeFileShowsWhetherTheDayComesFirst(String one, String other, int hours)
      throws IOException {
    assertThat(read(HEADER + one + ";1;q;1;1\n" + other + ";1;q;1;1").span())
        .isEqualTo(hours * 3_600_000L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "01/02/2025;1;q;1;1 | 02/02/2025;1;q;1;1 | line 3: submit is \"02/02/2025\", and no row shows",
        "13/02/2025;1;q;1;1 | 02/13/2025;1;q;1;1 | line 3: submit is \"02/13/2025\", but earlier rows",
        "0;1;q;1;1 | 2025-02-30 10:00;1;q;1;1 | line 3: submit is \"2025-02-30 10:00\", which is no date",
        "0;1;q;1;1 | 2025-02-03 10:00 PST;1;q;1;1 | which is no date",
        "0;1;q;1;1 | 25-03-31 10:00;1;q;1;1 | which is no date",
        "0;1;q;1;1 | Total;1;q;1;1 | line 3: submit is \"Total\"",
        "36000;1;q;1;1 | 36060;1;q;1;1 | line 2: submit is \"36000\", which may be seconds",
        "0;1;q;1;1 | 0;5 GB;q;1;1 | line 3: duration_s is \"5 GB\"",
        "0;1;q;1;1 | 0;20:00;q;1;1 | line 3: duration_s is \"20:00\"",
        "0;1;q;1;1 | 0;99999 h;q;1;1 | which is above the limit",
        "0;1;q;1;1 | 1,74343E+09;1;q;1;1 | a spreadsheet may have rounded",
        "0;1;q;1;1 | ;1;q;1;1 | line 3: no value for submit",
        "0;1;q;1;1 | 0;-5;q;1;1 | line 3: duration_s is \"-5\", but must be a number from 0 up",
        "0;1;q;1;1 | 0;1.500;q;1;1 | the mark may be for decimals or for thousands",
        "0;1;q;1;1 | 1743429900;1;q;1;1 | line 3: submitted more than the limit of 2,000 days after",
        "0;1;q;1;1 | 0;1;q;1;1;1000000 | line 3: more than the limit of 1,000,000 containers"
      })
  void namesTheLineAndTheCause(String one, String other, String message) {
    assertThatThrownBy(() -> read(HEADER + one + "\n" + other)).hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"1200 s", "1200s", "1 200 Sec.", "20 min", "20m", "1200000 ms", "0:20:00"})
  void readsADurationWithItsUnit(String duration) throws IOException {
    Job job = read(HEADER + "0;" + duration + ";q;2048 MB;2 vcores").jobs().get(0);
    assertThat(job.duration()).isEqualTo(1_200_000);
    assertThat(job.size()).isEqualTo(Size.of(2048, 2));
  }

  @Test
  void twoUnicodeFormsAreOneQueueAndTwoCasesAreNamed() throws IOException {
    List<String> notes = new ArrayList<>();
    String rows = "0;1;caf\u00e9;1;1\n0;1;cafe\u0301;1;1\n0;1;etl;1;1\n0;1;ETL;1;1";
    Path file = Files.writeString(folder.resolve("history.csv"), HEADER + rows);
    assertThat(HistoryFiles.read(List.of(file), notes::add).queues())
        .containsExactly("ETL", "caf\u00e9", "etl");
    assertThat(notes).singleElement().asString().contains("queues \"etl\" and \"ETL\"");
  }

  @Test
  void namesAMissingColumn() {
    assertThatThrownBy(() -> read("submit,memory_mb,vcores\n0,1,1"))
        .hasMessageContaining("line 1: the header has no column duration_s");
  }
}
