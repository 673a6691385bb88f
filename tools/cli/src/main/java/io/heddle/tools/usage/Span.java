package io.heddle.tools.usage;

import io.heddle.rm.history.JobRun;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;

/**
 * The time that is summed, in milliseconds since 1970: from one moment up to, and without, another.
 */
record Span(long from, long to) {
  static final Span ALL = new Span(Long.MIN_VALUE, Long.MAX_VALUE);

  private static final DateTimeFormatter TEXT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss 'UTC'").withZone(ZoneOffset.UTC);

  static String format(long time) {
    return TEXT.format(Instant.ofEpochMilli(time));
  }

  boolean contains(long time) {
    return from <= time && time < to;
  }

  /** The part of a period that lies within. Two spans that meet share each period out in full. */
  double shareOf(JobRun.Period period) {
    if (period.to <= period.from) {
      return contains(period.from) ? 1 : 0;
    }
    long start = Math.max(from, period.from);
    long end = Math.min(to, period.to);
    return end <= start ? 0 : (double) (end - start) / (period.to - period.from);
  }
}
