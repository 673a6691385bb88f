package io.heddle.rm.feature.usage;

import io.heddle.rm.history.JobLine;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Counts the time for which an application has any ask open. The start and the end of a wait are
 * exact. Its cause is known only from surveys, each of which stands until the next.
 */
final class WaitTally {
  private final Map<String, Long> millis = new TreeMap<>();
  private final Set<Object> openAsks = new HashSet<>();

  /** Whether the last survey found it waiting for something that the scheduler has no ask for. */
  private boolean elsewhere;

  private @Nullable String cause;
  private long countedUntil;

  boolean isWaiting() {
    return elsewhere || !openAsks.isEmpty();
  }

  void opened(Object ask, long now) {
    if (!isWaiting()) {
      countedUntil = now;
    }
    openAsks.add(ask);
  }

  void closed(Object ask, long now) {
    if (openAsks.remove(ask) && !isWaiting()) {
      settle(now);
      cause = null;
    }
  }

  void closeAll(long now) {
    surveyed(null, false, now);
    new ArrayList<>(openAsks).forEach(ask -> closed(ask, now));
  }

  /**
   * Takes a survey's result.
   *
   * @param found null if it found nothing waiting
   * @param withoutAsk whether that cause is one for which the scheduler need have no ask
   */
  void surveyed(@Nullable String found, boolean withoutAsk, long now) {
    if (isWaiting()) {
      cause = cause == null ? found : cause;
      settle(now);
    }
    countedUntil = now;
    elsewhere = found != null && withoutAsk;
    if (!isWaiting()) {
      cause = null;
    } else if (found != null) {
      cause = found;
    }
  }

  private void settle(long now) {
    addTo(millis, now);
    countedUntil = now;
  }

  private void addTo(Map<String, Long> sums, long now) {
    if (now > countedUntil) {
      sums.merge(cause == null ? JobLine.UNSEEN_CAUSE : cause, now - countedUntil, Long::sum);
    }
  }

  Map<String, Double> seconds(long now) {
    Map<String, Long> sums = new TreeMap<>(millis);
    if (isWaiting()) {
      addTo(sums, now);
    }
    Map<String, Double> seconds = new TreeMap<>();
    sums.forEach((key, time) -> seconds.put(key, time / 1e3));
    return seconds;
  }
}
