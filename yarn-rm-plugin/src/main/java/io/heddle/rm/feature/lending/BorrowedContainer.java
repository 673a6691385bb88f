package io.heddle.rm.feature.lending;

import io.heddle.common.borrow.Borrower;

/**
 * A container that may be taken back, as the ResourceManager knows it.
 *
 * @param <C> the caller's handle on it
 */
final class BorrowedContainer<C> implements Borrower {
  static final double UNKNOWN = -1;

  final C container;
  final Room size;

  /** As its NodeManager has measured it, or {@link #UNKNOWN}. */
  double usedMb = UNKNOWN;

  /** Likewise, as a share of the machine's processors. */
  double cpu = UNKNOWN;

  private final boolean running;
  private final int applicationPriority;
  private final int priority;
  private final long ageMillis;

  BorrowedContainer(
      C container,
      Room size,
      boolean running,
      int applicationPriority,
      int priority,
      long ageMillis) {
    this.container = container;
    this.size = size;
    this.running = running;
    this.applicationPriority = applicationPriority;
    this.priority = priority;
    this.ageMillis = ageMillis;
  }

  /** The memory that its end frees. If that is not measured, it is a share of its size. */
  double freesMb(double usualShare) {
    return !running ? 0 : usedMb >= 0 ? usedMb : usualShare * size.memoryMb;
  }

  double freesCpu(double usualPerVcore) {
    return !running ? 0 : cpu >= 0 ? cpu : usualPerVcore * size.vcores;
  }

  @Override
  public int applicationPriority() {
    return applicationPriority;
  }

  @Override
  public int priority() {
    return priority;
  }

  @Override
  public long ageMillis() {
    return ageMillis;
  }

  @Override
  public boolean isRunning() {
    return running;
  }
}
