package io.heddle.tools.autoscale;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** When something that failed may be tried again: after 10 s, and twice as late each time. */
final class Retries<K> {
  private static final long FIRST_MILLIS = Duration.ofSeconds(10).toMillis();
  private static final long LONGEST_MILLIS = Duration.ofMinutes(5).toMillis();

  private record Failures(int count, long pause, long until) {}

  private static final Failures NONE = new Failures(0, 0, Long.MIN_VALUE);

  private final Map<K, Failures> failures = new HashMap<>();

  void failed(K key, long now) {
    Failures before = failures.getOrDefault(key, NONE);
    long pause = Math.min(LONGEST_MILLIS, Math.max(FIRST_MILLIS, 2 * before.pause()));
    failures.put(key, new Failures(before.count() + 1, pause, now + pause));
  }

  void forget(K key) {
    failures.remove(key);
  }

  int failures(K key) {
    return failures.getOrDefault(key, NONE).count();
  }

  boolean isDue(K key, long now) {
    return now >= failures.getOrDefault(key, NONE).until();
  }
}
