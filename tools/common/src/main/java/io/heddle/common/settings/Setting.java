package io.heddle.common.settings;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * The declaration of one setting. The same object parses the value, words the error and supplies
 * the row of the settings page, so the three cannot disagree.
 *
 * @param <T> the type of the parsed value
 */
@InterfaceAudience.Private
public final class Setting<T> {
  private static final Pattern DURATION = Pattern.compile("(\\d{1,12}) *(ms|s|m|h)");

  private final String key;
  private final String defaultText;
  private final String allowed;
  private final String description;
  private final Function<String, T> parser;
  private final T defaultValue;

  private Setting(
      String key,
      String defaultText,
      String allowed,
      String description,
      Function<String, T> parser) {
    this.key = key;
    this.defaultText = defaultText;
    this.allowed = allowed;
    this.description = description;
    this.parser = parser;
    this.defaultValue = parser.apply(defaultText);
  }

  /** A setting whose parser throws {@link IllegalArgumentException} for a value it refuses. */
  public static <T> Setting<T> of(
      String key,
      String defaultText,
      String allowed,
      String description,
      Function<String, T> parser) {
    return new Setting<>(key, defaultText, allowed, description, parser);
  }

  /** {@code true} or {@code false}. */
  public static Setting<Boolean> flag(String key, boolean defaultValue, String description) {
    return of(
        key,
        String.valueOf(defaultValue),
        "true or false",
        description,
        text -> {
          require(text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"));
          return Boolean.valueOf(text);
        });
  }

  /** A whole number from {@code min} to {@code max}. */
  public static Setting<Integer> integer(
      String key, int defaultValue, int min, int max, String description) {
    return of(
        key,
        String.valueOf(defaultValue),
        "a whole number from " + min + " to " + max,
        description,
        text -> {
          int value = Integer.parseInt(text);
          require(value >= min && value <= max);
          return value;
        });
  }

  /** A share above 0 and up to 1. */
  public static Setting<Double> share(String key, double defaultValue, String description) {
    return of(
        key,
        String.valueOf(defaultValue),
        "a number above 0 and up to 1",
        description,
        Setting::parseShare);
  }

  /** A time with its unit, from {@code min} to {@code max}. Only zero may go without a unit. */
  public static Setting<Duration> duration(
      String key, String defaultText, Duration min, Duration max, String description) {
    return of(
        key,
        defaultText,
        "a time from " + format(min) + " to " + format(max) + ", with its unit (ms, s, m or h)",
        description,
        text -> {
          Duration value = parseDuration(text);
          require(value.compareTo(min) >= 0 && value.compareTo(max) <= 0);
          return value;
        });
  }

  /** The same setting with a word as its default, whose value is empty. */
  public Setting<Optional<T>> orByDefault(String word) {
    return of(
        key,
        word,
        word + ", or " + allowed,
        description,
        text -> text.equalsIgnoreCase(word) ? Optional.empty() : Optional.of(parse(text)));
  }

  /** The same setting with a prefix before its key. */
  public Setting<T> under(String prefix) {
    return of(prefix + key, defaultText, allowed, description, parser);
  }

  /** Parses a number above 0 and up to 1, for parsers that allow other values too. */
  public static double parseShare(String text) {
    double value = new BigDecimal(text).doubleValue();
    require(value > 0 && value <= 1);
    return value;
  }

  /** For parsers: refuses the value unless the condition holds. */
  public static void require(boolean condition) {
    if (!condition) {
      throw new IllegalArgumentException("value not allowed");
    }
  }

  /** The key, without the prefix that its reader adds. */
  public String key() {
    return key;
  }

  /** The default as an operator would write it. */
  public String defaultText() {
    return defaultText;
  }

  public T defaultValue() {
    return defaultValue;
  }

  /** The allowed values, worded to follow "must be". */
  public String allowed() {
    return allowed;
  }

  public String description() {
    return description;
  }

  T parse(String text) {
    return parser.apply(text);
  }

  private static Duration parseDuration(String text) {
    if (text.equals("0")) {
      return Duration.ZERO;
    }
    Matcher matcher = DURATION.matcher(text.toLowerCase(Locale.ROOT));
    require(matcher.matches());
    long count = Long.parseLong(matcher.group(1));
    switch (matcher.group(2)) {
      case "ms":
        return Duration.ofMillis(count);
      case "s":
        return Duration.ofSeconds(count);
      case "m":
        return Duration.ofMinutes(count);
      default:
        return Duration.ofHours(count);
    }
  }

  private static String format(Duration time) {
    long millis = time.toMillis();
    if (millis == 0 || millis % 1000 != 0) {
      return millis + "ms";
    }
    if (millis % 60_000 != 0) {
      return millis / 1000 + "s";
    }
    return millis % 3_600_000 != 0 ? time.toMinutes() + "m" : time.toHours() + "h";
  }
}
