package io.heddle.tools.bench.stories;

/**
 * A check that a story fails on Heddle.
 *
 * @param stockToo whether the story fails it on stock as well. Some checks are not made there.
 */
record Failure(Check check, String finding, boolean stockToo) {
  String kind() {
    return check + (stockToo ? " (stock too)" : "");
  }

  @Override
  public String toString() {
    return kind() + ": " + finding;
  }
}
