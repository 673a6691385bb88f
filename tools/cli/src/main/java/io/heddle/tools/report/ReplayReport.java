package io.heddle.tools.report;

import static io.heddle.tools.report.Words.html;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.Times;
import io.heddle.tools.replay.Tradeoff;
import io.heddle.tools.replay.Usage;
import io.heddle.tools.report.chart.BarChart;
import io.heddle.tools.report.chart.LineChart;
import io.heddle.tools.report.chart.PointChart;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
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

  private final Map<String, String> changes;

  /** {@code changes} are the scheduler's settings that the command was given. */
  public ReplayReport(Savings savings, Map<String, String> changes) {
    this.changes = changes;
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
    List<Figures> tables = new ArrayList<>(comparison());
    tables.addAll(jobTimes());
    tables.addAll(savings.waitsByKind());
    return tables.stream().map(Figures::toString).toList();
  }

  private List<Figures> comparison() {
    return Stream.concat(Stream.of(savings.figures()), savings.hoursByKind().stream()).toList();
  }

  private List<Figures> jobTimes() {
    return List.of(savings.jobTimesByQueue(), savings.jobTimesBySize());
  }

  @Override
  List<String> verdict() {
    return SavingsVerdict.of(savings);
  }

  @Override
  boolean leadsWithVerdict() {
    return savings.isAutoscaled();
  }

  @Override
  List<String> method() {
    List<String> lines = new ArrayList<>();
    lines.add("A real ResourceManager made every placement, on a virtual clock.");
    if (savings.isAutoscaled()) {
      lines.add(
          "Stock's schemes order hosts for all that waits, and Heddle's follow the scheduler's"
              + " advice. Every order is filled, up to the hosts that were given.");
    }
    return lines;
  }

  @Override
  String sections() {
    List<String> verdict = verdict();
    List<Figures> waits = savings.waitsByKind();
    return Template.fill(
        "replay.html",
        Map.of(
            "verdict", Template.items(verdict.subList(1, verdict.size())),
            "charts", tradeoff() + hostHours() + hostsOverTime(),
            "figures", tables(comparison()),
            "jobs", tables(jobTimes()),
            "waits",
                waits.isEmpty() ? "" : Template.fill("waits.html", Map.of("tables", tables(waits))),
            "settings", savings.heddle().map(this::settings).orElse("")));
  }

  private static String tables(List<Figures> tables) {
    return tables.stream()
        .map(table -> "<div class='scroll'>" + table.toHtml() + "</div>")
        .collect(Collectors.joining("\n"));
  }

  private String tradeoff() {
    if (savings.tradeoff().isEmpty()) {
      return "";
    }
    PointChart chart =
        new PointChart(
                "The bill against job time",
                (savings.isPriced() ? "cost" : "billed host-hours")
                    + ", by Heddle's horizon and by stock's most hosts; lower and further left is better",
                "mean job time, in seconds")
            .width(CHART_WIDTH)
            .colours(SERIES);
    Set<String> drawn = new HashSet<>();
    for (Tradeoff.Point point : savings.tradeoff()) {
      drawn.add(point.scheme().name());
      chart.add(
          point.scheme().name(),
          point.choice(),
          meanSeconds(point.jobTimes()),
          point.bill().amount());
    }
    for (Usage usage : savings.usages) {
      String name = Savings.schemeOf(usage).name();
      if (usage.schedule().neverStarted() == 0 && !drawn.contains(name)) {
        chart.add(name, "", meanSeconds(usage.schedule().jobTimes()), usage.bill().amount());
      }
    }
    return chart.toSvg();
  }

  private static double meanSeconds(Times times) {
    return times.mean() / Duration.ofSeconds(1).toMillis();
  }

  private String hostHours() {
    BarChart chart =
        savings.isAutoscaled()
            ? new BarChart(
                "Billed host-hours", "from a host's order until it goes; fewer is better")
            : new BarChart(
                "Host-hours", "a host counts while it holds a container; fewer is better");
    chart.width(CHART_WIDTH).colours(SERIES);
    for (Usage usage : savings.usages) {
      chart.add("", Savings.schemeOf(usage).name(), usage.bill().hours());
    }
    return chart.add("", BOUND, savings.bound.hours()).toSvg();
  }

  private String hostsOverTime() {
    long end =
        Math.max(
            savings.bound.end(),
            savings.usages.stream().mapToLong(usage -> usage.bill().hosts().end()).max().orElse(0));
    long period = end / PERIODS + 1;
    ChronoUnit unit =
        Stream.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES)
            .filter(each -> end >= FEWEST_TICKS * each.getDuration().toMillis())
            .findFirst()
            .orElse(ChronoUnit.SECONDS);
    double units = (double) period / unit.getDuration().toMillis();
    LineChart chart =
        new LineChart(
                savings.isAutoscaled() ? "Hosts billed" : "Hosts in use",
                "means over " + Words.duration((double) period),
                unit.name().toLowerCase(Locale.ROOT) + " from the first submission",
                IntStream.range(0, PERIODS).mapToDouble(i -> (i + 0.5) * units).toArray())
            .width(CHART_WIDTH)
            .colours(SERIES);
    for (Usage usage : savings.usages) {
      chart.add(Savings.schemeOf(usage).name(), usage.bill().hosts().means(period, PERIODS));
    }
    return chart.add(BOUND, savings.bound.means(period, PERIODS)).toSvg();
  }

  private String settings(Usage usage) {
    Map<String, String> settings = new TreeMap<>(Savings.schemeOf(usage).settings());
    settings.putAll(changes);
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
