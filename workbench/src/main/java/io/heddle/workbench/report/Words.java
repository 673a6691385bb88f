package io.heddle.workbench.report;

import io.heddle.workbench.workload.Size;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.commons.text.StringEscapeUtils;

/** How numbers, resource types and sizes are written. */
final class Words {
  private static final double UNIT_STEP = 1024;

  private Words() {}

  static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  static String count(long number, String noun) {
    return count(number) + " " + noun + (number == 1 ? "" : "s");
  }

  static String percent(double percent) {
    return String.format(Locale.ROOT, "%,.1f%%", percent);
  }

  static String type(String type) {
    return switch (type) {
      case Size.MEMORY -> "Memory";
      case Size.VCORES -> "Vcores";
      case Size.GPU -> "GPUs";
      default -> type;
    };
  }

  static String amount(String type, long amount) {
    return switch (type) {
      case Size.MEMORY -> memory(amount);
      case Size.VCORES -> count(amount, "vcore");
      case Size.GPU -> count(amount, "GPU");
      default -> count(amount) + " " + type;
    };
  }

  static String size(Size size, List<String> types) {
    return types.stream()
        .filter(type -> size.get(type) > 0)
        .map(type -> amount(type, size.get(type)))
        .collect(Collectors.joining(", "));
  }

  /** Makes any text safe between tags and inside a quoted attribute. */
  static String html(String text) {
    return StringEscapeUtils.escapeXml10(text);
  }

  private static String memory(long megabytes) {
    List<String> units = List.of("MB", "GB", "TB", "PB");
    double amount = (double) megabytes;
    int unit = 0;
    for (; amount >= UNIT_STEP && unit < units.size() - 1; unit++) {
      amount /= UNIT_STEP;
    }
    DecimalFormat format =
        new DecimalFormat("#,##0.#", DecimalFormatSymbols.getInstance(Locale.ROOT));
    return format.format(amount) + " " + units.get(unit);
  }
}
