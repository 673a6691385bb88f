package io.heddle.am.internal.state;

import org.apache.hadoop.classification.InterfaceAudience;

/** Every wait of the allocator's own, in milliseconds, as a multiple of the heartbeat interval. */
@InterfaceAudience.Private
public final class Timeouts {
  public static final Timeouts DEFAULT = new Timeouts(1000);

  public final long beat;

  public Timeouts(long beat) {
    this.beat = beat;
  }

  /** How long an ask takes to go out, be placed and come back. */
  long settle() {
    return 3 * beat;
  }

  /** How long a round may stay unanswered: 5, 10, 20 and then 30 beats. */
  long timeout(int fruitlessRounds) {
    return Math.min(5 * doubled(fruitlessRounds), 30) * beat;
  }

  /** How long a withdrawal takes to go out and to bring back the grants that it crossed. */
  long drain() {
    return beat + beat / 2;
  }

  /** The pause after rounds that brought nothing: 1, 2, 4 and then 8 beats. */
  long backOff(int fruitlessRounds) {
    return fruitlessRounds == 0 ? 0 : doubled(fruitlessRounds - 1) * beat;
  }

  /** The time between node reports. It grows with the wait and the cluster, to spare the RM. */
  long refresh(long waited, int hosts) {
    return Math.min(10 * beat, Math.max(waited / 10, beat * Math.max(1, hosts / 1000)));
  }

  private static long doubled(int times) {
    return 1L << Math.min(times, 3);
  }
}
