package io.heddle.tools.report;

import io.heddle.tools.replay.HostType;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.commons.text.StringEscapeUtils;

/** How numbers, resource types and sizes are written. */
public final class Words {
  private static final double UNIT_STEP = 1024;

  private Words() {}

  static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  public static String count(long number, String noun) {
    return count(number) + " " + noun + (number == 1 ? "" : "s");
  }

  public static String percent(double percent) {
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

  public static String amount(String type, long amount) {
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

  /** Returns how many nodes there are, and what they have together. */
  static String cluster(List<Node> nodes) {
    int hosts = Node.hostsOf(nodes);
    Size capacity = Node.capacityOf(nodes);
    return count(nodes.size(), "node")
        + (hosts == nodes.size() ? "" : " on " + count(hosts, "host"))
        + " with "
        + size(capacity, capacity.types());
  }

  static String history(History history) {
    return "%s with %s in %s, submitted %s"
        .formatted(
            count(history.applications().size(), "job"),
            count(history.containers(), "container"),
            count(history.queues().size(), "queue"),
            history.span() == 0 ? "at once" : "over " + duration((double) history.span()));
  }

  /** Returns what one of a type is called, where memory counts in GB. */
  static String unit(String type) {
    return switch (type) {
      case Size.MEMORY -> "GB";
      case Size.VCORES -> "Vcore";
      case Size.GPU -> "GPU";
      default -> type;
    };
  }

  /** Whole from 100 up, else to three digits. */
  public static String hours(double hours) {
    return hours >= 100
        ? count(Math.round(hours))
        : BigDecimal.valueOf(hours).round(new MathContext(3)).stripTrailingZeros().toPlainString();
  }

  /** An amount in the currency of the hosts' prices. */
  static String money(double amount) {
    return String.format(Locale.ROOT, "%,.2f", amount);
  }

  static String kind(HostType kind) {
    String size = size(kind.size(), kind.size().types());
    return kind.price().isEmpty()
        ? size
        : "%s, at %s an hour"
            .formatted(
                size,
                BigDecimal.valueOf(kind.price().getAsDouble())
                    .stripTrailingZeros()
                    .toPlainString());
  }

  public static String duration(double millis) {
    double seconds = millis / 1000;
    if (seconds < 1) {
      return millis == 0 ? "0" : Math.max(1, Math.round(millis)) + " ms";
    }
    if (seconds < 120) {
      return oneDecimal(seconds) + " s";
    }
    double minutes = seconds / 60;
    if (minutes < 120) {
      return oneDecimal(minutes) + " min";
    }
    return minutes < 48 * 60
        ? oneDecimal(minutes / 60) + " h"
        : oneDecimal(minutes / 60 / 24) + " days";
  }

  /** Makes any text safe between tags and inside a quoted attribute. */
  public static String html(String text) {
    return StringEscapeUtils.escapeXml10(text.replaceAll("\\p{Cf}", " "));
  }

  private static String memory(long megabytes) {
    List<String> units = List.of("MB", "GB", "TB", "PB");
    double amount = (double) megabytes;
    int unit = 0;
    for (; amount >= UNIT_STEP && unit < units.size() - 1; unit++) {
      amount /= UNIT_STEP;
    }
    return oneDecimal(amount) + " " + units.get(unit);
  }

  private static String oneDecimal(double value) {
    return new DecimalFormat("#,##0.#", DecimalFormatSymbols.getInstance(Locale.ROOT))
        .format(value);
  }
}
