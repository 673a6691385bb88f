package io.heddle.tools.report;

import org.apache.commons.lang3.StringUtils;

/** Makes other people's text safe to print. */
public final class Terminal {
  public static final int LONGEST_LINE = 600;

  private Terminal() {}

  /** Keeps text from starting a line of its own, flooding the terminal, or steering it. */
  public static String line(String text) {
    return line(text, LONGEST_LINE);
  }

  public static String line(String text, int longest) {
    return StringUtils.abbreviate(text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]+", " "), longest);
  }
}
