package io.heddle.rm.history;

import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/** A job's containers of one role and size. A container that is resized counts under each size. */
@InterfaceAudience.Private
public final class SizeUse {
  public final Role role;
  public final Size size;
  public final long containers;

  /** How many of them ran out of memory, so that their peak says too little. */
  public final long outOfMemory;

  public final Totals totals;

  /** The most that one of them was seen to use; 0 unless the totals are measured. */
  public final long peakMb;

  /** Likewise, in processors. */
  public final double peakCpus;

  public SizeUse(
      Role role,
      Size size,
      long containers,
      long outOfMemory,
      Totals totals,
      long peakMb,
      double peakCpus) {
    this.role = role;
    this.size = size;
    this.containers = containers;
    this.outOfMemory = outOfMemory;
    this.totals = totals;
    this.peakMb = peakMb;
    this.peakCpus = peakCpus;
  }

  /** These and other containers of the same role and size. */
  public SizeUse plus(SizeUse other) {
    return new SizeUse(
        role,
        size,
        containers + other.containers,
        outOfMemory + other.outOfMemory,
        totals.plus(other.totals),
        Math.max(peakMb, other.peakMb),
        Math.max(peakCpus, other.peakCpus));
  }

  /** Equal for those that can be added up. */
  public List<Object> key() {
    return Arrays.asList(role, size);
  }
}
