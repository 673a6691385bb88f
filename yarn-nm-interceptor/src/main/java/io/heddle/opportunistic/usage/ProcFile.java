package io.heddle.opportunistic.usage;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Reads the small files of {@code /proc}, through one buffer. For one thread at a time. */
final class ProcFile {
  private byte[] buffer = new byte[16 * 1024];

  /** The kernel fills the buffer if it can. The status of a user in many groups is longer. */
  String read(File file) throws IOException {
    try (InputStream in = new FileInputStream(file)) {
      int length = Math.max(0, in.read(buffer));
      while (length == buffer.length) {
        buffer = Arrays.copyOf(buffer, 2 * length);
        length += Math.max(0, in.read(buffer, length, length));
      }
      return new String(buffer, 0, length, StandardCharsets.ISO_8859_1);
    }
  }

  /** The number after a label such as {@code "\nVmRSS:"}; 0 if there is none. */
  static long after(String label, String text) {
    int at = text.indexOf(label);
    return at < 0 ? 0 : numberAt(at + label.length(), text);
  }

  /** The digits that follow any blanks. */
  static long numberAt(int start, String text) {
    int at = start;
    while (at < text.length() && (text.charAt(at) == ' ' || text.charAt(at) == '\t')) {
      at++;
    }
    long number = 0;
    for (; at < text.length() && Character.isDigit(text.charAt(at)); at++) {
      number = 10 * number + (text.charAt(at) - '0');
    }
    return number;
  }
}
