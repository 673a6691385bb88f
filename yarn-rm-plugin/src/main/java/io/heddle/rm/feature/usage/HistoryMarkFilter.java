package io.heddle.rm.feature.usage;

import io.heddle.rm.history.HistoryFormat;
import io.heddle.rm.report.SchedulerLog;
import java.util.Collections;
import java.util.Enumeration;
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

  /** Covers later appenders too, and lasts as long as the process: a standby has the same log. */
  static synchronized void install() {
    if (installed) {
      return;
    }
    installed = true;
    LoggerRepository loggers = LogManager.getLoggerRepository();
    loggers.addHierarchyEventListener(
        new HierarchyEventListener() {
          @Override
          public void addAppenderEvent(Category logger, Appender appender) {
            addTo(appender);
          }

          @Override
          public void removeAppenderEvent(Category logger, Appender appender) {}
        });
    addToAll(loggers.getRootLogger());
    Enumeration<?> others = loggers.getCurrentLoggers();
    Collections.list(others).forEach(logger -> addToAll((Category) logger));
  }

  private static void addToAll(Category logger) {
    Enumeration<?> appenders = logger.getAllAppenders();
    Collections.list(appenders).forEach(appender -> addTo((Appender) appender));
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
