package io.heddle.rm.history;

import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** What is held at one moment, and its use, which is known only for the measured part. */
@InterfaceAudience.Private
public final class Present {
  public static final Present NONE = new Present(0, 0, 0, 0, null);

  public final long allocatedMb;
  public final long measuredMb;

  /** This and the next mean nothing unless {@link #isMeasured}. */
  public final long usedMb;

  public final long usedMilliCores;

  /** In the local directories of the nodes that report; null if none does. */
  public final @Nullable Long localBytes;

  public Present(
      long allocatedMb,
      long measuredMb,
      long usedMb,
      long usedMilliCores,
      @Nullable Long localBytes) {
    this.allocatedMb = allocatedMb;
    this.measuredMb = measuredMb;
    this.usedMb = usedMb;
    this.usedMilliCores = usedMilliCores;
    this.localBytes = localBytes;
  }

  public boolean isMeasured() {
    return measuredMb > 0;
  }

  public Present plus(Present other) {
    Long bytes = localBytes;
    if (other.localBytes != null) {
      bytes = other.localBytes + (bytes == null ? 0 : bytes);
    }
    return new Present(
        allocatedMb + other.allocatedMb,
        measuredMb + other.measuredMb,
        usedMb + other.usedMb,
        usedMilliCores + other.usedMilliCores,
        bytes);
  }
}
