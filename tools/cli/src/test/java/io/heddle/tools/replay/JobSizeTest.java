package io.heddle.tools.replay;

import static io.heddle.tools.replay.Histories.gb;
import static io.heddle.tools.replay.Histories.job;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobSizeTest {
  @ParameterizedTest(name = "{0} jobs of {1} sizes")
  @CsvSource({
    "200, 200, 100, 80, 18, 2",
    "10, 10, 5, 4, 0, 1",
    "1, 1, 1, 0, 0, 0",
    "200, 1, 200, 0, 0, 0",
    "200, 2, 100, 100, 0, 0"
  })
  void jobsAreRankedByWorkAndEqualOnesStayTogether(
      int jobs, int kinds, int small, int medium, int large, int largest) {
    List<JobSize> sizes =
        JobSize.ofEach(
            IntStream.range(0, jobs)
                .mapToObj(i -> List.of(job("q", 0, 1, 1, 1 + i % kinds)))
                .toList(),
            gb(100));

    assertThat(Stream.of(JobSize.values()).map(size -> Collections.frequency(sizes, size)))
        .containsExactly(small, medium, large, largest);
  }
}
