package io.heddle.opportunistic.usage;

import io.heddle.common.measure.ContainerUse;
import io.heddle.common.measure.UseTotals;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** One container's samples, as its current use, its peaks and its sums. Not thread-safe. */
@InterfaceAudience.Private
public final class ContainerMeter {
  /** The kernel counts CPU time in ticks, so a shorter span would give a wild rate. */
  private static final long SHORTEST_RATE_MILLIS = 900;

  private final int attempt;
  private final long id;
  private UseTotals totals = UseTotals.NONE;
  private boolean cpuIsOlder;
  private boolean sampled;
  private boolean ended;
  private long sampledAt;
  private long allocatedMb;
  private long vcores;
  private long memoryMb;
  private long peakMb;
  private long reportedPeakMb;
  private long cpuMillis;
  private long ratedAt;
  private long ratedCpuMillis;
  private long milliCores;
  private long peakMilliCores;

  /** A {@code recovered} container ran under an earlier NodeManager, which counted that time. */
  public ContainerMeter(int attempt, long id, boolean recovered, long now) {
    this.attempt = attempt;
    this.id = id;
    this.cpuIsOlder = recovered;
    this.sampledAt = now;
    this.ratedAt = now;
  }

  /** Use is taken to have changed evenly since the last sample, or from none at the start. */
  public void sample(ProcessTable.Tree tree, long sizeMb, long sizeVcores, long now) {
    if (ended) {
      return;
    }
    long latestMb = (tree.memoryKb + 1023) / 1024;
    if (cpuIsOlder) {
      cpuIsOlder = false;
      cpuMillis = tree.cpuMillis;
      memoryMb = latestMb;
    }
    sampled = true;
    allocatedMb = sizeMb;
    vcores = sizeVcores;
    // The time of a process that has left without its parent's waiting for it drops out of the sum.
    add((memoryMb + latestMb) / 2, Math.max(0, tree.cpuMillis - cpuMillis), now);
    cpuMillis = tree.cpuMillis;
    memoryMb = latestMb;
    peakMb = Math.max(peakMb, Math.max(latestMb, tree.peakKb / 1024));
    if (now - ratedAt >= SHORTEST_RATE_MILLIS) {
      milliCores = 1000 * (totals.cpuMillis - ratedCpuMillis) / (now - ratedAt);
      peakMilliCores = Math.max(peakMilliCores, milliCores);
      ratedCpuMillis = totals.cpuMillis;
      ratedAt = now;
    }
  }

  /** It is taken to have gone on as at its last sample. */
  public void end(long now) {
    if (sampled && !ended) {
      add(memoryMb, milliCores * (now - sampledAt) / 1000, now);
    }
    ended = true;
    memoryMb = 0;
    milliCores = 0;
  }

  public boolean hasEnded() {
    return ended;
  }

  /** Notes that its figures have gone into a report. */
  public void reported() {
    reportedPeakMb = peakMb;
  }

  /** Whether its peak is over a tenth higher than any report has said. */
  public boolean hasNewPeak() {
    return 10 * peakMb > 11 * reportedPeakMb;
  }

  public UseTotals totals() {
    return totals;
  }

  /** Null before the first sample. */
  public @Nullable ContainerUse use() {
    return sampled
        ? new ContainerUse(
            attempt, id, allocatedMb, memoryMb, peakMb, milliCores, peakMilliCores, ended)
        : null;
  }

  private void add(long meanMb, long cpu, long now) {
    long millis = Math.max(0, now - sampledAt);
    totals =
        totals.plus(new UseTotals(allocatedMb * millis, meanMb * millis, vcores * millis, cpu));
    sampledAt = now;
  }
}
