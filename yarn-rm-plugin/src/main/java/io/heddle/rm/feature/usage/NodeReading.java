package io.heddle.rm.feature.usage;

import io.heddle.common.measure.ApplicationUse;
import io.heddle.common.measure.ContainerUse;
import io.heddle.common.measure.UseTotals;
import io.heddle.rm.history.Present;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The latest that one node has reported of one application. Only the thread that takes reports
 * changes it, under the account's monitor, and so only that thread may read it without.
 */
final class NodeReading {
  private static final long STALE_MILLIS = 30_000;

  final Account account;

  private final long clusterTimestamp;
  private final int id;
  private boolean taken;
  private long nodeStartedAt;

  // Copies, so that a report's objects die young.
  private long heldMbMillis;
  private long usedMbMillis;
  private long heldVcoreMillis;
  private long cpuMillis;
  private long bytes;

  private int containers;
  private long sumOfIds;
  private HeldContainers.@Nullable Held[] found = {};
  private long measuredMb;
  private long usedMb;
  private long milliCores;
  private volatile long confirmedAt;

  NodeReading(Account account, ApplicationUse use) {
    this.account = account;
    this.clusterTimestamp = use.clusterTimestamp;
    this.id = use.id;
  }

  boolean isOf(ApplicationUse use) {
    return id == use.id && clusterTimestamp == use.clusterTimestamp;
  }

  /** Notes that the node still reports, and says whether it has nothing new to say. */
  boolean confirm(long startedAt, ApplicationUse use, long now) {
    confirmedAt = now;
    if (!taken
        || startedAt != nodeStartedAt
        || use.totals.heldMbMillis != heldMbMillis
        || use.files.bytes != bytes
        || !listsTheSame(use)) {
      return false;
    }
    for (ContainerUse container : use.containers) {
      if (container.ended) {
        return false;
      }
    }
    return true;
  }

  /** A new container has a higher id than any that it replaces, so the sum of the ids tells. */
  boolean listsTheSame(ApplicationUse use) {
    return use.containers.size() == containers && sumOfIds(use) == sumOfIds;
  }

  private static long sumOfIds(ApplicationUse use) {
    long sum = 0;
    for (ContainerUse container : use.containers) {
      sum += HeldContainers.keyOf(container.attempt, container.id);
    }
    return sum;
  }

  /** For {@link HeldContainers#reported}. */
  HeldContainers.@Nullable Held[] found() {
    return found;
  }

  /**
   * Takes a report, and returns what was measured since the last. A restarted NodeManager counts
   * from zero.
   *
   * @param counted whether what the first report holds is in an earlier ResourceManager's lines
   */
  UseTotals take(long startedAt, ApplicationUse use, boolean counted, long now) {
    UseTotals sums = use.totals;
    UseTotals added = !taken && counted ? UseTotals.NONE : sums;
    if (taken && startedAt == nodeStartedAt) {
      added =
          new UseTotals(
              Math.max(0, sums.heldMbMillis - heldMbMillis),
              Math.max(0, sums.usedMbMillis - usedMbMillis),
              Math.max(0, sums.heldVcoreMillis - heldVcoreMillis),
              Math.max(0, sums.cpuMillis - cpuMillis));
    }
    taken = true;
    confirmedAt = now;
    nodeStartedAt = startedAt;
    heldMbMillis = sums.heldMbMillis;
    usedMbMillis = sums.usedMbMillis;
    heldVcoreMillis = sums.heldVcoreMillis;
    cpuMillis = sums.cpuMillis;
    bytes = use.files.bytes;
    sumOfIds = sumOfIds(use);
    if (containers != use.containers.size()) {
      containers = use.containers.size();
      found = Arrays.copyOf(found, containers);
    }
    measuredMb = 0;
    usedMb = 0;
    milliCores = 0;
    for (ContainerUse container : use.containers) {
      if (!container.ended) {
        measuredMb += container.allocatedMb;
        usedMb += container.memoryMb;
        milliCores += container.milliCores;
      }
    }
    return added;
  }

  Present present(long now) {
    return !taken || now - confirmedAt > STALE_MILLIS
        ? Present.NONE
        : new Present(0, measuredMb, usedMb, milliCores, bytes < 0 ? null : bytes);
  }
}
