package io.heddle.tools.bench.stories;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Drawing, printing, parsing and shrinking, none of which needs a cluster. */
class StoryTest {
  private static final List<Story> DRAWN =
      LongStream.rangeClosed(1, 500).mapToObj(StoryDraw::of).toList();

  @Test
  void aStoryParsesFromWhatItPrints() {
    DRAWN.forEach(story -> assertThat(Story.parse(story.toString())).isEqualTo(story));
  }

  @Test
  void aSeedAlwaysDrawsTheSameStory() {
    assertThat(StoryDraw.of(1)).isEqualTo(DRAWN.get(0)).isNotEqualTo(DRAWN.get(1));
  }

  @Test
  void everyVerbIsDrawn() {
    assertThat(DRAWN.stream().flatMap(story -> story.lines().stream()).map(Line::verb).distinct())
        .containsExactlyInAnyOrder(Verb.values());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "dance n1             | must start with one of [set, queue",
        "node mb=1            | needs a name",
        "node n1 colour=red   | allowed is key=value for [mb, vcores",
        "node n1 mb=4g        | needs a whole number for mb",
        "ask j1 count=1       | names what no earlier line brings in",
        "node n1 label=x      | names what no earlier line brings in"
      })
  void aBadLineIsRefusedByName(String line, String problem) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Story.parse(line))
        .withMessageContainingAll(line, problem);
  }

  @Test
  void shrinkingKeepsOnlyWhatTheFailureNeeds() {
    Story story =
        Story.parse(
            """
            set policy=pack preemption=true
            queue root.a capacity=100 maximum-capacity=100
            queue root.a.b capacity=100
            node n1 rack=1
            job j1 queue=root.a.b
            job j2 queue=root.a.b user=bob heddle.gang=3
            ask j1 count=9
            wait seconds=40
            ask j2 count=40 vcores=2
            """);

    Story shortest =
        Shrinker.shrink(
            story,
            candidate ->
                candidate.toString().contains("preemption")
                    && candidate.all(Verb.ASK).stream()
                        .anyMatch(ask -> ask.number("count", 0) > 9));

    assertThat(shortest)
        .hasToString(
            """
            set preemption=true
            queue root.a capacity=100
            job j2 queue=root.a
            ask j2 count=10
            """);
  }
}
