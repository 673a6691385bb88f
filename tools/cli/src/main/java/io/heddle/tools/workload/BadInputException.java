package io.heddle.tools.workload;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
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

  /** Returns the error for a file that could not be opened or read to its end. */
  static BadInputException unreadable(Path file, IOException failure) {
    if (failure instanceof BadInputException known) {
      return known;
    }
    if (failure instanceof NoSuchFileException) {
      return new BadInputException(file, "no such file");
    }
    return new BadInputException(
        file,
        failure instanceof AccessDeniedException
            ? "no permission to read it"
            : "cannot be read: "
                + Objects.requireNonNullElse(failure.getMessage(), "it ends early"));
  }

  /** Returns text from a file in a form that is safe inside a message. */
  public static String quote(String text) {
    return '"' + oneLine(StringUtils.abbreviate(text, LONGEST_QUOTE)) + '"';
  }

  private static String oneLine(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " ");
  }
}
