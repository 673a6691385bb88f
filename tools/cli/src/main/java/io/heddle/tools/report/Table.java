package io.heddle.tools.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** A table for the terminal: text columns flush left, columns of numbers flush right. */
public final class Table {
  private static final Pattern NUMBER = Pattern.compile("-?[\\d,.]*( ?(%|x|s|ms|us|B|KB))?");
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}]");

  private final List<List<String>> rows = new ArrayList<>();
  private final int columns;

  public Table(String... header) {
    columns = header.length;
    row((Object[]) header);
  }

  /** A cell for a figure, or a dash if there is none. */
  public static String number(String pattern, double value) {
    return Double.isFinite(value) ? String.format(Locale.ROOT, pattern, value) : "-";
  }

  /** Adds a row. Control characters, which a terminal would act on, become spaces. */
  public Table row(Object... cells) {
    if (cells.length != columns) {
      throw new IllegalArgumentException(cells.length + " cells for " + columns + " columns");
    }
    rows.add(Arrays.stream(cells).map(cell -> CONTROL.matcher("" + cell).replaceAll(" ")).toList());
    return this;
  }

  @Override
  public String toString() {
    List<StringBuilder> lines = rows.stream().map(row -> new StringBuilder()).toList();
    StringBuilder rule = new StringBuilder();
    for (int column = 0; column < columns; column++) {
      List<String> cells = column(column);
      int width = cells.stream().mapToInt(String::length).max().orElse(0);
      boolean numbers = cells.stream().skip(1).allMatch(NUMBER.asMatchPredicate());
      for (int row = 0; row < cells.size(); row++) {
        String padding = " ".repeat(width - cells.get(row).length());
        lines.get(row).append(numbers ? padding + cells.get(row) : cells.get(row) + padding);
        lines.get(row).append("  ");
      }
      rule.append("-".repeat(width)).append("  ");
    }
    List<StringBuilder> all = new ArrayList<>(lines);
    all.add(1, rule);
    StringBuilder text = new StringBuilder();
    all.forEach(line -> text.append(line.toString().stripTrailing()).append('\n'));
    return text.toString();
  }

  private List<String> column(int index) {
    return rows.stream().map(row -> row.get(index)).toList();
  }
}
