package io.heddle.tools.bench.stories;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/** Plays stories whose right end is known to the container. Nodes have 64 GB, and containers 4. */
abstract class Outcomes {
  static final String TWO_QUEUES =
      """
      queue root.a capacity=50 user-limit-factor=100
      queue root.b capacity=50 user-limit-factor=100
      """;
  static final String PREEMPTION = "set preemption=true\n";

  static final String AT_ONCE =
      "set preemption.natural_termination_factor=1 preemption.total_preemption_per_round=1";

  Stage stage;

  @AfterEach
  void booksAddUpAndNothingThrew() {
    try (Stage played = stage) {
      Books.addUp(played);
      played.countFailures();
      assertThat(played.ledger.failures).isEmpty();
    }
  }

  void play(String... parts) throws IOException {
    Story story = Story.parse(String.join("\n", parts));
    stage = new Stage(story, true);
    stage.play(story.events());
  }

  void settle(String... parts) throws IOException {
    play(parts);
    assertThat(stage.settle()).isTrue();
  }

  static String nodes(int count, String options) {
    return repeated(count, "node n# " + options);
  }

  /** With each copy's number in place of {@code #}. */
  static String repeated(int count, String lines) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(number -> lines.replace("#", "" + number))
        .collect(Collectors.joining("\n"));
  }

  /** The containers of each job, in the order of their submission. */
  List<Integer> held() {
    return stage.allJobs().stream().map(job -> job.held().size()).toList();
  }
}
