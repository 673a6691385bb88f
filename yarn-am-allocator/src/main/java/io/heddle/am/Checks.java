package io.heddle.am;

import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.model.Places;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** Checks of a caller's arguments. Each error names the argument, its value and what is allowed. */
final class Checks {

  private static final int MAX_NAME_LENGTH = 255;

  /** Stands for any longer duration, so that sums of times cannot overflow. */
  private static final Duration CENTURY = Duration.ofDays(36_500);

  private Checks() {}

  static int atLeast(int least, int value, String what) {
    if (value < least) {
      throw new IllegalArgumentException(what + " must be at least " + least + ", not " + value);
    }
    return value;
  }

  static int count(int count) {
    if (count < 0 || count > GroupRules.MAX_COUNT) {
      throw new IllegalArgumentException(
          "a group's count must be from 0 to " + GroupRules.MAX_COUNT + ", not " + count);
    }
    return count;
  }

  static long millis(long least, Duration value, String what) {
    Objects.requireNonNull(value, what);
    if (value.compareTo(Duration.ofMillis(least)) < 0) {
      throw new IllegalArgumentException(what + " must be at least " + least + " ms, not " + value);
    }
    return (value.compareTo(CENTURY) > 0 ? CENTURY : value).toMillis();
  }

  /** Returns a name without its padding. Names appear in logs, so each must be one short line. */
  static String name(String value, String what) {
    String name = Objects.requireNonNull(value, what).trim();
    if (name.isEmpty() || name.length() > MAX_NAME_LENGTH) {
      throw new IllegalArgumentException(
          what + " must have 1 to " + MAX_NAME_LENGTH + " characters, not " + name.length());
    }
    if (!name.equals(oneLine(name))) {
      throw new IllegalArgumentException(
          what + " must have no control characters: \"" + oneLine(name) + "\"");
    }
    return name;
  }

  static Places places(Collection<String> given, String what) {
    List<String> names = new ArrayList<>();
    given.forEach(each -> names.add(name(each, what)));
    return new Places(names);
  }

  static String oneLine(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " ");
  }
}
