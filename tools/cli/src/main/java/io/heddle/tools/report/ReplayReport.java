package io.heddle.tools.report;

import static io.heddle.tools.report.Words.html;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.Usage;
import io.heddle.tools.report.chart.BarChart;
import io.heddle.tools.report.chart.LineChart;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;

/** The report of {@code heddle replay}. */
public final class ReplayReport extends Report {
  private static final int CHART_WIDTH = 1136;
  private static final int PERIODS = 300;
  private static final int FEWEST_TICKS = 3;
  private static final String BOUND = "if containers could be moved";
  private static final List<String> SERIES =
      Stream.concat(
              Scheme.POLICIES.stream().map(Scheme::name),
              Stream.of(BOUND, Scheme.STOCK_TUNED.name()))
          .toList();

  private final Savings savings;

  public ReplayReport(Savings savings) {
    this.savings = savings;
  }

  @Override
  String title() {
    return "Heddle replay";
  }

  @Override
  List<String> summary() {
    return savings.summary();
  }

  @Override
  List<String> blocks() {
    return Stream.of(
            savings.figures(),
            savings.jobTimesByQueue(),
            savings.jobTimesBySize(),
            savings.waitsByQueue(),
            savings.waitsBySize())
        .map(Figures::toString)
        .toList();
  }

  @Override
  List<String> verdict() {
    return savings.verdict();
  }

  @Override
  List<String> method() {
    return List.of("A real ResourceManager made every placement, on a virtual clock.");
  }

  @Override
  String sections() {
    List<String> verdict = savings.verdict();
    return Template.fill(
        "replay.html",
        Map.of(
            "verdict", Template.items(verdict.subList(1, verdict.size())),
            "charts", hostHours() + hostsOverTime(),
            "figures", savings.figures().toHtml(),
            "jobsByQueue", savings.jobTimesByQueue().toHtml(),
            "jobsBySize", savings.jobTimesBySize().toHtml(),
            "queues", savings.waitsByQueue().toHtml(),
            "sizes", savings.waitsBySize().toHtml(),
            "settings", savings.heddle().map(this::settings).orElse("")));
  }

  private String hostHours() {
    BarChart chart =
        new BarChart("Host-hours", "a host counts while it holds a container; fewer is better")
            .width(CHART_WIDTH)
            .colours(SERIES);
    for (Usage usage : savings.usages) {
      chart.add("", Savings.schemeOf(usage).name(), usage.hosts().hours());
    }
    return chart.add("", BOUND, savings.bound.hours()).toSvg();
  }

  private String hostsOverTime() {
    long end =
        Math.max(
            savings.bound.end(),
            savings.usages.stream().mapToLong(usage -> usage.hosts().end()).max().orElse(0));
    long period = end / PERIODS + 1;
    ChronoUnit unit =
        Stream.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES)
            .filter(each -> end >= FEWEST_TICKS * each.getDuration().toMillis())
            .findFirst()
            .orElse(ChronoUnit.SECONDS);
    double units = (double) period / unit.getDuration().toMillis();
    LineChart chart =
        new LineChart(
                "Hosts in use",
                "means over " + Words.duration((double) period) + ", until the last container ends",
                unit.name().toLowerCase(Locale.ROOT) + " from the first submission",
                IntStream.range(0, PERIODS).mapToDouble(i -> (i + 0.5) * units).toArray())
            .width(CHART_WIDTH)
            .colours(SERIES);
    for (Usage usage : savings.usages) {
      chart.add(Savings.schemeOf(usage).name(), usage.hosts().means(period, PERIODS));
    }
    return chart.add(BOUND, savings.bound.means(period, PERIODS)).toSvg();
  }

  private String settings(Usage usage) {
    Map<String, String> settings = new TreeMap<>(Savings.schemeOf(usage).settings());
    if (savings.site.types().size() > 1) {
      settings.put(
          CapacitySchedulerConfiguration.RESOURCE_CALCULATOR_CLASS,
          DominantResourceCalculator.class.getName());
    }
    return """
        <section>
        <h2>Settings for %s</h2>
        <p>Put <code>yarn-rm-plugin</code> on the ResourceManager's classpath, add these and restart it.</p>
        %s</section>
        """
        .formatted(html(Savings.schemeOf(usage).name()), Template.properties(settings));
  }
}
