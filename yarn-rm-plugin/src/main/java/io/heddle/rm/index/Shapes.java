package io.heddle.rm.index;

import java.util.Arrays;

/** The request shapes whose misses are remembered. Each owns one bit of a {@code long}. */
final class Shapes {
  private final long[][] requests = new long[Long.SIZE][];
  private final Measure[] measures = new Measure[Long.SIZE];
  private int count;
  private int next;

  boolean isFull() {
    return count == Long.SIZE;
  }

  /** The bit that {@link #add} will hand out next, taking it from the oldest shape if need be. */
  long nextBit() {
    return 1L << next;
  }

  void add(Measure measure, long[] request) {
    requests[next] = request;
    measures[next] = measure;
    next = (next + 1) % Long.SIZE;
    count = Math.min(count + 1, Long.SIZE);
  }

  /** The shapes whose miss implies that this request misses too. */
  long noLargerThan(Measure measure, long[] request) {
    long bits = 0;
    for (int slot = 0; slot < count; slot++) {
      if (measures[slot] == measure && noLarger(requests[slot], request)) {
        bits |= 1L << slot;
      }
    }
    return bits;
  }

  /** The request's own bit, looked for among {@code candidates}; 0 if it has none. */
  long equalTo(Measure measure, long[] request, long candidates) {
    for (long rest = candidates; rest != 0; rest &= rest - 1) {
      int slot = Long.numberOfTrailingZeros(rest);
      if (measures[slot] == measure && Arrays.equals(requests[slot], request)) {
        return 1L << slot;
      }
    }
    return 0;
  }

  private static boolean noLarger(long[] shape, long[] request) {
    for (int type = 0; type < shape.length; type++) {
      if (shape[type] > request[type]) {
        return false;
      }
    }
    return true;
  }
}
