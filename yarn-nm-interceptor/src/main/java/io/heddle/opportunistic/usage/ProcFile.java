package io.heddle.opportunistic.usage;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Reads the small files of {@code /proc}, through one buffer. For one thread at a time. */
final class ProcFile {
  private final byte[] buffer = new byte[16 * 1024];

  /** The kernel gives such a file whole in one read. */
  String read(File file) throws IOException {
    try (InputStream in = new FileInputStream(file)) {
      return new String(buffer, 0, Math.max(0, in.read(buffer)), StandardCharsets.ISO_8859_1);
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
