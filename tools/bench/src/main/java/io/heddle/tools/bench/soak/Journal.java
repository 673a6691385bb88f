package io.heddle.tools.bench.soak;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** How often each thing has happened, and the first failure of each check. For any thread. */
final class Journal {
  private static final int FRAMES_SHOWN = 12;

  private final long start = System.nanoTime();
  private final Consumer<String> progress;
  private final Map<String, Long> counts = new ConcurrentSkipListMap<>();
  private final Map<Check, String> failures = new EnumMap<>(Check.class);

  Journal(Consumer<String> progress) {
    this.progress = progress;
  }

  void count(String event) {
    add(event, 1);
  }

  void add(String event, long times) {
    if (times > 0) {
      counts.merge(event, times, Long::sum);
    }
  }

  long timesOf(String event) {
    return counts.getOrDefault(event, 0L);
  }

  Map<String, Long> counts() {
    return counts;
  }

  void say(String news) {
    progress.accept(
        "%5d s  %s".formatted(TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start), news));
  }

  synchronized void fail(Check check, String finding) {
    if (failures.putIfAbsent(check, finding) == null) {
      say(check + ": " + finding);
    }
  }

  void threw(Check check, String who, Throwable thrown) {
    Throwable cause = ExceptionUtils.getRootCause(thrown);
    fail(check, who + " threw " + cause + frames(cause.getStackTrace()));
  }

  synchronized Map<Check, String> failures() {
    return new EnumMap<>(failures);
  }

  static String frames(StackTraceElement[] stack) {
    return Arrays.stream(stack)
        .limit(FRAMES_SHOWN)
        .map(frame -> "\n           at " + frame)
        .collect(Collectors.joining());
  }
}
