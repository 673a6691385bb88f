package io.heddle.rm.explain;

import io.heddle.common.log.LogText;
import io.heddle.rm.engine.Ask;
import io.heddle.rm.report.Words;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the cause of an application's most urgent long wait in its diagnostics, where {@code yarn
 * application -status} shows it. Needs the scheduler's lock.
 */
final class WaitNotes {
  private static final long LONG_WAIT_MILLIS = 10_000;
  private static final int LONGEST_NOTE = 1000;

  private Map<FiCaSchedulerApp, Ask> earlier = new HashMap<>();
  private Map<FiCaSchedulerApp, Ask> current = new HashMap<>();

  private final Set<FiCaSchedulerApp> unregistered =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private final boolean aclsAreOn;

  WaitNotes(boolean aclsAreOn) {
    this.aclsAreOn = aclsAreOn;
  }

  /** A job's last word is its own, though it had asks left. Needs no lock. */
  void unregistered(@Nullable FiCaSchedulerApp app) {
    if (app != null) {
      unregistered.add(app);
    }
  }

  /** Takes an ask of the survey in progress. */
  void offer(WaitingAsk ask, Ask request) {
    if (ask.ageMillis < LONG_WAIT_MILLIS
        || unregistered.contains(request.app)
        || current.putIfAbsent(request.app, request) != null) {
      return;
    }
    Ask noted = earlier.remove(request.app);
    if (noted != null && !noted.state().equals(request.state())) {
      noted.note(null);
    }
    String wanted =
        (ask.master ? "its ApplicationMaster" : Words.count(ask.count, "container"))
            + " of "
            + Words.amount(request.size());
    String cause =
        "Heddle: it has waited "
            + Words.duration(ask.ageMillis)
            + " for "
            + wanted
            + ". "
            + ask.explanation;
    String advice =
        ask.advice == null
            ? ""
            : " "
                + (ask.mayShowAdvice(request.queue(), any -> !aclsAreOn)
                    ? ask.advice.toString()
                    : WaitingAsk.HIDDEN_ADVICE);
    // Half of an advice may be one that Hadoop refuses.
    request.note(
        LogText.printable(
            cause.length() + advice.length() > LONGEST_NOTE ? cause : cause + advice,
            LONGEST_NOTE));
  }

  /** Ends a survey, and takes out the notes that it did not renew. */
  void removeStale() {
    earlier.values().forEach(request -> request.note(null));
    earlier = current;
    current = new HashMap<>();
  }
}
