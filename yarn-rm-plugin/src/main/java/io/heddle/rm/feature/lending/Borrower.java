package io.heddle.rm.feature.lending;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A container that may be taken back.
 *
 * @param <C> the caller's handle on it
 */
final class Borrower<C> {
  final C container;
  final Room size;
  final boolean running;
  private final int applicationPriority;
  private final int priority;
  private final long ageMillis;

  /**
   * As in YARN, an application's priority is the higher for a larger number, a container's for a
   * smaller.
   */
  Borrower(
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

  /**
   * The lowest in priority and then the youngest, until they hold what is needed, or all of them.
   * One that a later choice makes needless is spared. One that does not run yet frees nothing.
   */
  static <C> List<Borrower<C>> toCover(Room needed, List<Borrower<C>> all) {
    List<Borrower<C>> order = new ArrayList<>(all);
    order.sort(
        Comparator.<Borrower<C>>comparingInt(one -> one.applicationPriority)
            .thenComparingLong(one -> -(long) one.priority)
            .thenComparingLong(one -> one.ageMillis));
    List<Borrower<C>> chosen = new ArrayList<>();
    long memory = needed.memoryMb;
    long vcores = needed.vcores;
    for (Borrower<C> one : order) {
      if (memory > 0 || vcores > 0) {
        chosen.add(one);
        memory -= one.frees().memoryMb;
        vcores -= one.frees().vcores;
      }
    }
    for (int i = chosen.size() - 2; i >= 0; i--) {
      Borrower<C> one = chosen.get(i);
      if (one.running
          && (needed.memoryMb <= 0 || memory + one.size.memoryMb <= 0)
          && (needed.vcores <= 0 || vcores + one.size.vcores <= 0)) {
        chosen.remove(i);
        memory += one.size.memoryMb;
        vcores += one.size.vcores;
      }
    }
    return chosen;
  }

  Room frees() {
    return running ? size : Room.NONE;
  }
}
