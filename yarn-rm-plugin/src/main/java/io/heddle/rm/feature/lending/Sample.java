package io.heddle.rm.feature.lending;

/** What a NodeManager last measured. */
final class Sample {
  final long machineMb;

  /** By everything on the machine; 0 if nothing is measured. */
  final long usedMb;

  /** By all containers together; 0 if they are not measured. */
  final long containersMb;

  /** The busy share of the processors. */
  final double cpu;

  Sample(long machineMb, long usedMb, long containersMb, double cpu) {
    this.machineMb = machineMb;
    this.usedMb = usedMb;
    this.containersMb = containersMb;
    this.cpu = cpu;
  }

  /** Where containers are not measured, all use may be theirs. */
  long containersAtMost() {
    return containersMb > 0 ? containersMb : usedMb;
  }

  /** Heartbeats repeat a sample until the next is taken. */
  boolean repeats(Sample other) {
    return usedMb == other.usedMb && containersMb == other.containersMb && cpu == other.cpu;
  }
}
