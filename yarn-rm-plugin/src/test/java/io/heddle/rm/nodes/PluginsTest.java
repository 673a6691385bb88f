package io.heddle.rm.nodes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeScorer;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import io.heddle.rm.config.Schema;
import io.heddle.rm.placement.Candidate;
import io.heddle.rm.placement.Fit;
import io.heddle.rm.placement.Rules;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Plugins from their settings to their failures. */
public class PluginsTest {
  private static final String PREFIX = "heddle.scheduler.plugins";
  private static final String HERE = PluginsTest.class.getName() + "$";

  private final CapacitySchedulerConfiguration conf =
      new CapacitySchedulerConfiguration(new Configuration(false), false);
  private final SchedulerMetrics metrics = new SchedulerMetrics();
  private final Candidate node = when(mock(Candidate.class).isLive(0)).thenReturn(true).getMock();

  /** Answers as its setting says. */
  public static final class Scripted implements NodeFilter, NodeScorer {
    private final String answer;

    public Scripted(Map<String, String> settings) {
      answer = Objects.requireNonNull(settings.get("answer"), "set an answer");
    }

    @Override
    public Verdict filter(RequestView request, NodeView node) {
      return switch (answer) {
        case "exception" -> throw new IllegalStateException();
        case "error" -> throw new NoClassDefFoundError();
        case "NaN", "Infinity" -> null;
        default -> Verdict.never(answer);
      };
    }

    @Override
    public double score(NodeView node) {
      filter(null, node);
      return Double.parseDouble(answer);
    }
  }

  /** Has no settings. */
  public static final class Plain implements NodeScorer {
    @Override
    public double score(NodeView node) {
      return 1;
    }
  }

  @BeforeEach
  void configure() {
    conf.set(PREFIX, "mine,\n plain");
    conf.set(PREFIX + ".mine.class", " " + HERE + "Scripted ");
    conf.set(PREFIX + ".mine.answer", " 2 ");
    conf.set(PREFIX + ".plain.class", HERE + "Plain");
  }

  @ParameterizedTest
  @CsvSource({"root.a, 3", "root.a.child, 3", "root.b.c, 3", "root.ab, 1", "root.b, 1"})
  void aPluginAppliesToItsQueuesAndAllBelowThem(String queue, double sum) {
    conf.set(PREFIX + ".mine.queues", "root.a, root.b.c");

    ApplicationRules rules = rulesOf(queue);

    assertThat(ActivePlugin.sumOfScores(rules.scorers, node)).isEqualTo(sum);
    assertThat(rules.check.fit(null, node, 0).reason).isEqualTo(sum == 3 ? "2" : "");
  }

  @ParameterizedTest
  @ValueSource(strings = {"exception", "error", "NaN", "Infinity"})
  void aFailureIsCountedAndMeansNotNowOrZero(String answer) {
    conf.set(PREFIX + ".mine.answer", answer);

    ApplicationRules rules = rulesOf("root.a");

    assertThat(rules.check.fit(mock(RequestView.class), node, 0))
        .extracting(fit -> fit.kind, fit -> fit.reason)
        .containsExactly(Fit.Kind.NOT_NOW, "Plugin mine failed");
    assertThat(ActivePlugin.sumOfScores(rules.scorers, node)).isEqualTo(1);
    assertThat(metrics.pluginFailures.value()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "'', 'mine,third', must name a class",
    "'', 'mine;plain', must be a list of names",
    ".mine.class, com.example.Missing, ClassNotFoundException: com.example.Missing",
    ".mine.class, java.lang.String, it implements neither",
    ".mine.queues, etl, must be a list of full queue paths",
    ".mnie.queues, root.a, did you mean heddle.scheduler.plugins.mine.queues?",
    ".mine, x, did you mean heddle.scheduler.plugins.mine.class?",
    ".plain.weight, 2, 'it takes no settings, but has [weight]'"
  })
  void aMistakeIsRefusedWithItsCause(String key, String value, String message) {
    conf.set(PREFIX + key, value);

    assertThatThrownBy(() -> build(null)).hasMessageContaining(message);
  }

  @Test
  void whatAConstructorThrowsIsTheCause() {
    conf.unset(PREFIX + ".mine.answer");

    assertThatThrownBy(() -> build(null))
        .hasMessageContaining(PREFIX + ".mine.class")
        .hasMessageContaining("set an answer");
  }

  @Test
  void aPluginThatIsNotListedMayStayDefined() {
    conf.set(PREFIX, "plain");

    assertThat(build(null).plugins()).hasSize(1);
  }

  @Test
  void aRefreshBuildsOnlyThePluginsThatChanged() {
    ActiveConfig before = build(null);
    conf.set(PREFIX + ".mine.answer", "5");

    ActiveConfig after = build(before);

    assertThat(after.plugins().get(0)).isNotSameAs(before.plugins().get(0));
    assertThat(after.plugins().get(1)).isSameAs(before.plugins().get(1));
  }

  private ActiveConfig build(ActiveConfig previous) {
    return new ActiveConfig(conf, Schema.CORE, null, metrics, () -> 0, previous);
  }

  private ApplicationRules rulesOf(String queue) {
    ActiveConfig config = build(null);
    return new ApplicationRules(
        queue, config.spread, config.plugins(), Rules.NONE, new SchedulerMetrics());
  }
}
