package io.heddle.common.hearing;

import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * The spans in which the ResourceManager heard no heartbeat at all, as in a long collection or a
 * failover. They say nothing about any one node, so they hardly count towards its silence.
 * Thread-safe.
 */
@InterfaceAudience.Private
public final class Pauses {
  /** Each counts for half an interval, so a node that has sat out this many is long gone. */
  private static final int REMEMBERED = 128;

  private static final long NEVER = Long.MAX_VALUE;

  private long longestGap;
  private long counted;

  /** The start and end of what does not count, the latest first. */
  private final Deque<long[]> uncounted = new ArrayDeque<>();

  private long lastHeard = NEVER;

  /** Takes the time between two heartbeats of one node. */
  public Pauses(long intervalMillis) {
    setInterval(intervalMillis);
  }

  public synchronized void setInterval(long intervalMillis) {
    longestGap = intervalMillis + intervalMillis / 4;
    counted = intervalMillis / 2;
  }

  /** A node has joined. From the first one on, heartbeats are expected. */
  public synchronized void joined(long now) {
    lastHeard = Math.min(lastHeard, now);
  }

  /** Some node's heartbeat has come. */
  public synchronized void heard(long now) {
    if (isUnderWay(now)) {
      uncounted.addFirst(new long[] {lastHeard + counted, now});
      if (uncounted.size() > REMEMBERED) {
        uncounted.removeLast();
      }
    }
    lastHeard = now;
  }

  /** Whether a node that last reported at {@code since} has been silent for over {@code limit}. */
  public boolean isSilent(long since, long now, long limit) {
    return now - since > limit && silence(since, now, limit) > limit;
  }

  /** Stops counting once it is past the limit. */
  private synchronized long silence(long since, long now, long limit) {
    long end = isUnderWay(now) ? lastHeard + counted : now;
    long silence = 0;
    for (long[] span : uncounted) {
      if (span[1] <= since || silence > limit) {
        break;
      }
      silence += Math.max(0, end - span[1]);
      end = span[0];
    }
    return silence + Math.max(0, end - since);
  }

  private boolean isUnderWay(long now) {
    return lastHeard != NEVER && now - lastHeard > longestGap;
  }
}
