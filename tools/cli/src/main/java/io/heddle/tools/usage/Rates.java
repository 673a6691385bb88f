package io.heddle.tools.usage;

import io.heddle.rm.history.Totals;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** What it costs to hold a unit of each resource type for an hour, in any one currency. */
final class Rates {
  private static final double HOUR_SECONDS = 3600;
  private static final double GB_MB = 1024;

  /** A type that history lines count. */
  enum Type {
    MEMORY("GB", "memory|mem|gb|gib|ram", held -> held.allocatedMbSeconds / GB_MB),
    VCORES("vcore", "v?cores?|v?cpus?", held -> held.allocatedVcoreSeconds),
    GPUS("GPU", "gpus?|yarn\\.io/gpu", held -> held.allocatedGpuSeconds);

    final String unit;
    private final String spellings;

    @SuppressWarnings("ImmutableEnumChecker") // The lambdas have no state.
    private final ToDoubleFunction<Totals> seconds;

    Type(String unit, String spellings, ToDoubleFunction<Totals> seconds) {
      this.unit = unit;
      this.spellings = spellings;
      this.seconds = seconds;
    }

    double hours(Totals held) {
      return seconds.applyAsDouble(held) / HOUR_SECONDS;
    }
  }

  private final Map<Type, String> given = new EnumMap<>(Type.class);

  /**
   * Takes texts such as {@code memory=0.005}.
   *
   * @throws IllegalArgumentException with the reason, worded to follow the option's name
   */
  Rates(List<String> prices) {
    for (String price : prices) {
      String[] parts = price.toLowerCase(Locale.ROOT).strip().split("\\s*=\\s*", 2);
      Type type =
          List.of(Type.values()).stream()
              .filter(one -> parts.length == 2 && parts[0].matches(one.spellings))
              .findAny()
              .orElseThrow(
                  () ->
                      bad(
                          price,
                          "give memory=, vcore= or gpu=, and the price of a GB, a vcore or a GPU for an hour"));
      if (!parts[1].matches("\\d{1,9}(\\.\\d{1,12})?|\\.\\d{1,12}")) {
        throw bad(price, "write a number such as 0.005, with a point and no currency");
      }
      if (given.put(type, parts[1]) != null) {
        throw bad(price, "that type has a price already");
      }
    }
  }

  private static IllegalArgumentException bad(String price, String cure) {
    return new IllegalArgumentException("is '" + price + "'; " + cure);
  }

  static double gbHours(double mbSeconds) {
    return mbSeconds / GB_MB / HOUR_SECONDS;
  }

  boolean any() {
    return !given.isEmpty();
  }

  boolean has(Type type) {
    return given.containsKey(type);
  }

  private double of(Type type) {
    return Double.parseDouble(given.getOrDefault(type, "0"));
  }

  double cost(Totals held) {
    return given.keySet().stream().mapToDouble(type -> of(type) * type.hours(held)).sum();
  }

  double costOfMemory(double mbSeconds) {
    return of(Type.MEMORY) * gbHours(mbSeconds);
  }

  /** Names the prices, and the types that were held and have none. */
  String describe(Totals held) {
    List<String> parts = new ArrayList<>();
    for (Type type : Type.values()) {
      if (has(type) || type.hours(held) > 0) {
        parts.add(given.getOrDefault(type, "nothing") + " a " + type.unit + "-hour");
      }
    }
    return "Cost is for what was held, used or not: " + String.join(", ", parts);
  }
}
