package io.heddle.tools.advise;

import java.util.List;

/**
 * A change to try.
 *
 * @param milder values to prefer if they do as well, the mildest first
 */
record Candidate(Change change, List<String> milder) {
  Candidate(Change change) {
    this(change, List.of());
  }
}
