package io.heddle.rm.feature.usage;

import io.heddle.common.measure.UseTotals;
import io.heddle.rm.history.Role;
import io.heddle.rm.history.Size;
import io.heddle.rm.history.SizeUse;
import io.heddle.rm.history.Totals;
import org.jspecify.annotations.Nullable;

/** Counts one application's containers of one role and size, without a visit to any of them. */
final class SizeTally {
  /** Null for the one tally that takes all sizes beyond an account's limit. */
  final @Nullable Size size;

  final Role role;

  /** Held now. */
  private long mb;

  private long vcores;
  private long gpus;

  /** Each is the sum of amount × end over past containers, less that of amount × start over all. */
  private double mbMillis;

  private double vcoreMillis;
  private double gpuMillis;
  private double measuredMbMillis;
  private double measuredVcoreMillis;
  private double usedMbMillis;
  private double cpuMillis;
  private long containers;
  private long outOfMemory;
  private long peakMb;
  private long peakMilliCores;

  SizeTally(Role role, @Nullable Size size) {
    this.role = role;
    this.size = size;
  }

  /** Times are milliseconds since the account was opened. */
  void started(Size held, long at) {
    containers++;
    change(held, 1, (double) at);
  }

  void ended(Size held, long at, boolean ranOutOfMemory) {
    outOfMemory += ranOutOfMemory ? 1 : 0;
    change(held, -1, (double) at);
  }

  private void change(Size held, int sign, double at) {
    mb += sign * held.mb;
    vcores += sign * held.vcores;
    gpus += sign * held.gpus;
    mbMillis -= sign * held.mb * at;
    vcoreMillis -= sign * held.vcores * at;
    gpuMillis -= sign * held.gpus * at;
  }

  void peaked(long memoryMb, long milliCores) {
    peakMb = Math.max(peakMb, memoryMb);
    peakMilliCores = Math.max(peakMilliCores, milliCores);
  }

  /** Takes its shares of what was held, of the memory used, and of the processor time. */
  void measured(UseTotals more, double held, double memory, double cpu) {
    measuredMbMillis += held * more.heldMbMillis;
    measuredVcoreMillis += held * more.heldVcoreMillis;
    usedMbMillis += memory * more.usedMbMillis;
    cpuMillis += cpu * more.cpuMillis;
  }

  long heldMb() {
    return mb;
  }

  Totals totals(long millis) {
    double at = (double) millis;
    double held = Math.max(0, mbMillis + mb * at);
    // A node goes on measuring a container that has been released until it has stopped it.
    double within = held < measuredMbMillis ? held / measuredMbMillis : 1;
    return new Totals(
        held / 1000,
        Math.max(0, vcoreMillis + vcores * at) / 1000,
        Math.max(0, gpuMillis + gpus * at) / 1000,
        within * measuredMbMillis / 1000,
        within * measuredVcoreMillis / 1000,
        within * usedMbMillis / 1000,
        within * cpuMillis / 1000);
  }

  @Nullable SizeUse use(long at) {
    return size == null
        ? null
        : new SizeUse(
            role, size, containers, outOfMemory, totals(at), peakMb, peakMilliCores / 1e3);
  }
}
