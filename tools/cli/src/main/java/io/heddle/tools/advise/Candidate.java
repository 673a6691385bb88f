package io.heddle.tools.advise;

import java.util.List;

/**
 * A change to try.
 *
 * @param milder values to prefer if they do as well, the mildest first
 * @param sparing values that gain less, for when others would lose severely; the boldest first
 */
record Candidate(Change change, List<String> milder, List<String> sparing) {
  Candidate(Change change, List<String> milder) {
    this(change, milder, List.of());
  }

  Candidate(Change change) {
    this(change, List.of());
  }
}
