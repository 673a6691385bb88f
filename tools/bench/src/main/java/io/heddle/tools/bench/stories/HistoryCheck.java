package io.heddle.tools.bench.stories;

import io.heddle.rm.history.HistoryFormat;
import io.heddle.rm.history.JobLine;
import io.heddle.rm.history.JobRun;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.LoggingEvent;

/**
 * Holds the history lines against a ledger of its own, to which it adds what the scheduler has on
 * its books whenever the story's clock moves.
 */
final class HistoryCheck implements AutoCloseable {
  private static final Logger HISTORY = Logger.getLogger("io.heddle.rm.history");

  private record InQueue(String job, String queue) {}

  private final Stage stage;
  private final Queue<String> written = new ConcurrentLinkedQueue<>();
  private final Appender appender = new Appender();
  private final Map<InQueue, Long> mbSeconds = new HashMap<>();
  private final Map<String, Long> waitedSeconds = new HashMap<>();
  private final Set<String> ended = new HashSet<>();
  private final Set<ContainerId> beforeRestart = new HashSet<>();
  private final Set<ContainerId> seen = new HashSet<>();
  private long restartedAt;
  private boolean ranHeddle;

  HistoryCheck(Stage stage) {
    this.stage = stage;
  }

  void listen() {
    ranHeddle = stage.isHeddle() && !OtherPlugin.isInUse();
    HISTORY.setLevel(Level.INFO);
    HISTORY.setAdditivity(false);
    HISTORY.addAppender(appender);
  }

  void restarted() {
    beforeRestart.addAll(seen);
    restartedAt = stage.seconds();
  }

  /** Comes before the clock moves on by so many seconds. */
  void pass(long span) {
    if (!stage.isHeddle()) {
      return;
    }
    for (SchedulerApplication<FiCaSchedulerApp> known :
        stage.scheduler().getSchedulerApplications().values()) {
      FiCaSchedulerApp app = known.getCurrentAppAttempt();
      if (app == null) {
        continue;
      }
      String job = app.getApplicationId().toString();
      InQueue account = new InQueue(job, ((CSQueue) known.getQueue()).getQueuePath());
      for (RMContainer container : app.getLiveContainers()) {
        seen.add(container.getContainerId());
        // A node that is late to come back after a restart has run its containers all along.
        long unseen =
            beforeRestart.remove(container.getContainerId()) ? stage.seconds() - restartedAt : 0;
        mbSeconds.merge(
            account, container.getAllocatedResource().getMemorySize() * (span + unseen), Long::sum);
      }
      boolean waits =
          app.getSchedulerKeys().stream().anyMatch(key -> app.getOutstandingAsksCount(key) > 0);
      waitedSeconds.merge(job, waits ? span : 0, Long::sum);
    }
  }

  /** Comes before Heddle's last ResourceManager stops. */
  void noteEnds() {
    pass(0);
    if (stage.isHeddle()) {
      stage.allJobs().stream()
          .filter(job -> job.app.rmApp().isAppInCompletedStates())
          .forEach(job -> ended.add(job.app.id().toString()));
    }
  }

  /** Comes after it has stopped, and so has written all its lines. */
  void judge() {
    if (!ranHeddle) {
      return;
    }
    Map<String, List<JobLine>> lines =
        written.stream()
            .map(HistoryFormat::read)
            .filter(JobLine.class::isInstance)
            .map(JobLine.class::cast)
            .collect(Collectors.groupingBy(JobLine::id));
    for (Job job : stage.allJobs()) {
      String id = job.app.id().toString();
      List<JobLine> own = lines.getOrDefault(id, List.of());
      long ends = own.stream().filter(JobLine::hasEnded).count();
      if (own.isEmpty() || ends != (ended.contains(id) ? 1 : 0)) {
        stage.ledger.fail(
            Check.EACH_END_HAS_ONE_LINE,
            "%s has %s, and %d of its %d lines say so",
            job.name,
            ended.contains(id) ? "ended" : "not ended",
            ends,
            own.size());
      } else {
        compare(job, new JobRun(own));
      }
    }
  }

  private void compare(Job job, JobRun run) {
    String id = run.last.id();
    Map<String, Long> told = new TreeMap<>();
    run.periods.forEach(
        one -> told.merge(one.queue, Math.round(one.totals.allocatedMbSeconds), Long::sum));
    Map<String, Long> held = new TreeMap<>();
    mbSeconds.forEach(
        (account, amount) ->
            held.merge(account.queue(), account.job().equals(id) ? amount : 0, Long::sum));
    told.values().removeIf(amount -> amount == 0);
    held.values().removeIf(amount -> amount == 0);
    long waited =
        Math.round(run.waitedSeconds.values().stream().mapToDouble(Double::doubleValue).sum());
    if (!told.equals(held) || waited != waitedSeconds.getOrDefault(id, 0L)) {
      stage.ledger.fail(
          Check.HISTORY_ADDS_UP,
          "%s held %s MB-seconds and waited %d s, and its lines say %s and %d s",
          job.name,
          held,
          waitedSeconds.getOrDefault(id, 0L),
          told,
          waited);
    }
  }

  @Override
  public void close() {
    HISTORY.removeAppender(appender);
  }

  private final class Appender extends AppenderSkeleton {
    @Override
    protected void append(LoggingEvent event) {
      written.add(event.getRenderedMessage());
    }

    @Override
    public boolean requiresLayout() {
      return false;
    }

    @Override
    public void close() {
      closed = true;
    }
  }
}
