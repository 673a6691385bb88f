package io.heddle.common.measure;

import org.apache.hadoop.classification.InterfaceAudience;

/** One container that has been measured at least once. Memory leaves out the page cache. */
@InterfaceAudience.Private
public final class ContainerUse {
  /** The number of its application's attempt. */
  public final int attempt;

  /** Its number in that attempt, with the epoch, as Hadoop's {@code ContainerId} gives it. */
  public final long id;

  public final long allocatedMb;
  public final long memoryMb;
  public final long peakMemoryMb;

  /** A busy core makes 1,000. */
  public final long milliCores;

  public final long peakMilliCores;

  /** Whether these figures are its last. They are sent until a ResourceManager has them. */
  public final boolean ended;

  public ContainerUse(
      int attempt,
      long id,
      long allocatedMb,
      long memoryMb,
      long peakMemoryMb,
      long milliCores,
      long peakMilliCores,
      boolean ended) {
    this.attempt = attempt;
    this.id = id;
    this.allocatedMb = allocatedMb;
    this.memoryMb = memoryMb;
    this.peakMemoryMb = peakMemoryMb;
    this.milliCores = milliCores;
    this.peakMilliCores = peakMilliCores;
    this.ended = ended;
  }
}
