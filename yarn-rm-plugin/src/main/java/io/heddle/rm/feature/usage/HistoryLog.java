package io.heddle.rm.feature.usage;

import io.heddle.rm.history.AskLine;
import io.heddle.rm.history.HistoryFormat;
import io.heddle.rm.history.HistoryLine;
import io.heddle.rm.history.JobLine;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.apache.hadoop.metrics2.lib.MutableCounterLong;

/** Keeps lines until a thread that may wait for the disk writes them. Thread-safe. */
final class HistoryLog implements Consumer<HistoryLine> {
  private static final int MOST_WAITING = 50_000;

  private final BlockingQueue<HistoryLine> waiting = new LinkedBlockingQueue<>(MOST_WAITING);
  private final MutableCounterLong dropped;

  HistoryLog(SchedulerMetrics metrics) {
    dropped =
        metrics.counter("HistoryLinesDropped", "History lines that a stalled log could not take");
  }

  /** Warns if it cannot, as where log4j 1 is only a bridge to another logging library. */
  static void keepOutImitations() {
    try {
      if (HistoryMarkFilter.install()) {
        return;
      }
    } catch (RuntimeException | LinkageError e) {
      SchedulerLog.LOG.debug("Could not add a filter to log4j's appenders", e);
    }
    SchedulerLog.LOG.warn(
        "This log is not written by Hadoop's log4j 1, so a user's text in it can pass for a history"
            + " line. Give the logger {} a file of its own, and let heddle usage read only that.",
        SchedulerLog.HISTORY.getName());
  }

  @Override
  public void accept(HistoryLine line) {
    if (SchedulerLog.HISTORY.isInfoEnabled() && !waiting.offer(line)) {
      dropped.incr();
    }
  }

  synchronized void flush() {
    for (HistoryLine line = waiting.poll(); line != null; line = waiting.poll()) {
      SchedulerLog.HISTORY.info(
          line instanceof JobLine
              ? HistoryFormat.write((JobLine) line)
              : HistoryFormat.write((AskLine) line));
    }
  }
}
