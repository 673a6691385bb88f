package io.heddle.rm.feature.lending;

/** An amount of the two types that can be lent. Immutable. */
final class Room {
  static final Room NONE = new Room(0, 0);

  final long memoryMb;
  final long vcores;

  Room(long memoryMb, long vcores) {
    this.memoryMb = memoryMb;
    this.vcores = vcores;
  }

  Room plus(Room other) {
    return new Room(memoryMb + other.memoryMb, vcores + other.vcores);
  }
}
