package io.heddle.opportunistic;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;

/** The {@code heddle.opportunistic.*} settings of the interceptor and the processor. */
@InterfaceAudience.Private
public final class OpportunisticSettings {
  /** What every key starts with. */
  public static final String PREFIX = "heddle.opportunistic.";

  /** The value that turns a limit off. */
  public static final int UNLIMITED = -1;

  /** One setting. All are whole numbers. */
  public enum Setting {
    MAX_CONTAINERS_PER_APPLICATION(
        UNLIMITED,
        UNLIMITED,
        Integer.MAX_VALUE,
        "ResourceManager",
        "Most opportunistic containers that one application holds at a time."),
    MAX_CONTAINERS_PER_USER(
        UNLIMITED,
        UNLIMITED,
        Integer.MAX_VALUE,
        "ResourceManager",
        "Most opportunistic containers that all of one user's applications hold at a time."),
    MAX_QUEUED_PER_NODE(
        UNLIMITED,
        UNLIMITED,
        Integer.MAX_VALUE,
        "ResourceManager",
        "Most containers left to queue on a node; 0 grants only what can run at once."
            + " Hadoop's own queue limits always apply."),
    SAMPLE_SIZE(
        128,
        1,
        1024,
        "ResourceManager",
        "Nodes whose load one reply describes, besides those that asks name."),
    MAX_CONTAINERS_PER_CALL(
        1000, 1, 2000, "NodeManager", "Most opportunistic containers placed in one allocate call.");

    private final int defaultValue;
    private final int min;
    private final int max;
    private final String daemon;
    private final String description;

    Setting(int defaultValue, int min, int max, String daemon, String description) {
      this.defaultValue = defaultValue;
      this.min = min;
      this.max = max;
      this.daemon = daemon;
      this.description = description;
    }

    /** The key in yarn-site.xml. */
    public String key() {
      return PREFIX + name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The default, as it would be written in yarn-site.xml. */
    public String defaultValue() {
      return Integer.toString(defaultValue);
    }

    /** The allowed values, in words. */
    public String allowed() {
      return min == UNLIMITED
          ? "a whole number from 0, or -1 for no limit"
          : "a whole number from " + min + " to " + max;
    }

    /** The daemon that acts on the setting. */
    public String daemon() {
      return daemon;
    }

    /** One line on what the setting does. */
    public String description() {
      return description;
    }
  }

  /** A key that is unknown or has a value that is not allowed. */
  public static final class Problem {
    private final String key;
    private final String value;
    private final String message;

    private Problem(String key, String value, String message) {
      this.key = key;
      this.value = value;
      this.message = message;
    }

    /** The key as written. */
    public String key() {
      return key;
    }

    /** The value as written. */
    public String value() {
      return value;
    }

    /** What is wrong and what would be right. */
    public String message() {
      return message;
    }

    @Override
    public String toString() {
      return key + "=" + value + ": " + message;
    }
  }

  private final Map<Setting, Integer> values = new EnumMap<>(Setting.class);
  private final List<Problem> problems = new ArrayList<>();

  private OpportunisticSettings(Configuration conf) {
    Set<String> known = new HashSet<>();
    for (Setting setting : Setting.values()) {
      known.add(setting.key());
      values.put(setting, parse(setting, conf.getTrimmed(setting.key(), setting.defaultValue())));
    }
    for (Map.Entry<String, String> entry : conf) {
      if (!known.contains(entry.getKey()) && isMeantForUs(entry.getKey())) {
        String message = "unknown setting; did you mean " + nearestKey(entry.getKey()) + "?";
        problems.add(new Problem(entry.getKey(), entry.getValue(), message));
      }
    }
    problems.sort(Comparator.comparing(Problem::key));
  }

  /**
   * Reads the settings.
   *
   * @throws IllegalArgumentException naming every problem, if there is one
   */
  public static OpportunisticSettings from(Configuration conf) {
    OpportunisticSettings settings = new OpportunisticSettings(conf);
    if (!settings.problems.isEmpty()) {
      throw new IllegalArgumentException(
          settings.problems.stream().map(Problem::toString).collect(Collectors.joining("; ")));
    }
    return settings;
  }

  /** Every problem with the settings, by key. */
  public static List<Problem> problems(Configuration conf) {
    return new OpportunisticSettings(conf).problems;
  }

  /** A setting's value; {@code Integer.MAX_VALUE} for a limit that is off. */
  public int get(Setting setting) {
    int value = values.getOrDefault(setting, setting.defaultValue);
    return value == UNLIMITED ? Integer.MAX_VALUE : value;
  }

  /** The values that one daemon acts on, for its start-up line. */
  public String describe(String daemon) {
    return values.entrySet().stream()
        .filter(entry -> entry.getKey().daemon.equals(daemon))
        .map(entry -> entry.getKey().key() + "=" + entry.getValue())
        .collect(Collectors.joining(", "));
  }

  private int parse(Setting setting, String text) {
    if (text.matches("[-+]?[0-9]{1,18}")) {
      long value = Long.parseLong(text);
      if (value >= setting.min && value <= setting.max) {
        return (int) value;
      }
    }
    problems.add(new Problem(setting.key(), text, "must be " + setting.allowed()));
    return setting.defaultValue;
  }

  /** Also catches a slip in the prefix itself, such as {@code heddle.oportunistic.}. */
  private static boolean isMeantForUs(String key) {
    String lower = key.toLowerCase(Locale.ROOT);
    int end = lower.indexOf('.', "heddle.".length());
    return lower.startsWith(PREFIX)
        || (end > 0 && distance(lower.substring(0, end + 1), PREFIX) <= 2);
  }

  private static String nearestKey(String key) {
    String lower = key.toLowerCase(Locale.ROOT);
    return Collections.min(
            Arrays.asList(Setting.values()),
            Comparator.comparingInt(setting -> distance(lower, setting.key())))
        .key();
  }

  /** The number of single-letter edits between two strings. */
  private static int distance(String from, String to) {
    int[] row = new int[to.length() + 1];
    Arrays.setAll(row, column -> column);
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j < row.length; j++) {
        int replaced = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
