package io.heddle.rm.history;

import java.util.function.DoubleBinaryOperator;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * Room that was held over time, and its use. Use is known only for the <i>measured</i> part of what
 * was held, so it must be set against that part and not against the whole.
 */
@InterfaceAudience.Private
public final class Totals {
  public static final Totals NONE = new Totals(0, 0, 0, 0, 0, 0, 0);

  public final double allocatedMbSeconds;
  public final double allocatedVcoreSeconds;
  public final double allocatedGpuSeconds;

  /** The part of {@link #allocatedMbSeconds} for which a NodeManager reported the use. */
  public final double measuredMbSeconds;

  public final double measuredVcoreSeconds;

  /** Within the measured part. It means nothing unless {@link #isMeasured}. */
  public final double usedMbSeconds;

  /** Likewise: seconds of one processor. */
  public final double usedCpuSeconds;

  public Totals(
      double allocatedMbSeconds,
      double allocatedVcoreSeconds,
      double allocatedGpuSeconds,
      double measuredMbSeconds,
      double measuredVcoreSeconds,
      double usedMbSeconds,
      double usedCpuSeconds) {
    this.allocatedMbSeconds = allocatedMbSeconds;
    this.allocatedVcoreSeconds = allocatedVcoreSeconds;
    this.allocatedGpuSeconds = allocatedGpuSeconds;
    this.measuredMbSeconds = measuredMbSeconds;
    this.measuredVcoreSeconds = measuredVcoreSeconds;
    this.usedMbSeconds = usedMbSeconds;
    this.usedCpuSeconds = usedCpuSeconds;
  }

  /** Room that was held for so long, and not measured. */
  public static Totals held(Size size, double seconds) {
    return new Totals(size.mb * seconds, size.vcores * seconds, size.gpus * seconds, 0, 0, 0, 0);
  }

  public boolean isMeasured() {
    return measuredMbSeconds > 0;
  }

  /** What was measured and not used. */
  public double wastedMbSeconds() {
    return Math.max(0, measuredMbSeconds - usedMbSeconds);
  }

  public Totals plus(Totals other) {
    return combine(other, Double::sum);
  }

  /** What has been added since an earlier state of the same count. */
  public Totals since(Totals earlier) {
    return combine(earlier, (now, then) -> Math.max(0, now - then));
  }

  public Totals times(double factor) {
    return combine(this, (amount, same) -> amount * factor);
  }

  private Totals combine(Totals other, DoubleBinaryOperator how) {
    return new Totals(
        how.applyAsDouble(allocatedMbSeconds, other.allocatedMbSeconds),
        how.applyAsDouble(allocatedVcoreSeconds, other.allocatedVcoreSeconds),
        how.applyAsDouble(allocatedGpuSeconds, other.allocatedGpuSeconds),
        how.applyAsDouble(measuredMbSeconds, other.measuredMbSeconds),
        how.applyAsDouble(measuredVcoreSeconds, other.measuredVcoreSeconds),
        how.applyAsDouble(usedMbSeconds, other.usedMbSeconds),
        how.applyAsDouble(usedCpuSeconds, other.usedCpuSeconds));
  }
}
