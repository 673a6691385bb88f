package io.heddle.tools.bench.busy;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.report.Table;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/** Lays the tallies out as a table, with Heddle's ratio to each peer and the ratios' mean. */
final class BusyReport {
  private BusyReport() {}

  static String direct(Map<BusyCase, Map<Scheme, Tally>> results) {
    return "Allocations per CPU-second of all Java threads and the collector.\n"
        + "Lock: CPU under the write lock for each container. Hold: the longest.\n"
        + "Call, Heartbeat: the 99th percentile of CPU. Ratio: Heddle's rate over this row's.\n\n"
        + table(results, "Per CPU-second", Tally::perCpuSecond);
  }

  static String rpc(Map<BusyCase, Map<Scheme, Tally>> results) {
    return "Allocations per second, with "
        + RpcSteps.THREADS
        + " AM threads calling over RPC. Ratio: Heddle's rate over this row's.\n"
        + "Call: the 99th percentile of an AM's wait. Heartbeat: that of CPU.\n\n"
        + table(results, "Per second", Tally::perSecond);
  }

  private static String table(
      Map<BusyCase, Map<Scheme, Tally>> results, String unit, ToDoubleFunction<Tally> rate) {
    Table table =
        new Table(
            "Case",
            "Scheme",
            unit,
            "Ratio",
            "Per step",
            "Full",
            "Surplus",
            "Node-local",
            "Call",
            "Heartbeat",
            "Collector",
            "Lock",
            "Hold");
    Map<Scheme, DescriptiveStatistics> ratios = new LinkedHashMap<>();
    results.forEach(
        (busy, tallies) ->
            tallies.forEach(
                (scheme, tally) -> {
                  Tally heddle = tallies.get(Scheme.HEDDLE);
                  double ratio = Double.NaN;
                  if (heddle != null && !scheme.equals(Scheme.HEDDLE)) {
                    ratio = rate.applyAsDouble(heddle) / rate.applyAsDouble(tally);
                    ratios
                        .computeIfAbsent(scheme, any -> new DescriptiveStatistics())
                        .addValue(ratio);
                  }
                  double local = busy.hostsPerTask() > 0 ? tally.nodeLocalShare() : Double.NaN;
                  table.row(
                      busy,
                      scheme,
                      Table.number("%,.0f", rate.applyAsDouble(tally)),
                      Table.number("%.2fx", ratio),
                      Table.number("%,.0f", tally.allocations.doubleValue() / tally.steps),
                      Table.number("%.1f%%", 100 * tally.fullness.getMean()),
                      Table.number("%.1f%%", 100 * tally.surplusShare()),
                      Table.number("%.1f%%", 100 * local),
                      Table.number("%,.2f ms", tally.callNanos.getPercentile(99) / 1e6),
                      Table.number("%,.2f ms", tally.heartbeatNanos.getPercentile(99) / 1e6),
                      Table.number("%.0f%%", 100 * tally.collectorSeconds / tally.allCpuSeconds()),
                      Table.number("%,.0f us", tally.lockMicrosPerContainer()),
                      Table.number("%,.0f ms", tally.longestHoldMillis));
                }));
    StringBuilder text = new StringBuilder(table + "\n");
    ratios.forEach(
        (peer, each) ->
            text.append(
                "Heddle over %s: geometric mean %s, lowest %s\n"
                    .formatted(
                        peer.description(),
                        Table.number("%.2fx", each.getGeometricMean()),
                        Table.number("%.2fx", each.getMin()))));
    return text.toString();
  }
}
