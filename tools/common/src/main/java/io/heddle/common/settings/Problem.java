package io.heddle.common.settings;

import io.heddle.common.log.LogText;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;

/** One thing wrong with a configuration: the key, its value, and what is allowed instead. */
@InterfaceAudience.Private
public final class Problem {
  private static final int LONGEST_SHOWN = 300;

  private final String key;
  private final String value;
  private final String message;

  public Problem(String key, String value, String message) {
    this.key = key;
    this.value = value;
    this.message = message;
  }

  /** Throws an {@link IllegalArgumentException} that lists every problem, if there is one. */
  public static void throwIfAny(List<Problem> problems) {
    if (!problems.isEmpty()) {
      throw new IllegalArgumentException(describe(problems));
    }
  }

  /** All the problems on one line. */
  public static String describe(List<Problem> problems) {
    return problems.stream()
        .map(Problem::toString)
        .collect(Collectors.joining("; ", "Invalid Heddle settings: ", ""));
  }

  public String key() {
    return key;
  }

  public String value() {
    return value;
  }

  public String message() {
    return message;
  }

  /** One line that is safe to log, whatever the key and the value contain. */
  @Override
  public String toString() {
    return printable(key) + " = '" + printable(value) + "': " + printable(message);
  }

  private static String printable(String text) {
    return LogText.printable(text, LONGEST_SHOWN);
  }
}
