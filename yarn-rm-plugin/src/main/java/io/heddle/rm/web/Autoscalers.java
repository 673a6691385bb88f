package io.heddle.rm.web;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * The autoscalers that have called lately. Two would each order all that is advised, so the later
 * one must wait. One that takes over from a stopped one need not.
 */
final class Autoscalers {
  private static final long SILENT_MILLIS = TimeUnit.MINUTES.toMillis(5);

  private final Map<String, Calls> byId = new HashMap<>();

  private long calls;

  /** Notes a call, and says whether an earlier autoscaler has called since this one began. */
  synchronized boolean mustWait(String id, long now) {
    byId.values().removeIf(one -> now - one.lastAt > SILENT_MILLIS);
    calls++;
    Calls own = byId.computeIfAbsent(id, none -> new Calls(calls));
    own.last = calls;
    own.lastAt = now;
    return byId.values().stream().anyMatch(one -> one.first < own.first && one.last > own.first);
  }

  /** The numbers of one autoscaler's first and last call. */
  private static final class Calls {
    final long first;
    long last;
    long lastAt;

    Calls(long first) {
      this.first = first;
    }
  }
}
