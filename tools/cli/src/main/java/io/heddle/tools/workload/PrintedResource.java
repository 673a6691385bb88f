package io.heddle.tools.workload;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A size as Hadoop prints it: {@code <memory:2048, vCores:3, yarn.io/gpu: 1>}. */
final class PrintedResource {
  /** Matches one, with what {@link #parse} takes as its only group. */
  static final String PATTERN = "<(memory:[^<>]*+)>";

  /** A type has one unit throughout a cluster, so the unit is not needed. */
  private static final Pattern AMOUNT =
      Pattern.compile("\\s*([^:\\s]+):\\s*(\\d{1,18})[a-zA-Z]?i?");

  private PrintedResource() {}

  static Size parse(String text, Path file, long line) throws BadInputException {
    Map<String, Long> amounts = new HashMap<>();
    for (String part : text.split(",", -1)) {
      Matcher amount = AMOUNT.matcher(part);
      String name = amount.matches() ? Columns.canonical(amount.group(1)) : "";
      String type = name.equals("memory") ? Size.MEMORY : name;
      if (!Columns.isTypeName(type)
          || Long.parseLong(amount.group(2)) > Limits.amountOf(type)
          || amounts.size() == 2 + Limits.FURTHER_TYPES) {
        throw new BadInputException(
            file, line, BadInputException.quote(text) + " is no size within the limits");
      }
      amounts.put(type, Long.parseLong(amount.group(2)));
    }
    return new Size(amounts);
  }
}
