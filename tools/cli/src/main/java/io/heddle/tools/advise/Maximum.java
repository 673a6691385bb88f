package io.heddle.tools.advise;

import io.heddle.tools.workload.Size;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A queue's maximum-capacity, which keeps its form when it is raised.
 *
 * @param text as it is written: a percentage, or a percentage or amount for each type
 * @param own what that comes to
 * @param parent the parent's maximum
 */
record Maximum(String text, Size own, Size parent, Size cluster) {
  private static final String MEMORY = "memory";

  /** Says whether a type can be raised. An amount does not rise with the parent's, so it must. */
  boolean limits(String type) {
    Size ceiling = isAmount(type) ? cluster : parent;
    return own.get(type) == 0 || ceiling.get(type) >= own.get(type) * (1 + Candidates.ROUNDING);
  }

  /** Returns the text with some types raised by a part of the way to a ceiling, or to 100%. */
  String raised(List<String> types, Size ceiling, double part) {
    if (!text.startsWith("[")) {
      return "" + percent(types.get(0), part);
    }
    Map<String, String> entries = entries();
    for (String type : types) {
      entries.put(
          type,
          isAmount(type)
              ? "" + between((double) own.get(type), (double) ceiling.get(type), part)
              : percent(type, part) + "%");
    }
    return entries.entrySet().stream()
        .map(entry -> entry.getKey().replace(Size.MEMORY, MEMORY) + "=" + entry.getValue())
        .collect(Collectors.joining(",", "[", "]"));
  }

  private boolean isAmount(String type) {
    return text.startsWith("[") && !entries().getOrDefault(type, "").matches(".*[%w]");
  }

  private long percent(String type, double part) {
    return between(100.0 * own.get(type) / Math.max(1, parent.get(type)), 100, part);
  }

  private static long between(double from, double to, double part) {
    return Math.round(from + (to - from) * part);
  }

  private Map<String, String> entries() {
    Map<String, String> entries = new LinkedHashMap<>();
    for (String entry : text.replaceAll("[\\[\\]\\s]", "").split(",", -1)) {
      String[] pair = entry.split("=", 2);
      if (pair.length == 2) {
        entries.put(pair[0].equals(MEMORY) ? Size.MEMORY : pair[0], pair[1]);
      }
    }
    return entries;
  }
}
