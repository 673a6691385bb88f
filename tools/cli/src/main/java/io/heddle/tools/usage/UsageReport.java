package io.heddle.tools.usage;

import static java.util.stream.Collectors.joining;

import io.heddle.rm.history.SizeAdvice;
import io.heddle.rm.history.Totals;
import io.heddle.tools.report.Table;
import io.heddle.tools.report.Template;
import io.heddle.tools.report.Terminal;
import io.heddle.tools.report.Words;
import io.heddle.tools.report.chart.BarChart;
import io.heddle.tools.usage.Sums.Row;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The sums and the advice on sizes, for the terminal and as a page that has no script.
 *
 * @param span with both ends set
 */
record UsageReport(Sums sums, Span span, Rates rates, List<Oversized> oversized, long stepMb) {
  private static final int ROWS_IN_TERMINAL = 50;
  private static final int ROWS_IN_PAGE = 1000;
  private static final int ADVICE_IN_TERMINAL = 5;
  private static final int ADVICE_IN_PAGE = 100;
  private static final int BARS = 12;
  private static final int LONGEST_NAME = 60;
  private static final int CHART_PIXELS = 1100;
  private static final String STYLE =
      """
      table.figures { table-layout: auto; }
      .figures .name { text-align: left; }
      .figures th { overflow-wrap: normal; }
      .figures tr:last-child { font-weight: 700; }
      """;

  private static final String LEGEND =
      "Used and unused are within the measured part of what was held. "
          + Figure.UNKNOWN
          + " is unknown: no NodeManager reported it.";

  private String headline() {
    Totals all = sums.total.totals;
    String held =
        "%s held %s GB-hours%s."
            .formatted(
                Words.count(sums.total.runs, "run"),
                Words.hours(Rates.gbHours(all.allocatedMbSeconds)),
                rates.any() ? ", at a cost of " + Figure.money(rates.cost(all)) : "");
    return all.isMeasured()
        ? "%s Of the memory that was measured, %s was not used."
            .formatted(held, Words.percent(100 * all.wastedMbSeconds() / all.measuredMbSeconds))
        : held + (sums.total.runs == 0 ? "" : " Their use is unknown.");
  }

  private List<String> summary() {
    List<String> lines = new ArrayList<>();
    lines.add(
        "By %s, from %s up to %s"
            .formatted(sums.grouping, Span.format(span.from()), Span.format(span.to())));
    if (rates.any()) {
      lines.add(rates.describe(sums.total.totals));
    }
    return lines;
  }

  /** The header, the first rows, and the total of all rows. */
  private List<List<String>> cells(int most) {
    List<Figure> figures = Figure.of(rates, sums.total.totals);
    List<String> names = sums.grouping.columns();
    List<List<String>> cells = new ArrayList<>();
    cells.add(
        Stream.concat(
                names.stream().map(StringUtils::capitalize), figures.stream().map(Figure::heading))
            .toList());
    List<Row> rows = sums.rows(rates);
    for (Row row : rows.subList(0, Math.min(most, rows.size()))) {
      cells.add(
          Stream.concat(row.key.stream(), figures.stream().map(figure -> figure.text(row)))
              .toList());
    }
    List<String> total = new ArrayList<>(names.stream().map(name -> "").toList());
    total.set(
        0,
        rows.size() > most
            ? "Total, with " + Words.count(rows.size() - most, "row") + " that only --csv has"
            : "Total");
    figures.forEach(figure -> total.add(figure.text(sums.total)));
    cells.add(total);
    return cells;
  }

  private String adviceHeading(int most) {
    return "Smaller sizes that would have done, over all of each job's runs in the logs"
        + (oversized.size() > most ? " (the first " + most + " of " + oversized.size() + ")" : "");
  }

  private String caveat() {
    return SizeAdvice.CAVEAT
        + " Sizes are rounded up to a --minimum-allocation of "
        + stepMb
        + " MB.";
  }

  void print(PrintWriter out) {
    summary().forEach(out::println);
    List<List<String>> cells = cells(ROWS_IN_TERMINAL);
    Table table = new Table(cells.get(0).toArray(String[]::new));
    cells.stream()
        .skip(1)
        .forEach(
            row ->
                table.row(row.stream().map(cell -> Terminal.line(cell, LONGEST_NAME)).toArray()));
    out.println("\n" + table + "\n" + headline() + "\n" + LEGEND);
    if (!oversized.isEmpty()) {
      out.println("\n" + adviceHeading(ADVICE_IN_TERMINAL) + ":");
      oversized.stream()
          .limit(ADVICE_IN_TERMINAL)
          .forEach(
              one -> out.println("\n" + Terminal.line(one.title()) + "\n  " + one.text(rates)));
      out.println("\n" + caveat());
    }
    out.flush();
  }

  String toHtml(List<String> notes) {
    return Template.fill(
        "report.html",
        Map.of(
            "title",
            "Heddle usage",
            "headline",
            Words.html(headline()),
            "style",
            Template.style() + STYLE,
            "summary",
            Template.items(summary()),
            "sections",
            chart() + table() + advice(),
            "notes",
            Template.items(
                Stream.concat(
                        Stream.of(
                            "These figures are the ResourceManager's own counts. A run that crosses an end of the period counts with its part inside."),
                        notes.stream())
                    .toList())));
  }

  private String chart() {
    List<Row> rows = sums.rows(rates).stream().limit(BARS).toList();
    if (rows.isEmpty()) {
      return "";
    }
    BarChart chart = new BarChart("Memory by " + sums.grouping, "GB-hours").width(CHART_PIXELS);
    for (int rank = 0; rank < rows.size(); rank++) {
      Totals totals = rows.get(rank).totals;
      // The rank keeps two rows of one name apart.
      String name = (rank + 1) + ". " + Terminal.line(rows.get(rank).key.get(0), LONGEST_NAME);
      chart.add(name, "held", Rates.gbHours(totals.allocatedMbSeconds));
      if (totals.isMeasured()) {
        chart.add(name, "measured", Rates.gbHours(totals.measuredMbSeconds));
        chart.add(name, "used, of what was measured", Rates.gbHours(totals.usedMbSeconds));
      }
    }
    return "<div class=\"charts wide\">" + chart.toSvg() + "</div>\n";
  }

  private String table() {
    StringBuilder html =
        new StringBuilder("<section><div class=\"scroll\"><table class=\"figures\">\n");
    List<List<String>> cells = cells(ROWS_IN_PAGE);
    for (int row = 0; row < cells.size(); row++) {
      html.append("<tr>");
      for (int column = 0; column < cells.get(row).size(); column++) {
        String tag = row == 0 ? "th" : "td";
        String kind = column < sums.grouping.columns().size() ? " class=\"name\"" : "";
        html.append(
            "<%s%s>%s</%s>".formatted(tag, kind, Words.html(cells.get(row).get(column)), tag));
      }
      html.append("</tr>\n");
    }
    return html + "</table></div><p class=\"hint\">" + Words.html(LEGEND) + "</p></section>\n";
  }

  private String advice() {
    return oversized.isEmpty()
        ? ""
        : oversized.stream()
            .limit(ADVICE_IN_PAGE)
            .map(
                one ->
                    "<li><b>"
                        + Words.html(one.title())
                        + "</b><br>"
                        + Words.html(one.text(rates))
                        + "</li>\n")
            .collect(
                joining(
                    "",
                    "<section class=\"advice\"><h2>"
                        + Words.html(adviceHeading(ADVICE_IN_PAGE))
                        + "</h2><ul>\n",
                    "</ul><p class=\"hint\">" + Words.html(caveat()) + "</p></section>\n"));
  }
}
