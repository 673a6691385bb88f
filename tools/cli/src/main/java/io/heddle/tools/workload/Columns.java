package io.heddle.tools.workload;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** What the names in a header mean. */
final class Columns {
  static final String NAME = "name";
  static final String COUNT = "count";
  static final String OPENB_MEMORY = "memory_mib";
  static final String OPENB_CPU = "cpu_milli";
  static final String PRICE = "price";
  static final String SUBMIT = "submit";
  static final String DURATION = "duration_s";
  static final String QUEUE = "queue";
  static final String USER = "user";
  static final String APPLICATION = "application";
  static final String TAGS = "tags";
  static final String MASTER = "app_master";
  static final String AFTER_EARLIER = "after_earlier";

  static final String HISTORY_EXAMPLE = "submit,duration_s,queue,memory_mb,vcores";
  static final String EXAMPLE = "name,memory_mb,vcores";

  /** A history's columns that are no resource, whatever they hold. */
  static final Set<String> OF_HISTORY =
      Set.of(SUBMIT, DURATION, QUEUE, USER, APPLICATION, TAGS, MASTER, AFTER_EARLIER);

  /** Known columns, by their names in lower case and without punctuation. */
  private static final Map<String, String> KNOWN =
      Map.ofEntries(
          Map.entry("name", NAME),
          Map.entry("sn", NAME),
          Map.entry("count", COUNT),
          Map.entry("price", PRICE),
          Map.entry("submit", SUBMIT),
          Map.entry("durations", DURATION),
          Map.entry("appmaster", MASTER),
          Map.entry("afterearlier", AFTER_EARLIER),
          Map.entry("memorymb", Size.MEMORY),
          Map.entry("vcores", Size.VCORES),
          Map.entry("memorymib", OPENB_MEMORY),
          Map.entry("cpumilli", OPENB_CPU),
          Map.entry("gpu", Size.GPU),
          Map.entry("gpus", Size.GPU),
          Map.entry("numgpu", Size.GPU),
          Map.entry("yarniogpu", Size.GPU));

  /** The openb trace's columns that say nothing of a size in whole units. */
  static final Set<String> OPENB_UNUSED =
      Set.of(
          "model",
          "gpu_milli",
          "gpu_spec",
          "qos",
          "pod_phase",
          "creation_time",
          "deletion_time",
          "scheduled_time");

  /** A name that YARN takes for a resource type: an optional domain and a slash, then a word. */
  private static final Pattern TYPE_NAME =
      Pattern.compile("([a-z0-9]++([.-][a-z0-9]++)*+/)?[a-z][\\w.-]*+");

  /** YARN refuses this name, as another spelling of memory-mb. */
  private static final String RESERVED_TYPE_NAME = "memory";

  /** As in "Price ($/h)" or "price_usd_per_hour". The price of any other period is not one. */
  private static final Pattern HOURLY_PRICE =
      Pattern.compile("(hourly)?price(usd|eur|gbp)?((per)?(h|hr|hour))?");

  private Columns() {}

  /** Returns the one spelling of a column's name that the rest of the code knows it by. */
  static String canonical(String heading) {
    String lower = heading.toLowerCase(Locale.ROOT);
    String bare = lower.replaceAll("[^\\p{L}\\p{N}]", "");
    return HOURLY_PRICE.matcher(bare).matches()
        ? PRICE
        : KNOWN.getOrDefault(bare, lower.replace(' ', '_'));
  }

  static int countKnown(List<String> headings) {
    return (int)
        headings.stream().map(Columns::canonical).distinct().filter(KNOWN::containsValue).count();
  }

  static boolean isTypeName(String name) {
    return name.length() <= Limits.NAME_LENGTH
        && TYPE_NAME.matcher(name).matches()
        && !name.equals(RESERVED_TYPE_NAME);
  }
}
