package io.heddle.tools.it.rm.web;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.local.Installation;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimUse;
import io.heddle.tools.it.fixture.Programs;
import io.heddle.tools.it.fixture.TestCluster;
import io.heddle.tools.it.fixture.Web;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The alert rules and the dashboard against a real /prom. Two tests need promtool on the PATH. */
@Tag("every-version")
class MonitoringTest {
  private static final Path FILES = Installation.conf().resolve("monitoring");
  private static final Pattern METRIC =
      Pattern.compile(
          "((?:heddle_scheduler|heddle_queue|queue_metrics)_[\\w.+]*)(?:\\(([\\w|]+)\\))?");
  private static final ObjectMapper JSON = new ObjectMapper();

  @RegisterExtension
  static final TestCluster FIXTURE =
      new TestCluster(
          SimCluster.builder().heddle().web().set("hadoop.prometheus.endpoint.enabled", true));

  /** Each series of one scrape, with its value. */
  private static final Map<String, String> SCRAPED = new TreeMap<>();

  @TempDir Path folder;

  @BeforeAll
  static void scrapeWhileAnAskIsTooLargeAndANodeFails() {
    SimCluster cluster = FIXTURE.sim();
    cluster.startApp("default").allocate(anywhere(1, 9));
    SimNode broken = cluster.addNodes(2, gb(8)).get(0);
    for (int job = 0; job < 2; job++) {
      Container container = fill(cluster.startApp("default"), broken, 1, 1).get(0);
      cluster.launch(container);
      broken.finish(container.getId(), 1);
    }
    SimNode measured = cluster.nodes().get(1);
    SimUse.on(measured, System::currentTimeMillis, any -> 300);
    cluster.launch(fill(cluster.startApp("default"), measured, 1, 2).get(0));
    cluster.heartbeatAll();
    Web web = new Web(cluster, "");
    Await.until(
        "the ask to be counted",
        () ->
            web.get("prom").body().matches("(?s).*by_cause_too_large\\S* 1\n.*")
                && web.get("prom").body().contains("failing_host_")
                && web.get("prom").body().contains("heddle_queue_used_mb"));
    Pattern.compile("(?m)^((?:heddle_scheduler|heddle_queue|queue_metrics)_.*) (\\S+)$")
        .matcher(web.get("prom").body())
        .results()
        .forEach(line -> SCRAPED.put(line.group(1).replace("{", "{job=\"yarn\","), line.group(2)));
  }

  @Test
  void aQueueShowsWhatItHoldsUsesAndWaitsFor() {
    Map<String, String> gauges = new TreeMap<>();
    SCRAPED.forEach(
        (series, value) -> {
          if (series.startsWith("heddle_queue_") && series.contains("queue=\"root.default\"")) {
            gauges.put(series.substring("heddle_queue_".length(), series.indexOf('{')), value);
          }
        });
    assertThat(gauges)
        .containsAllEntriesOf(
            Map.of(
                "allocated_mb",
                "2048",
                "measured_mb",
                "2048",
                "used_mb",
                "300",
                "waiting_mb",
                "9216",
                "waiting_applications",
                "1"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"alerts.yml", "dashboard.json"})
  void everyMetricThatAFileNamesIsServed(String file) throws IOException {
    List<String> named =
        METRIC
            .matcher(Files.readString(FILES.resolve(file)))
            .results()
            .flatMap(MonitoringTest::alternatives)
            .toList();

    assertThat(named)
        .hasSizeGreaterThan(5)
        .allMatch(
            name -> SCRAPED.keySet().stream().anyMatch(series -> series.matches(name + "\\{.*")));
  }

  @Test
  void theRulesAreValidAndFireOnlyWhenTheyShould() throws Exception {
    Files.copy(FILES.resolve("alerts.yml"), folder.resolve("alerts.yml"));
    try (InputStream stories = getClass().getResourceAsStream("/monitoring/alerts-test.yml")) {
      Files.copy(stories, folder.resolve("alerts-test.yml"));
    }

    promtool("check", "rules", "alerts.yml");
    promtool("test", "rules", "alerts-test.yml");
  }

  @Test
  void theScrapeFillsEveryPanelAndRaisesOnlyItsOwnAlerts() throws Exception {
    List<String> queries =
        JSON.readTree(FILES.resolve("dashboard.json").toFile()).findValuesAsText("expr");
    Stream<Map<String, ?>> panels =
        queries.stream()
            .map(query -> query.replace("$job", "yarn").replace("$__rate_interval", "5m"))
            .map(query -> expect("count(" + query + ")", "{}"));
    Map<String, ?> alerts =
        expect(
            "count by (alertname, cause) (ALERTS)",
            "{alertname=\"HeddleAskFitsNoNode\",cause=\"too_large\"}",
            "{alertname=\"HeddleNodeFails\"}");
    List<?> series =
        SCRAPED.entrySet().stream()
            .map(one -> Map.of("series", one.getKey(), "values", one.getValue() + "x20"))
            .toList();
    // JSON is YAML too.
    JSON.writeValue(
        folder.resolve("scrape.yml").toFile(),
        Map.of(
            "rule_files", List.of(FILES.resolve("alerts.yml").toString()),
            "tests",
                List.of(
                    Map.of(
                        "interval",
                        "1m",
                        "input_series",
                        series,
                        "promql_expr_test",
                        Stream.concat(panels, Stream.of(alerts)).toList()))));

    assertThat(queries).isNotEmpty();
    promtool("test", "rules", "scrape.yml");
  }

  private static Map<String, ?> expect(String query, String... labels) {
    return Map.of(
        "expr",
        query,
        "eval_time",
        "20m",
        "exp_samples",
        Stream.of(labels).map(one -> Map.of("labels", one, "value", 1)).toList());
  }

  /** A name that ends in a choice such as (a|b) stands for each of them. */
  private static Stream<String> alternatives(MatchResult name) {
    return name.group(2) == null
        ? Stream.of(name.group(1))
        : Stream.of(name.group(2).split("\\|")).map(name.group(1)::concat);
  }

  private void promtool(String... arguments) throws IOException, InterruptedException {
    List<String> command =
        Stream.concat(Stream.of(Programs.find("promtool").toString()), Stream.of(arguments))
            .toList();
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String said = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(said).isZero();
  }
}
