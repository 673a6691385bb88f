package io.heddle.rm.feature.lending;

import java.util.Arrays;

/**
 * The highest use of one node over a window, kept in a few slices of time. Memory counts at its
 * peak. A burst of CPU harms no one, so that counts at its mean over the busiest slice.
 */
final class UsageWindow {
  private static final int SLICES = 8;

  private static final int MACHINE = 0;
  private static final int CONTAINERS = 1;
  private static final int CPU = 2;
  private static final int COUNT = 3;
  private static final int FIELDS = 4;

  final long millis;
  private final long sliceMillis;
  private final long since;

  /** One slice more than the window, since the latest is not over. */
  private final float[] slices = new float[(SLICES + 1) * FIELDS];

  private long latest;

  UsageWindow(long millis, long now) {
    this.millis = millis;
    this.sliceMillis = (millis + SLICES - 1) / SLICES;
    this.since = now;
  }

  void add(Sample sample, long now) {
    long slice = (now - since) / sliceMillis;
    for (long stale = Math.max(latest + 1, slice - SLICES); stale <= slice; stale++) {
      Arrays.fill(slices, offsetOf(stale), offsetOf(stale) + FIELDS, 0);
    }
    latest = slice;
    int at = offsetOf(slice);
    slices[at + MACHINE] = Math.max(slices[at + MACHINE], (float) sample.usedMb);
    slices[at + CONTAINERS] = Math.max(slices[at + CONTAINERS], (float) sample.containersAtMost());
    slices[at + COUNT]++;
    slices[at + CPU] += ((float) sample.cpu - slices[at + CPU]) / slices[at + COUNT];
  }

  /** Whether the samples reach back over the whole window. */
  boolean isFull(long now) {
    return now - since >= millis;
  }

  double machineMb() {
    return highest(MACHINE);
  }

  double containersMb() {
    return highest(CONTAINERS);
  }

  double cpu() {
    return highest(CPU);
  }

  private double highest(int field) {
    float highest = 0;
    for (int at = field; at < slices.length; at += FIELDS) {
      highest = Math.max(highest, slices[at]);
    }
    return highest;
  }

  private static int offsetOf(long slice) {
    return (int) (slice % (SLICES + 1)) * FIELDS;
  }
}
