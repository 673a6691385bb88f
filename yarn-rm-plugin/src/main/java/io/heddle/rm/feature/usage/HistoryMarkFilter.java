package io.heddle.rm.feature.usage;

import io.heddle.rm.history.HistoryFormat;
import io.heddle.rm.report.SchedulerLog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.apache.log4j.Appender;
import org.apache.log4j.Category;
import org.apache.log4j.LogManager;
import org.apache.log4j.spi.Filter;
import org.apache.log4j.spi.HierarchyEventListener;
import org.apache.log4j.spi.LoggerRepository;
import org.apache.log4j.spi.LoggingEvent;
import org.apache.log4j.spi.ThrowableInformation;

/**
 * Keeps the mark of a history line out of all other loggers' messages and stack traces.
 *
 * <p>Hadoop logs users' text with its line breaks. So a user could write any line, with any prefix,
 * and no reader could tell it from the scheduler's. Each appender gets this filter, which writes
 * such an event with the mark spoilt, and passes all others on untouched.
 */
final class HistoryMarkFilter extends Filter {
  private static boolean installed;

  private final Appender appender;

  private HistoryMarkFilter(Appender appender) {
    this.appender = appender;
  }

  /**
   * Covers later appenders too, and lasts as long as the process: a standby has the same log.
   *
   * @return false if the history's logger is not log4j's, or log4j shows no appender
   */
  static synchronized boolean install() {
    String history = SchedulerLog.HISTORY.getName();
    LoggerRepository loggers = LogManager.getLoggerRepository();
    if (!installed) {
      installed = true;
      loggers.addHierarchyEventListener(
          new HierarchyEventListener() {
            @Override
            public void addAppenderEvent(Category logger, Appender appender) {
              addTo(appender);
            }

            @Override
            public void removeAppenderEvent(Category logger, Appender appender) {}
          });
    }
    List<Appender> appenders = appendersOf(loggers.getRootLogger());
    Enumeration<?> others = loggers.getCurrentLoggers();
    Collections.list(others).forEach(logger -> appenders.addAll(appendersOf((Category) logger)));
    appenders.forEach(HistoryMarkFilter::addTo);
    return loggers.exists(history) != null
        && appenders.stream().anyMatch(one -> one.getFilter() instanceof HistoryMarkFilter);
  }

  private static List<Appender> appendersOf(Category logger) {
    List<Appender> appenders = new ArrayList<>();
    Enumeration<?> all = logger.getAllAppenders();
    Collections.list(all).forEach(appender -> appenders.add((Appender) appender));
    return appenders;
  }

  /** Goes first, since a filter that accepts an event hides it from the rest. */
  private static void addTo(Appender appender) {
    synchronized (appender) {
      if (!(appender.getFilter() instanceof HistoryMarkFilter)) {
        Filter first = new HistoryMarkFilter(appender);
        first.setNext(appender.getFilter());
        appender.clearFilters();
        for (Filter each = first; each != null; each = each.getNext()) {
          appender.addFilter(each);
        }
      }
    }
  }

  @Override
  public int decide(LoggingEvent event) {
    if (SchedulerLog.HISTORY.getName().equals(event.getLoggerName())) {
      return NEUTRAL;
    }
    String message = String.valueOf(event.getRenderedMessage());
    String[] lines = event.getThrowableStrRep();
    String trace = lines == null ? "" : String.join("\n", lines);
    String safeMessage = HistoryFormat.withoutMark(message);
    String safeTrace = HistoryFormat.withoutMark(trace);
    if (safeMessage.equals(message) && safeTrace.equals(trace)) {
      return NEUTRAL;
    }
    appender.doAppend(
        new LoggingEvent(
            event.getFQNOfLoggerClass(),
            event.getLogger(),
            event.getTimeStamp(),
            event.getLevel(),
            safeMessage,
            event.getThreadName(),
            lines == null ? null : new ThrowableInformation(safeTrace.split("\n", -1)),
            event.getNDC(),
            event.getLocationInformation(),
            event.getProperties()));
    return DENY;
  }
}
