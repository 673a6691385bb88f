package io.heddle.workbench.it.opportunistic;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.LoggingEvent;

/** Collects what both halves log, from INFO up, until it is closed. */
final class LogWatch extends AppenderSkeleton implements AutoCloseable {
  final List<String> lines = new CopyOnWriteArrayList<>();
  private final Logger logger = Logger.getLogger("io.heddle.opportunistic");

  LogWatch() {
    logger.setLevel(Level.INFO);
    logger.addAppender(this);
  }

  @Override
  protected void append(LoggingEvent event) {
    lines.add(event.getLevel() + " " + event.getRenderedMessage());
  }

  @Override
  public boolean requiresLayout() {
    return false;
  }

  @Override
  public void close() {
    closed = true;
    logger.removeAppender(this);
  }
}
