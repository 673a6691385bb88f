package io.heddle.common.settings;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;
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
      int edits = edits(word, candidate);
      if (edits <= tolerated && edits < fewest) {
        closest = candidate;
        fewest = edits;
      }
    }
    return Optional.ofNullable(closest);
  }

  /** The number of single-letter edits between two names. Case is ignored. */
  public static int edits(String from, String to) {
    return LevenshteinDistance.getDefaultInstance()
        .apply(from.toLowerCase(Locale.ROOT), to.toLowerCase(Locale.ROOT));
  }
}
