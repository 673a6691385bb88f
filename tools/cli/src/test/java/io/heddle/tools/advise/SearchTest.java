package io.heddle.tools.advise;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.replay.JobSize;
import io.heddle.tools.replay.JobTime;
import io.heddle.tools.workload.Job;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Searches among the keys a, b and c, where a table stands for the replays. */
class SearchTest {
  private static final Job.Owner OWNER = new Job.Owner("", "q", "u", Set.of());

  private static Candidate candidate(String key, String... milder) {
    return new Candidate(new Change(Lever.MAXIMUM, "q", key, "", key), List.of(milder));
  }

  private static String names(List<Change> changes) {
    return changes.stream().map(Change::value).collect(Collectors.joining());
  }

  /** One job takes 1,000 s, unless the table gives other seconds. C is the milder value of c. */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "nothing helps           | abc=1000                              | ''",
        "too little helps        | abc=960 bc=960 c=960                  | ''",
        "one of three helps      | abc=500 bc=500 b=500                  | b",
        "two help only together  | abc=500 ab=500                        | ab",
        "each helps by itself    | abc=300 ab=300 a=600                  | a b",
        "one spoils another      | abc=2000 bc=500 b=500                 | b",
        "the milder will do      | abc=500 bc=500 c=500 C=510            | C",
        "the milder will not     | abc=500 bc=500 c=500 C=700            | c",
        "a part alone is refused | abc=500 bc=no ac=500 a=no aC=no c=900 | ac",
        "one strands a job       | abc=never bc=500 b=500                | b",
        "all are refused         | abc=no bc=no ac=no ab=no abC=no       | ''"
      })
  void keepsOnlyWhatIsNeeded(String name, String table, String steps) {
    Map<String, String> seconds =
        Stream.of(table.split(" "))
            .map(each -> each.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    Search search =
        new Search(
            changes -> times(seconds.getOrDefault(names(changes), "1000")),
            List.of(),
            List.of(job -> true));

    List<Change> helpful =
        search.helpful(List.of(candidate("a"), candidate("b"), candidate("c", "C")));

    assertThat(
            search.inSteps(helpful).stream()
                .map(SearchTest::names)
                .collect(Collectors.joining(" ")))
        .isEqualTo(steps);
  }

  private static Optional<List<JobTime>> times(String seconds) {
    if (seconds.equals("no")) {
      return Optional.empty();
    }
    long millis = seconds.equals("never") ? JobTime.UNFINISHED : 1000 * Long.parseLong(seconds);
    return Optional.of(List.of(new JobTime(OWNER, JobSize.SMALL, millis, false)));
  }
}
