package io.heddle.tools.report;

import static io.heddle.tools.report.Words.html;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.Outcome;
import io.heddle.tools.replay.Outcome.Tally;
import io.heddle.tools.report.chart.BarChart;
import io.heddle.tools.report.chart.LineChart;
import io.heddle.tools.workload.Request;
import io.heddle.tools.workload.Size;
import io.heddle.tools.workload.Workload;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** The report of {@code heddle simulate}. */
public final class SimulationReport extends Report {
  private static final int CHART_WIDTH = 560;
  private static final int MOST_POINTS = 300;
  private static final int MOST_REFUSED_SIZES = 10;
  private static final List<String> ALL_SCHEMES =
      Scheme.POLICIES.stream().map(Scheme::name).toList();

  private final Comparison comparison;
  private final Workload workload;
  private final List<Outcome> outcomes;
  private final NodeMap map;

  public SimulationReport(Comparison comparison) {
    this.comparison = comparison;
    this.workload = comparison.workload();
    this.outcomes = comparison.outcomes();
    this.map = new NodeMap(comparison);
  }

  @Override
  String title() {
    return "Heddle simulation";
  }

  @Override
  List<String> summary() {
    return comparison.summary();
  }

  @Override
  List<String> blocks() {
    return List.of(comparison.figures().toString());
  }

  @Override
  String sections() {
    return Template.fill(
        "simulation.html",
        Map.of(
            "figures", comparison.figures().toHtml(),
            "charts", charts(),
            "map", map.toHtml(),
            "refusals", refusals()));
  }

  @Override
  String style() {
    return map.css();
  }

  @Override
  List<String> method() {
    return List.of(
        "The cluster starts empty. Requests come one at a time and keep their containers for good."
            + " One for which no node has room is refused.",
        "A real ResourceManager made every placement, with one queue and all resource types"
            + " counted. Locality, node labels and run times play no part.");
  }

  private String charts() {
    Size capacity = workload.capacity();
    Size demand = workload.demand();
    BarChart allocated =
        new BarChart("Allocated at the end", "% of the cluster")
            .width(CHART_WIDTH)
            .colours(ALL_SCHEMES);
    for (Outcome outcome : outcomes) {
      Size used = outcome.tally().used();
      for (String type : workload.types()) {
        allocated.add(
            Words.type(type), outcome.scheme().name(), Comparison.percent(used, capacity, type));
      }
    }
    String scarcest =
        workload.types().stream()
            .max(Comparator.comparingDouble(type -> Comparison.percent(demand, capacity, type)))
            .orElseThrow();
    return allocated.toSvg()
        + curves(
            Words.type(scarcest) + " allocated",
            "% of the cluster, for the resource most in demand",
            tally -> Comparison.percent(tally.used(), capacity, scarcest))
        + curves("Requests refused", "so far; fewer is better", Tally::refused)
        + curves(
            "Hosts left empty",
            "free for a large request, or for an autoscaler to remove",
            tally -> workload.hosts() - tally.hostsInUse());
  }

  private String curves(String title, String subtitle, ToDoubleFunction<Tally> figure) {
    int requests = workload.requests().size();
    int steps = Math.min(MOST_POINTS, requests);
    int[] counts = IntStream.rangeClosed(0, steps).map(step -> step * requests / steps).toArray();
    LineChart chart =
        new LineChart(
                title,
                subtitle,
                "requests so far",
                Arrays.stream(counts).asDoubleStream().toArray())
            .width(CHART_WIDTH)
            .colours(ALL_SCHEMES);
    for (Outcome outcome : outcomes) {
      chart.add(
          outcome.scheme().name(),
          outcome.afterEach(counts).stream().mapToDouble(figure).toArray());
    }
    return chart.toSvg();
  }

  /** The requests of one size, and how many of them each scheme refused. */
  private static final class RequestsOfSize {
    final Size size;
    final Set<String> names = new LinkedHashSet<>();
    final int[] refused;
    int asked;

    RequestsOfSize(Size size, int schemes) {
      this.size = size;
      this.refused = new int[schemes];
    }

    int mostRefused() {
      return Arrays.stream(refused).max().orElse(0);
    }
  }

  private List<RequestsOfSize> refusedSizes() {
    Map<Size, RequestsOfSize> bySize = new LinkedHashMap<>();
    for (int i = 0; i < workload.requests().size(); i++) {
      Request request = workload.requests().get(i);
      RequestsOfSize ofSize =
          bySize.computeIfAbsent(request.size(), size -> new RequestsOfSize(size, outcomes.size()));
      ofSize.names.add(request.name());
      ofSize.asked++;
      for (int scheme = 0; scheme < outcomes.size(); scheme++) {
        ofSize.refused[scheme] += outcomes.get(scheme).nodeOf(i) == Outcome.REFUSED ? 1 : 0;
      }
    }
    // By the share of the cluster refused, so that many small requests do not hide a few large
    // ones.
    Size capacity = workload.capacity();
    ToDoubleFunction<RequestsOfSize> share =
        ofSize -> ofSize.mostRefused() * Comparison.fullest(ofSize.size, capacity);
    return bySize.values().stream()
        .filter(ofSize -> ofSize.mostRefused() > 0)
        .sorted(Comparator.comparingDouble(share).reversed())
        .toList();
  }

  private String refusals() {
    List<RequestsOfSize> sizes = refusedSizes();
    if (sizes.isEmpty()) {
      return "<p>Every request was placed under every scheme.</p>";
    }
    // A request may be refused because it wants a type that no node has.
    List<String> types = new ArrayList<>(workload.types());
    workload.demand().amounts().keySet().stream()
        .filter(type -> !workload.types().contains(type))
        .sorted()
        .forEach(types::add);
    StringBuilder table =
        new StringBuilder("<table class='figures'><tr><th>Size</th><th>asked</th>");
    comparison
        .schemeNames()
        .forEach(name -> table.append("<th>").append(html(name)).append("</th>"));
    table.append("</tr>\n");
    for (RequestsOfSize ofSize : sizes.stream().limit(MOST_REFUSED_SIZES).toList()) {
      int others = ofSize.names.size() - 1;
      String names =
          ofSize.names.iterator().next()
              + (others == 0 ? "" : " and " + Words.count(others, "other"));
      table.append(
          "<tr><th>%s<small>%s</small></th><td>%s</td>"
              .formatted(
                  html(Words.size(ofSize.size, types)), html(names), Words.count(ofSize.asked)));
      for (int refused : ofSize.refused) {
        table.append(refused == 0 ? "<td>" : "<td class='refused'>").append(Words.count(refused));
        table.append("</td>");
      }
      table.append("</tr>\n");
    }
    table.append("</table>");
    if (sizes.size() > MOST_REFUSED_SIZES) {
      table.append(
          "<p class='hint'>These %s of %s sizes lost the most capacity to refusals.</p>"
              .formatted(MOST_REFUSED_SIZES, Words.count(sizes.size())));
    }
    return table.toString();
  }
}
