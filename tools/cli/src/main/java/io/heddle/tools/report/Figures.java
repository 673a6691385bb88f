package io.heddle.tools.report;

import static io.heddle.tools.report.Words.html;

import io.heddle.tools.cluster.Scheme;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleFunction;
import org.apache.commons.lang3.StringUtils;

/** A table with a column for each scheme, for the terminal or a page. */
public final class Figures {
  private static final int WIDEST_FIGURE = "100,000".length();

  private final String heading;
  private final List<Scheme> schemes;
  private final List<Row> rows = new ArrayList<>();

  /** One figure, with a cell for each scheme. */
  record Row(String label, List<Cell> cells) {}

  /**
   * One scheme's figure.
   *
   * @param best whether no scheme did better, and some did worse
   */
  record Cell(String text, boolean best) {}

  enum Better {
    MORE,
    LESS
  }

  /** The heading stands above the labels. Without one, a page describes each scheme. */
  Figures(String heading, List<Scheme> schemes) {
    this.heading = heading;
    this.schemes = schemes;
  }

  void add(String label, Better better, List<Double> values, DoubleFunction<String> format) {
    List<Double> sorted = values.stream().sorted().toList();
    // Figures that read the same count as equal.
    String best = format.apply(sorted.get(better == Better.LESS ? 0 : sorted.size() - 1));
    List<String> texts = values.stream().map(format::apply).toList();
    boolean differ = texts.stream().anyMatch(text -> !text.equals(best));
    rows.add(
        new Row(
            label,
            texts.stream().map(text -> new Cell(text, differ && text.equals(best))).toList()));
  }

  /** Adds a row in which nothing is best. */
  void add(String label, List<String> texts) {
    rows.add(new Row(label, texts.stream().map(text -> new Cell(text, false)).toList()));
  }

  List<Row> rows() {
    return rows;
  }

  /** Sets the cells flush right, also in a column where a word stands among the numbers. */
  @Override
  public String toString() {
    List<Row> lines = new ArrayList<>(rows);
    lines.add(
        0, new Row(heading, schemes.stream().map(each -> new Cell(each.name(), false)).toList()));
    String[][] texts = new String[lines.size()][schemes.size() + 1];
    for (int i = 0; i < schemes.size(); i++) {
      int width = WIDEST_FIGURE;
      for (Row line : lines) {
        width = Math.max(width, line.cells().get(i).text().length());
      }
      for (int row = 0; row < texts.length; row++) {
        texts[row][0] = lines.get(row).label();
        texts[row][i + 1] = StringUtils.leftPad(lines.get(row).cells().get(i).text(), width);
      }
    }
    Table table = new Table(texts[0]);
    Arrays.stream(texts).skip(1).forEach(line -> table.row((Object[]) line));
    return table.toString();
  }

  String toHtml() {
    StringBuilder table = new StringBuilder("<table class='figures'><tr><th>");
    table.append(html(heading)).append("</th>");
    for (Scheme scheme : schemes) {
      table.append("<th>").append(html(scheme.name()));
      if (heading.isEmpty()) {
        table.append("<small>").append(html(scheme.description())).append("</small>");
      }
      table.append("</th>");
    }
    table.append("</tr>\n");
    for (Row row : rows) {
      table.append("<tr><th>").append(html(row.label())).append("</th>");
      for (Cell cell : row.cells()) {
        table.append(cell.best() ? "<td class='best'>" : "<td>").append(html(cell.text()));
        table.append("</td>");
      }
      table.append("</tr>\n");
    }
    return table.append("</table>").toString();
  }
}
