package io.heddle.common.measure;

import org.apache.hadoop.classification.InterfaceAudience;

/** What one application keeps in a NodeManager's local directories. */
@InterfaceAudience.Private
public final class LocalFiles {
  /** Before the first look, and after one that failed. */
  public static final LocalFiles UNKNOWN = new LocalFiles(-1, -1, false);

  /** All of it; negative if unknown. */
  public final long bytes;

  /**
   * The part that other containers may read later, such as map output and Spark's blocks: all but
   * localised files and the containers' working directories. An empty file counts as one byte.
   * Negative if unknown.
   */
  public final long dataBytes;

  /** Whether none of the application's containers has run on the node since the look began. */
  public final boolean settled;

  public LocalFiles(long bytes, long dataBytes, boolean settled) {
    this.bytes = bytes;
    this.dataBytes = dataBytes;
    this.settled = settled;
  }

  /** False only if the application is known to have left no data. */
  public boolean mayHoldData() {
    return !settled || dataBytes != 0;
  }
}
