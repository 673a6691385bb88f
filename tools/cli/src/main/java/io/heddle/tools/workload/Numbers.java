package io.heddle.tools.workload;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Whole numbers as spreadsheets write them. */
final class Numbers {
  private static final Pattern NUMERIC =
      Pattern.compile("[-+]?[.,]?\\d[\\d.,' ]*+([eE][-+]?\\d+)?");
  private static final Pattern WHOLE =
      Pattern.compile("\\+?(\\d+|[1-9]\\d{0,2}(?:[ ']\\d{3})+)(?:[.,]00?)?");
  private static final Pattern GROUPED_BY_COMMAS =
      Pattern.compile("\\+?([1-9]\\d{0,2}(?:,\\d{3})+)(?:\\.00?)?");
  private static final Pattern AMBIGUOUS = Pattern.compile("\\+?\\d{1,3}([.,]\\d{3})+([.,]00?)?");
  private static final Pattern EXPONENT = Pattern.compile("\\d([.,]\\d+)?[eE][-+]?\\d{1,2}");
  private static final Pattern DECIMAL = Pattern.compile("(.*\\d)([.,])(\\d{1,17})");
  private static final int LONGEST = 40;

  private Numbers() {}

  /** Tells a cell that was meant as a number, even an unusable one, from text. */
  static boolean isNumeric(String cell) {
    return NUMERIC.matcher(cell).matches();
  }

  /**
   * Parses a whole number from 0 to {@code max}.
   *
   * @param delimiter the file's: where it is a comma, a comma in a number is no decimal mark
   * @throws NumberFormatException with the reason, worded to follow the value
   */
  static long parse(String cell, char delimiter, long max) {
    if (cell.length() <= LONGEST) {
      Matcher number = WHOLE.matcher(cell);
      if (number.matches()
          || (delimiter == ',' && number.usePattern(GROUPED_BY_COMMAS).matches())) {
        return atMost(new BigInteger(number.group(1).replaceAll("\\D", "")), max);
      }
      if (EXPONENT.matcher(cell).matches()) {
        BigDecimal value = new BigDecimal(cell.replace(',', '.'));
        if (value.scale() < 0) {
          throw new NumberFormatException("which a spreadsheet may have rounded; write all digits");
        }
        if (value.stripTrailingZeros().scale() <= 0) {
          return atMost(value.toBigInteger(), max);
        }
      }
      if (AMBIGUOUS.matcher(cell).matches()) {
        throw new NumberFormatException(
            "where the mark may be for decimals or for thousands; write digits only");
      }
    }
    throw new NumberFormatException("but must be a whole number from 0 up, without a unit");
  }

  /** Like {@link #parse}, for a number that may have decimals. */
  static BigDecimal parseDecimal(String cell, char delimiter, long max) {
    if (cell.startsWith("-") || !isNumeric(cell)) {
      throw new NumberFormatException("but must be a number from 0 up, without a unit");
    }
    Matcher number = DECIMAL.matcher(cell);
    if (cell.length() <= LONGEST && number.matches()) {
      String whole = number.group(1);
      boolean isPoint = number.group(2).equals(".");
      if (number.group(3).length() != 3
          || (isPoint && delimiter == ',')
          || whole.matches("0|\\d{4,}")) {
        // The other mark can then only be for thousands.
        String digits = whole.replaceAll(isPoint ? ",(?=\\d{3})" : "\\.(?=\\d{3})", "");
        return new BigDecimal(parse(digits, delimiter, max) + "." + number.group(3));
      }
    }
    if (cell.length() <= LONGEST && EXPONENT.matcher(cell).matches()) {
      BigDecimal value = new BigDecimal(cell.replace(',', '.'));
      if (value.scale() > 0) {
        atMost(value.toBigInteger(), max);
        return value;
      }
    }
    return BigDecimal.valueOf(parse(cell, delimiter, max));
  }

  static long atMost(BigInteger value, long max) {
    if (value.compareTo(BigInteger.valueOf(max)) > 0) {
      throw new NumberFormatException("which is above the limit of " + format(max));
    }
    return value.longValue();
  }

  static String format(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }
}
