package io.heddle.rm.engine;

/** How one walk through the queues ended. */
enum Outcome {
  COMMITTED,
  /**
   * Hadoop would not commit what its queues proposed, or time ran out. Another walk may get
   * further.
   */
  UNFINISHED,
  NOTHING
}
