package io.heddle.tools.usage;

import io.heddle.rm.history.Totals;
import io.heddle.tools.report.Table;
import io.heddle.tools.report.Words;
import io.heddle.tools.usage.Sums.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;

/**
 * One column of numbers, the same in the table, the CSV and the page.
 *
 * @param value NaN where it is unknown
 */
record Figure(
    String field, String heading, ToDoubleFunction<Row> value, DoubleFunction<String> format) {
  static final String UNKNOWN = "-";

  private static final double HOUR_SECONDS = 3600;

  /** Leaves out GPUs if none was held, and money if it has no price. */
  static List<Figure> of(Rates rates, Totals all) {
    List<Figure> figures = new ArrayList<>();
    figures.add(new Figure("runs", "Runs", row -> row.runs, runs -> Table.number("%,.0f", runs)));
    if (rates.any()) {
      figures.add(new Figure("cost", "Cost", row -> rates.cost(row.totals), Figure::money));
    }
    figures.add(hours("held_gb_hours", "Held GB-h", row -> Rates.Type.MEMORY.hours(row.totals)));
    figures.add(
        new Figure(
            "measured_percent",
            "Measured",
            row -> 100 * Math.min(1, row.totals.measuredMbSeconds / row.totals.allocatedMbSeconds),
            Words::percent));
    figures.add(
        hours("used_gb_hours", "Used GB-h", measured(held -> Rates.gbHours(held.usedMbSeconds))));
    figures.add(
        hours(
            "unused_gb_hours",
            "Unused GB-h",
            measured(held -> Rates.gbHours(held.wastedMbSeconds()))));
    if (rates.has(Rates.Type.MEMORY)) {
      figures.add(
          new Figure(
              "unused_cost",
              "Unused cost",
              measured(held -> rates.costOfMemory(held.wastedMbSeconds())),
              Figure::money));
    }
    figures.add(
        hours("held_vcore_hours", "Held vcore-h", row -> Rates.Type.VCORES.hours(row.totals)));
    figures.add(
        hours(
            "used_cpu_hours", "Used CPU-h", measured(held -> held.usedCpuSeconds / HOUR_SECONDS)));
    if (all.allocatedGpuSeconds > 0 || rates.has(Rates.Type.GPUS)) {
      figures.add(hours("held_gpu_hours", "Held GPU-h", row -> Rates.Type.GPUS.hours(row.totals)));
    }
    figures.add(hours("waited_hours", "Waited h", row -> row.waitedSeconds / HOUR_SECONDS));
    return figures;
  }

  private static Figure hours(String field, String heading, ToDoubleFunction<Row> value) {
    return new Figure(field, heading, value, Words::hours);
  }

  private static ToDoubleFunction<Row> measured(ToDoubleFunction<Totals> amount) {
    return row -> row.totals.isMeasured() ? amount.applyAsDouble(row.totals) : Double.NaN;
  }

  static String money(double amount) {
    return Table.number("%,.2f", amount);
  }

  String text(Row row) {
    double number = value.applyAsDouble(row);
    return Double.isFinite(number) ? format.apply(number) : UNKNOWN;
  }
}
