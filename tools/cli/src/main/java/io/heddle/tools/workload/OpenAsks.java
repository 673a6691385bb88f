package io.heddle.tools.workload;

import io.heddle.rm.history.Asked;
import io.heddle.rm.history.Role;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * Plays one application's asks for tasks forward, to tell when each container was asked for. A log
 * does not say which ask a grant answers, so it answers the oldest open one of its size.
 */
final class OpenAsks {
  /** After a failover, a master asks again for what it lacks. It does so within this time. */
  private static final long RESTATED_WITHIN = Duration.ofMinutes(5).toMillis();

  /** The time of an ask is taken after the call that made it, and so maybe after its grant. */
  private static final long LATE_BY = 250;

  /** Containers that were asked for at one time, and are neither granted nor withdrawn. */
  private static final class Open {
    final long at;
    final int priority;
    long count;

    Open(long at, int priority, long count) {
      this.at = at;
      this.priority = priority;
      this.count = count;
    }
  }

  private final Deque<Asked> coming;
  private final Deque<Long> takeovers;
  private Map<Size, Deque<Open>> open = new HashMap<>();
  private Map<Size, Deque<Open>> beforeTakeover = new HashMap<>();
  private long takeover;

  /** Takes both lists with the earliest first. */
  OpenAsks(List<Asked> asks, List<Long> takeovers) {
    this.coming = new ArrayDeque<>(asks.stream().filter(ask -> ask.role != Role.MASTER).toList());
    this.takeovers = new ArrayDeque<>(takeovers);
  }

  /** History lines know of three resource types. */
  static Size sizeOf(io.heddle.rm.history.Size size) {
    return Size.of(size.mb, size.vcores).with(Size.GPU, size.gpus);
  }

  static Size asInLines(Size size) {
    return Size.of(size.get(Size.MEMORY), size.get(Size.VCORES)).with(Size.GPU, size.get(Size.GPU));
  }

  /** Returns when a container was asked for, if that is known. Give grants in the order of time. */
  OptionalLong grant(Size size, long at) {
    Size key = asInLines(size);
    playUntil(at);
    if (of(open, key).isEmpty()) {
      playUntil(at + LATE_BY);
    }
    Open oldest = of(open, key).peekFirst();
    if (oldest == null) {
      return OptionalLong.empty();
    }
    if (--oldest.count == 0) {
      of(open, key).removeFirst();
    }
    return OptionalLong.of(Math.min(oldest.at, at));
  }

  /** A new master knows nothing of what the last one asked for. */
  void masterStarts(long at) {
    playUntil(at);
    open.clear();
    beforeTakeover.clear();
  }

  /** Counts the containers that are still wanted once all asks have been played. */
  long neverGranted() {
    playUntil(Long.MAX_VALUE);
    return open.values().stream().flatMap(Deque::stream).mapToLong(ask -> ask.count).sum();
  }

  private void playUntil(long time) {
    while (!coming.isEmpty() && coming.getFirst().at <= time) {
      Asked ask = coming.removeFirst();
      while (!takeovers.isEmpty() && takeovers.getFirst() <= ask.at) {
        takeover = takeovers.removeFirst();
        beforeTakeover = open;
        open = new HashMap<>();
      }
      if (ask.count < 0) {
        withdraw(ask);
      } else {
        add(ask);
      }
    }
  }

  /** What is only asked for again keeps its first time. */
  private void add(Asked ask) {
    Size size = sizeOf(ask.size);
    long fresh = ask.count;
    if (ask.at - takeover <= RESTATED_WITHIN) {
      for (Open earlier : of(beforeTakeover, size)) {
        long same = earlier.priority == ask.priority ? Math.min(fresh, earlier.count) : 0;
        if (same > 0) {
          of(open, size).addLast(new Open(earlier.at, ask.priority, same));
          earlier.count -= same;
          fresh -= same;
        }
      }
    }
    if (fresh > 0) {
      of(open, size).addLast(new Open(ask.at, ask.priority, fresh));
    }
  }

  /** Takes the latest ones back: those of its priority, then any that a grant was mistaken for. */
  private void withdraw(Asked ask) {
    long left = -ask.count;
    for (boolean anyPriority : new boolean[] {false, true}) {
      Iterator<Open> latestFirst = of(open, sizeOf(ask.size)).descendingIterator();
      while (left > 0 && latestFirst.hasNext()) {
        Open one = latestFirst.next();
        long taken = anyPriority || one.priority == ask.priority ? Math.min(left, one.count) : 0;
        left -= taken;
        one.count -= taken;
        if (one.count == 0) {
          latestFirst.remove();
        }
      }
    }
  }

  private static Deque<Open> of(Map<Size, Deque<Open>> bySize, Size size) {
    return bySize.computeIfAbsent(size, any -> new ArrayDeque<>());
  }
}
