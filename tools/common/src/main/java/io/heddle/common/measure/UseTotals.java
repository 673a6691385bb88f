package io.heddle.common.measure;

import org.apache.hadoop.classification.InterfaceAudience;

/** What containers held and used over the time in which they were measured. */
@InterfaceAudience.Private
public final class UseTotals {
  public static final UseTotals NONE = new UseTotals(0, 0, 0, 0);

  public final long heldMbMillis;
  public final long usedMbMillis;
  public final long heldVcoreMillis;

  /** A core that is busy for a second makes 1,000. */
  public final long cpuMillis;

  public UseTotals(long heldMbMillis, long usedMbMillis, long heldVcoreMillis, long cpuMillis) {
    this.heldMbMillis = heldMbMillis;
    this.usedMbMillis = usedMbMillis;
    this.heldVcoreMillis = heldVcoreMillis;
    this.cpuMillis = cpuMillis;
  }

  public UseTotals plus(UseTotals other) {
    return new UseTotals(
        heldMbMillis + other.heldMbMillis,
        usedMbMillis + other.usedMbMillis,
        heldVcoreMillis + other.heldVcoreMillis,
        cpuMillis + other.cpuMillis);
  }
}
