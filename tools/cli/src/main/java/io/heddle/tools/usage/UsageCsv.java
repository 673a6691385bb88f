package io.heddle.tools.usage;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** The sums for a spreadsheet: a header, and one row for each group, with no total among them. */
final class UsageCsv {
  private static final int DECIMALS = 6;
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  /**
   * Where a spreadsheet would begin a formula: at the start of a cell, or after a semicolon, at
   * which those of many countries split a line.
   */
  private static final Pattern FORMULA =
      Pattern.compile("(^|;)(?=[\\s\\p{Z}\"]*[=+\\-@\uFF1D\uFF0B\uFF0D\uFF20])");

  private UsageCsv() {}

  static String of(Sums sums, Rates rates) throws IOException {
    List<Figure> figures = Figure.of(rates, sums.total.totals);
    StringBuilder text = new StringBuilder();
    try (CSVPrinter csv =
        new CSVPrinter(text, CSVFormat.DEFAULT.builder().setRecordSeparator('\n').build())) {
      csv.printRecord(
          Stream.concat(sums.grouping.columns().stream(), figures.stream().map(Figure::field))
              .toList());
      for (Sums.Row row : sums.rows(rates)) {
        csv.printRecord(
            Stream.concat(
                    row.key.stream().map(UsageCsv::asText),
                    figures.stream().map(figure -> number(figure.value().applyAsDouble(row))))
                .toList());
      }
    }
    return text.toString();
  }

  private static String asText(String name) {
    return FORMULA.matcher(CONTROL.matcher(name).replaceAll(" ")).replaceAll("$1'");
  }

  /** Empty if it is unknown. */
  private static String number(double value) {
    return Double.isFinite(value)
        ? BigDecimal.valueOf(value)
            .setScale(DECIMALS, RoundingMode.HALF_EVEN)
            .stripTrailingZeros()
            .toPlainString()
        : "";
  }
}
