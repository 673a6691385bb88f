package io.heddle.tools.bench.scheduler;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.report.Table;
import io.heddle.tools.report.chart.BarChart;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Lays the results out as tables and as a plot. A scheme that did not run shows as a dash. */
final class Report {
  private Report() {}

  static Table rates(Throughput results) {
    Table table =
        new Table(
            "Case",
            "Single",
            "Single 100",
            "Multi",
            "Multi 100",
            "Multi async",
            "Heddle",
            "Heddle+hb");
    results.rows.forEach(
        (which, row) -> {
          List<Object> cells = new ArrayList<>(List.of(which));
          for (Scheme scheme : FourQueues.SCHEMES) {
            cells.add(Table.number("%,.0f", row.rate(scheme)));
          }
          cells.add(Table.number("%,.0f", row.heddleRateWithHeartbeats()));
          table.row(cells.toArray());
        });
    return table;
  }

  static Table ratios(Throughput results) {
    Table table =
        new Table("Case", "Single", "Single, with +hb", "Single 100", "Multi", "Multi at its best");
    results.rows.forEach(
        (which, row) -> {
          double heddle = row.rate(Scheme.HEDDLE);
          table.row(
              which,
              Table.number("%.2fx", heddle / row.rate(Scheme.SINGLE)),
              Table.number("%.2fx", row.heddleRateWithHeartbeats() / row.rate(Scheme.SINGLE)),
              Table.number("%.2fx", heddle / row.rate(Scheme.SINGLE_TUNED)),
              Table.number("%.1fx", heddle / row.rate(Scheme.MULTI)),
              Table.number("%.1fx", heddle / bestMultiNode(row)));
        });
    return table;
  }

  static Table idle(Throughput results) {
    Table table = new Table("Nodes", "Single", "Multi", "Heddle", "Heddle / Single");
    for (int nodes : results.sizes()) {
      double single = results.idleMicros(nodes, Scheme.SINGLE);
      double heddle = results.idleMicros(nodes, Scheme.HEDDLE);
      table.row(
          Table.number("%,.0f", nodes),
          Table.number("%,.1f us", single),
          Table.number("%,.1f us", results.idleMicros(nodes, Scheme.MULTI)),
          Table.number("%,.1f us", heddle),
          Table.number("%.2fx", heddle / single));
    }
    return table;
  }

  static Table backlog(Map<Scheme, Backlog.Result> outcomes) {
    Table table =
        new Table(
            "Scheduler",
            "Full",
            "In containers of " + Backlog.LARGE_GB + " GB or more",
            "Nodes reserved",
            "Allocations per CPU-second");
    outcomes.forEach(
        (scheme, outcome) ->
            table.row(
                scheme.description(),
                Table.number("%.1f%%", 100 * outcome.full()),
                Table.number("%.1f%%", 100 * outcome.large()),
                Table.number("%.1f", outcome.reservedNodes()),
                Table.number("%,.0f", outcome.perCpuSecond())));
    return table;
  }

  /** The fullest case of each size, with the fewest resources. */
  static String plot(Throughput results) {
    Map<Integer, Throughput.Case> shown = new TreeMap<>();
    for (Throughput.Case which : results.rows.keySet()) {
      shown.merge(
          which.nodes(),
          which,
          (one, other) -> other.percentFull() > one.percentFull() ? other : one);
    }
    BarChart chart =
        new BarChart("Cost of scheduling", "allocations per CPU-second; higher is better");
    results.rows.forEach(
        (which, row) -> {
          if (shown.containsValue(which)) {
            Map<String, Double> bars = new LinkedHashMap<>();
            bars.put(Scheme.MULTI.description(), row.rate(Scheme.MULTI));
            bars.put("stock multi-node at its best", bestMultiNode(row));
            bars.put(Scheme.SINGLE.description(), row.rate(Scheme.SINGLE));
            bars.put(Scheme.HEDDLE.description(), row.rate(Scheme.HEDDLE));
            bars.values().removeIf(rate -> rate.isNaN());
            bars.forEach((name, rate) -> chart.add(which.toString(), name, Math.rint(rate)));
          }
        });
    return chart.toSvg();
  }

  private static double bestMultiNode(Throughput.Row row) {
    return Stream.of(Scheme.MULTI, Scheme.MULTI_TUNED, Scheme.MULTI_ASYNC)
        .mapToDouble(row::rate)
        .filter(Double::isFinite)
        .max()
        .orElse(Double.NaN);
  }
}
