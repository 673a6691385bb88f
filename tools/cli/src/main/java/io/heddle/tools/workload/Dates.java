package io.heddle.tools.workload;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Dates as people and programs write them, read with either the day or the month first where the
 * spelling leaves that open. A time without a zone is UTC.
 */
public final class Dates {
  private static final Pattern TIME =
      Pattern.compile(
          "(?i)(?:(?<=\\d)T|[\\s,_]+)(?<hour>\\d\\d?):(?<minute>\\d\\d)"
              + "(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
              + "\\s*(?:(?<half>[ap])\\.?m\\.?)?\\s*(?:z|utc|gmt)?(?<offset>[+-]\\d\\d(?::?\\d\\d)?)?");
  private static final Pattern WEEKDAY =
      Pattern.compile("(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*");
  private static final List<String> UNAMBIGUOUS =
      List.of(
          "uuuu M d",
          "uuuu MMM d",
          "d MMM uuuu",
          "d MMMM uuuu",
          "MMM d uuuu",
          "MMMM d uuuu",
          "d MMM uu");
  private static final int LONGEST = 60;
  private static final int NANO_DIGITS = 9;
  private static final int HALF_DAY = 12;

  private final boolean dayFirst;
  private final Map<String, Optional<LocalDate>> days = new HashMap<>();

  Dates(boolean dayFirst) {
    this.dayFirst = dayFirst;
  }

  /** Like {@link #parse}, but returns nothing if the order of day and month would matter. */
  public static OptionalLong unambiguous(String text) {
    OptionalLong one = new Dates(true).parse(text);
    OptionalLong other = new Dates(false).parse(text);
    return one.isEmpty()
        ? other
        : other.isEmpty() || other.equals(one) ? one : OptionalLong.empty();
  }

  /** Returns milliseconds since 1970, or nothing if this is no date. */
  OptionalLong parse(String cell) {
    if (cell.length() > LONGEST) {
      return OptionalLong.empty();
    }
    Matcher time = TIME.matcher(cell);
    boolean timed = time.find();
    String rest = timed ? cell.substring(0, time.start()) + " " + cell.substring(time.end()) : cell;
    Optional<LocalDate> day = days.computeIfAbsent(rest.strip(), this::day);
    if (day.isEmpty()) {
      return OptionalLong.empty();
    }
    try {
      String offset = timed ? time.group("offset") : null;
      return OptionalLong.of(
          day.get()
              .atTime(timed ? timeOfDay(time) : LocalTime.MIDNIGHT)
              .toInstant(offset == null ? ZoneOffset.UTC : ZoneOffset.of(offset))
              .toEpochMilli());
    } catch (DateTimeException e) {
      return OptionalLong.empty();
    }
  }

  private static LocalTime timeOfDay(Matcher time) {
    int hour = Integer.parseInt(time.group("hour"));
    String half = time.group("half");
    if (half != null && hour <= HALF_DAY) {
      hour = hour % HALF_DAY + (half.equalsIgnoreCase("p") ? HALF_DAY : 0);
    }
    String second = time.group("second");
    String fraction = time.group("fraction");
    return LocalTime.of(
        hour,
        Integer.parseInt(time.group("minute")),
        second == null ? 0 : Integer.parseInt(second),
        fraction == null
            ? 0
            : new BigDecimal("0." + fraction).movePointRight(NANO_DIGITS).intValue());
  }

  private Optional<LocalDate> day(String text) {
    String words = WEEKDAY.matcher(text).replaceFirst("").replaceAll("[\\s,./-]+", " ").strip();
    // No country writes the month first with dots. With dashes, a short year may come first.
    String order = dayFirst || text.contains(".") ? "d M " : "M d ";
    return Stream.concat(
            UNAMBIGUOUS.stream(),
            text.contains("-")
                ? Stream.of(order + "uuuu")
                : Stream.of(order + "uuuu", order + "uu"))
        .flatMap(pattern -> day(words, pattern).stream())
        .findFirst();
  }

  private static Optional<LocalDate> day(String words, String pattern) {
    try {
      return Optional.of(
          LocalDate.parse(
              words,
              new DateTimeFormatterBuilder()
                  .parseCaseInsensitive()
                  .appendPattern(pattern)
                  .toFormatter(Locale.US)
                  .withResolverStyle(ResolverStyle.STRICT)));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }
}
