package io.heddle.common.log;

import org.apache.hadoop.classification.InterfaceAudience;

/** Makes a user's text unable to forge or flood a log line. */
@InterfaceAudience.Private
public final class LogText {
  private static final int LONGEST_NAME = 200;

  private LogText() {}

  /** A name or a value, on one line and cut short. */
  public static String printable(String text) {
    return printable(text, LONGEST_NAME);
  }

  /** The text on one line, cut after {@code longest} characters. */
  public static String printable(String text, int longest) {
    String shown = text.length() > longest ? text.substring(0, longest) + "..." : text;
    return shown.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
  }
}
