package io.heddle.rm.settings;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import org.apache.hadoop.classification.InterfaceAudience;

/** Finds the name that a misspelt one was meant to be. */
@InterfaceAudience.Private
public final class Spelling {
  private Spelling() {}

  /**
   * The candidate that takes the fewest edits to reach, if that is at most a third of its length
   * (and two for short names). Case is ignored.
   */
  public static Optional<String> closest(String word, Collection<String> candidates) {
    String closest = null;
    int fewest = Integer.MAX_VALUE;
    for (String candidate : candidates) {
      int tolerated = Math.max(2, candidate.length() / 3);
      if (Math.abs(candidate.length() - word.length()) > tolerated) {
        continue;
      }
      int edits = edits(word.toLowerCase(Locale.ROOT), candidate.toLowerCase(Locale.ROOT));
      if (edits <= tolerated && edits < fewest) {
        closest = candidate;
        fewest = edits;
      }
    }
    return Optional.ofNullable(closest);
  }

  /** The Levenshtein distance. */
  private static int edits(String from, String to) {
    int[] row = new int[to.length() + 1];
    for (int j = 0; j < row.length; j++) {
      row[j] = j;
    }
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j < row.length; j++) {
        int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
