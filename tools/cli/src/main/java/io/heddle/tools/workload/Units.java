package io.heddle.tools.workload;

import java.math.BigDecimal;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The units that people type beside a number. */
final class Units {
  static final Pattern CURRENCY = Pattern.compile("\\p{Sc}|(?<![A-Z])[A-Z]{3}(?![A-Z])");

  /** What may stand in a cell because it only repeats what the column says. */
  private static final Map<String, Pattern> OF_COLUMN =
      Map.of(
          Size.MEMORY, Pattern.compile("(?i)mi?b$"),
          Columns.OPENB_MEMORY, Pattern.compile("(?i)mi?b$"),
          Size.VCORES, Pattern.compile("(?i)vcores?$"),
          Size.GPU, Pattern.compile("(?i)gpus?$"),
          Columns.PRICE, Pattern.compile(CURRENCY + "|(?i:/ ?h(ou)?r?$)"));

  private static final Pattern TIME =
      Pattern.compile(
          "(?i)(.{0,40}\\d) ?(?:(?<ms>ms)|s|secs?|seconds?|(?<min>m|mins?|minutes?)|(?<h>h|hrs?|hours?))\\.?");
  private static final Pattern CLOCK = Pattern.compile("(\\d{1,6}):([0-5]\\d):([0-5]\\d)");
  private static final int SIXTY = 60;

  private Units() {}

  /** Returns a cell without its column's own unit. Any other unit stays, and is then refused. */
  static String without(String column, String cell) {
    Pattern unit = OF_COLUMN.get(column);
    return unit == null ? cell : unit.matcher(cell).replaceAll("").strip();
  }

  /**
   * Parses a length of time: seconds, a number with a unit, or hours:minutes:seconds.
   *
   * @throws NumberFormatException as {@link Numbers#parse} does
   */
  static BigDecimal seconds(String cell, char delimiter, long max) {
    Matcher time = TIME.matcher(cell);
    BigDecimal seconds;
    if (time.matches()) {
      seconds =
          Numbers.parseDecimal(time.group(1), delimiter, Long.MAX_VALUE).multiply(secondsIn(time));
    } else if (time.usePattern(CLOCK).matches()) {
      long minutes = Long.parseLong(time.group(1)) * SIXTY + Long.parseLong(time.group(2));
      seconds = BigDecimal.valueOf(minutes * SIXTY + Long.parseLong(time.group(3)));
    } else {
      return Numbers.parseDecimal(cell, delimiter, max);
    }
    Numbers.atMost(seconds.toBigInteger(), max);
    return seconds;
  }

  private static BigDecimal secondsIn(Matcher unit) {
    if (unit.group("ms") != null) {
      return new BigDecimal("0.001");
    }
    return BigDecimal.valueOf(
        unit.group("h") != null ? SIXTY * SIXTY : unit.group("min") != null ? SIXTY : 1);
  }
}
