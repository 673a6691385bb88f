package io.heddle.rm.feature.usage;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.rm.report.SchedulerLog;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import org.apache.log4j.AsyncAppender;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.WriterAppender;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryLogTest {
  private final StringWriter text = new StringWriter();
  private final WriterAppender appender = new WriterAppender(new PatternLayout("%p %m%n"), text);
  private final Logger logger = Logger.getLogger(SchedulerLog.LOG.getName());

  @BeforeEach
  void listen() {
    logger.setLevel(Level.INFO);
  }

  @AfterEach
  void stopListening() {
    logger.removeAllAppenders();
    logger.setLevel(null);
  }

  @Test
  void anAsynchronousAppenderGetsTheTextOnceAndWithoutTheMark() {
    AsyncAppender later = new AsyncAppender();
    later.addAppender(appender);
    logger.addAppender(later);
    HistoryLog.keepOutImitations();

    SchedulerLog.LOG.info("a\nheddle-history 1 b", new Exception("c\nheddle-history 1 d"));
    later.close();

    assertThat(text.toString())
        .containsOnlyOnce("INFO a\nheddle_history 1 b")
        .containsOnlyOnce("c\nheddle_history 1 d")
        .doesNotContain("heddle-history", "WARN");
  }

  /** The scheduler's classes see no log4j, or one that is not the one behind SLF4J. */
  @ParameterizedTest(name = "another log4j is there: {0}")
  @ValueSource(booleans = {false, true})
  void warnsIfAnotherLibraryWritesTheLog(boolean anotherLog4j) throws Exception {
    logger.addAppender(appender);
    List<URL> path = new ArrayList<>(List.of(sourceOf(HistoryLog.class)));
    if (anotherLog4j) {
      path.add(sourceOf(Logger.class));
    }
    ClassLoader rest =
        new ClassLoader(getClass().getClassLoader()) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("org.apache.log4j.") || name.contains(".feature.usage.")) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader own = new URLClassLoader(path.toArray(new URL[0]), rest)) {
      Thread.currentThread().setContextClassLoader(own);
      Method start =
          own.loadClass(HistoryLog.class.getName()).getDeclaredMethod("keepOutImitations");
      start.setAccessible(true);
      start.invoke(null);
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }

    assertThat(text.toString())
        .startsWith("WARN")
        .contains("io.heddle.rm.history a file of its own");
  }

  private static URL sourceOf(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }
}
