package io.heddle.opportunistic.model;

import org.apache.hadoop.classification.InterfaceAudience;

/** What a node's opportunistic containers, running or queued, want of one resource type. */
@InterfaceAudience.Private
public final class Demand {
  public static final Demand NONE = new Demand(0, 0, 0);

  public final long total;
  public final long smallest;
  public final long largest;

  public Demand(long total, long smallest, long largest) {
    this.total = total;
    this.smallest = smallest;
    this.largest = largest;
  }

  Demand plus(long amount, boolean first) {
    return new Demand(
        total + amount, first ? amount : Math.min(smallest, amount), Math.max(largest, amount));
  }

  /**
   * The longest queue that this resource can cause, whatever the order of launches.
   *
   * <p>A NodeManager starts containers first in, first out, so a queue means that its head does not
   * fit. Then at least {@code room / largest} containers are running, and they hold more than
   * {@code room - largest}. Each fact bounds the queue; both are exact when sizes are equal.
   */
  long longestQueue(int containers, long room) {
    if (total <= room) {
      return 0;
    }
    long byCount = containers - room / Math.max(1, largest);
    return smallest == 0 ? byCount : Math.min(byCount, (total - room + largest - 1) / smallest);
  }
}
