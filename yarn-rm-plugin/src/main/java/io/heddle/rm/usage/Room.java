package io.heddle.rm.usage;

import org.apache.hadoop.classification.InterfaceAudience;

/** An amount of the two types that can be lent. Immutable. */
@InterfaceAudience.Private
public final class Room {
  public static final Room NONE = new Room(0, 0);

  public final long memoryMb;
  public final long vcores;

  public Room(long memoryMb, long vcores) {
    this.memoryMb = memoryMb;
    this.vcores = vcores;
  }

  public Room plus(Room other) {
    return new Room(memoryMb + other.memoryMb, vcores + other.vcores);
  }
}
