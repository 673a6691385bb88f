package io.heddle.tools.bench.stories;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import io.heddle.tools.Heddle;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command, and that it sees faults which a plugin puts into the scheduler. */
class StoriesBenchTest {
  private static final String ONE_JOB = "node n1\njob j1\nask j1 count=2\n";

  private final StringWriter output = new StringWriter();

  @TempDir Path folder;

  public static final class RefusesAll implements NodeFilter {
    @Override
    public Verdict filter(RequestView request, NodeView node) {
      return Verdict.never("no");
    }
  }

  public static final class Throws implements NodeFilter {
    @Override
    public Verdict filter(RequestView request, NodeView node) {
      throw new IllegalStateException("broken");
    }
  }

  @Test
  void aSoundStoryExitsWithZero() throws IOException {
    assertThat(play(ONE_JOB, "")).isZero();
    assertThat(output.toString()).isEqualToNormalizingNewlines(ONE_JOB + "# Every check holds.\n");
  }

  @Test
  void anAskThatOnlyStockServesIsFoundAndShrunk() throws IOException {
    String story = plugin(RefusesAll.class) + ONE_JOB + "wait seconds=5\nrestart\n";

    assertThat(play(story, " --shrink stock-finds-no-room")).isEqualTo(1);

    assertThat(output.toString()).contains("# stock-finds-no-room: j1's ask 1");
    assertThat(Story.parse(output.toString()))
        .hasToString(plugin(RefusesAll.class) + "node n1\njob j1\nask j1 count=1\n");
  }

  @Test
  void shortTasksThatOnlyStockServesAreFound() throws IOException {
    String story = plugin(RefusesAll.class) + "node n1 mb=8192\njob j1\nask j1 count=2 life=10\n";

    assertThat(play(story, "")).isEqualTo(1);

    assertThat(output.toString())
        .contains("# guarantees-hold-in-turnover: root.default holds 0%", "# as-busy-in-turnover");
  }

  @Test
  void anExceptionThatTheSchedulerSurvivesIsFound() throws IOException {
    assertThat(play(plugin(Throws.class) + ONE_JOB, "")).isEqualTo(1);
    assertThat(output.toString()).contains("# nothing-throws: PluginFailures is above 0");
  }

  @Test
  void aRefreshThatOnlyStockAcceptsIsFound() throws IOException {
    assertThat(play(ONE_JOB + "refresh heddle.scheduler.ramp=soon\n", "")).isEqualTo(1);
    assertThat(output.toString()).contains("# same-answers: 'refresh heddle.scheduler.ramp=soon'");
  }

  @Test
  void settingsThatStockRefusesAreNoFinding() throws IOException {
    assertThat(play("queue root.a capacity=30\n", "")).isEqualTo(1);
    assertThat(output.toString()).startsWith("heddle: Stock refuses the story's settings");
  }

  @Test
  void aSearchSaysWhatItPlayed() {
    stories("--from-seed 7 --seeds 2");

    assertThat(output.toString()).containsPattern("\\d of the 2 seeds from 7 fail on Hadoop");
  }

  @ParameterizedTest
  @CsvSource({
    "--seconds 0, --seconds must be",
    "--shrink, --shrink needs --seed or --story",
    "--seed 1 --shrink nonsense, allowed: [nothing-throws",
    "--seed 1 --story -, not both",
    "--story /no/such.story, which is no file",
    "--plugin /no/such.jar, which is no file"
  })
  void badOptionsAreRefusedBeforeAnythingRuns(String arguments, String message) {
    assertThat(stories(arguments)).isEqualTo(2);
    assertThat(output.toString()).contains(message);
  }

  private static String plugin(Class<?> type) {
    return "set heddle.scheduler.plugins=p heddle.scheduler.plugins.p.class=%s\n"
        .formatted(type.getName());
  }

  private int play(String story, String options) throws IOException {
    return stories("--story " + Files.writeString(folder.resolve("a.story"), story) + options);
  }

  private int stories(String arguments) {
    PrintWriter writer = new PrintWriter(output, true);
    return Heddle.commandLine()
        .setOut(writer)
        .setErr(writer)
        .execute(("bench stories " + arguments).split(" "));
  }
}
