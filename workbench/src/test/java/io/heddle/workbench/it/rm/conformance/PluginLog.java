package io.heddle.workbench.it.rm.conformance;

import java.util.ArrayList;
import java.util.List;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.LoggingEvent;

/** Collects the plugin's warnings. It survives its own faults, so only its log shows them. */
final class PluginLog extends AppenderSkeleton {
  private final Logger logger = Logger.getLogger("io.heddle.rm");
  private final List<String> warnings = new ArrayList<>();

  PluginLog() {
    setThreshold(Level.WARN);
    logger.addAppender(this);
  }

  /** The warnings since the last call, each with its stack trace. */
  synchronized List<String> take() {
    List<String> taken = List.copyOf(warnings);
    warnings.clear();
    return taken;
  }

  @Override
  protected synchronized void append(LoggingEvent event) {
    String[] trace = event.getThrowableStrRep();
    warnings.add(
        event.getRenderedMessage() + (trace == null ? "" : "\n" + String.join("\n", trace)));
  }

  @Override
  public void close() {
    logger.removeAppender(this);
  }

  @Override
  public boolean requiresLayout() {
    return false;
  }
}
