package io.heddle.rm.queues;

import org.apache.hadoop.classification.InterfaceAudience;

/** How one walk through the queues ended. */
@InterfaceAudience.Private
public enum Outcome {
  COMMITTED,
  /** Hadoop would not commit what its queues proposed. Another walk may get further. */
  REFUSED,
  NOTHING
}
