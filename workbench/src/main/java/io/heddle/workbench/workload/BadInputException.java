package io.heddle.workbench.workload;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.lang3.StringUtils;

/** A file that cannot be used. The message is one line, with the file, the place and the cause. */
public final class BadInputException extends IOException {
  private static final long serialVersionUID = 1;
  private static final int LONGEST_QUOTE = 60;

  public BadInputException(Path file, String cause) {
    super(oneLine(file + ": " + cause));
  }

  BadInputException(Path file, long line, String cause) {
    super(oneLine(file + ", line " + line + ": " + cause));
  }

  /** Returns text from a file in a form that is safe inside a message. */
  static String quote(String text) {
    return '"' + oneLine(StringUtils.abbreviate(text, LONGEST_QUOTE)) + '"';
  }

  private static String oneLine(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " ");
  }
}
