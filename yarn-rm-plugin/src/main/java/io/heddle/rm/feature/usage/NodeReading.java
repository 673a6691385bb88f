package io.heddle.rm.feature.usage;

import io.heddle.common.measure.ApplicationUse;
import io.heddle.common.measure.ContainerUse;
import io.heddle.common.measure.UseTotals;
import io.heddle.rm.history.Present;
import io.heddle.rm.history.Totals;
import org.jspecify.annotations.Nullable;

/** The latest that one node has reported of one application. */
final class NodeReading {
  private static final long STALE_MILLIS = 30_000;

  private final long nodeStartedAt;
  private final UseTotals totals;
  private final long takenAt;
  private final Present present;

  NodeReading(long nodeStartedAt, ApplicationUse use, long now) {
    this.nodeStartedAt = nodeStartedAt;
    this.totals = use.totals;
    this.takenAt = now;
    long measuredMb = 0;
    long usedMb = 0;
    long milliCores = 0;
    for (ContainerUse container : use.containers) {
      if (!container.ended) {
        measuredMb += container.allocatedMb;
        usedMb += container.memoryMb;
        milliCores += container.milliCores;
      }
    }
    this.present =
        new Present(
            0, measuredMb, usedMb, milliCores, use.files.bytes < 0 ? null : use.files.bytes);
  }

  Present present(long now) {
    return now - takenAt > STALE_MILLIS ? Present.NONE : present;
  }

  /** What was measured after an earlier reading. A restarted NodeManager counts from zero. */
  Totals since(@Nullable NodeReading earlier) {
    return earlier == null || earlier.nodeStartedAt != nodeStartedAt
        ? measured()
        : measured().since(earlier.measured());
  }

  private Totals measured() {
    return new Totals(
        0,
        0,
        0,
        totals.heldMbMillis / 1e3,
        totals.heldVcoreMillis / 1e3,
        totals.usedMbMillis / 1e3,
        totals.cpuMillis / 1e3);
  }
}
