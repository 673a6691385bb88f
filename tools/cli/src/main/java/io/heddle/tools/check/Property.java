package io.heddle.tools.check;

import org.jspecify.annotations.Nullable;

/**
 * One property as a file writes it.
 *
 * @param value with its padding and variables; null if empty, in which case Hadoop sets nothing
 * @param place the file and line, such as {@code yarn-site.xml:12}
 */
record Property(String key, @Nullable String value, boolean isFinal, String place) {
  /** The place without its line. */
  String file() {
    return place.replaceFirst(":\\d+$", "");
  }
}
