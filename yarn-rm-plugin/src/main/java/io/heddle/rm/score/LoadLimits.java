package io.heddle.rm.score;

import java.time.Duration;
import java.util.Objects;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * The load guard's rule. A node is overloaded when, for CPU or for memory, {@code (measured + asked
 * for by containers too new to be measured) / size of the machine > threshold}.
 */
@InterfaceAudience.Private
public final class LoadLimits {
  /** The threshold that is never passed. */
  public static final double OFF = Double.POSITIVE_INFINITY;

  private final double cpuThreshold;
  private final double memoryThreshold;
  private final Duration warmUp;

  public LoadLimits(double cpuThreshold, double memoryThreshold, Duration warmUp) {
    this.cpuThreshold = cpuThreshold;
    this.memoryThreshold = memoryThreshold;
    this.warmUp = warmUp;
  }

  public boolean isOn() {
    return cpuThreshold < OFF || memoryThreshold < OFF;
  }

  /** Whether a container of this age may not show in the measurement yet. */
  public boolean isTooNew(long ageMillis) {
    return ageMillis < warmUp.toMillis();
  }

  /** Takes the node's expected load, as shares of the machine. */
  public boolean areExceededBy(double cpuShare, double memoryShare) {
    return cpuShare > cpuThreshold || memoryShare > memoryThreshold;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof LoadLimits)) {
      return false;
    }
    LoadLimits that = (LoadLimits) other;
    return cpuThreshold == that.cpuThreshold
        && memoryThreshold == that.memoryThreshold
        && warmUp.equals(that.warmUp);
  }

  @Override
  public int hashCode() {
    return Objects.hash(cpuThreshold, memoryThreshold, warmUp);
  }
}
