package io.heddle.rm.feature.usage;

import io.heddle.common.log.LogText;
import io.heddle.common.measure.NodeUse;
import io.heddle.rm.engine.AskHook;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.history.Asked;
import io.heddle.rm.history.Job;
import io.heddle.rm.history.KnownJobs;
import io.heddle.rm.history.Role;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.report.Failures;
import io.heddle.rm.report.RepeatedTask;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.event.RMAppAttemptContainerFinishedEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an {@link Account} for each application, from its submission to its end. A grant, an end or
 * a change of an ask costs a few look-ups. All else is done on a thread of its own, or for a caller
 * of the page, and never under the scheduler's lock.
 */
@InterfaceAudience.Private
public final class Accounting implements Feature {
  private static final long WRITE_MILLIS = 1000;
  private static final int WRITES_PER_REVIEW = 5;

  /** The causes of waits for which the scheduler itself may have no ask. */
  private static final List<Cause> WITHOUT_ASK =
      Arrays.asList(Cause.OPPORTUNISTIC, Cause.PROCESSOR);

  private final CapacityScheduler scheduler;
  private final Clock clock;
  private final Accounts accounts;
  private final ContainerNews containers;
  private final NodeReports reports;
  private final HistoryLog log;
  private final QueueGauges gauges = new QueueGauges();
  private final Failures failures;
  private final RepeatedTask timer;
  private int writes;

  public Accounting(CapacityScheduler scheduler, SchedulerMetrics metrics, Clock clock) {
    this.scheduler = scheduler;
    this.clock = clock;
    this.accounts =
        new Accounts(
            clock::wallMillis, () -> scheduler.getMinimumResourceCapability().getMemorySize());
    this.containers = new ContainerNews(scheduler, accounts.running, clock);
    this.reports =
        new NodeReports(accounts.running, id -> containers.seen(scheduler.getRMContainer(id)));
    this.log = new HistoryLog(metrics);
    this.failures =
        new Failures(
            metrics.counter("UsageFailures", "Counts of jobs' use that threw"), clock::millis);
    this.timer = new RepeatedTask("heddle-usage", "count jobs' use", clock::millis);
    HistoryLog.keepOutImitations();
    metrics.addRecords(gauges::addTo);
    EventHandler<RMAppAttemptEvent> ends =
        event -> {
          if (event instanceof RMAppAttemptContainerFinishedEvent) {
            safely(
                () ->
                    containers.ended(
                        ((RMAppAttemptContainerFinishedEvent) event).getContainerStatus()));
          }
        };
    scheduler.getRMContext().getDispatcher().register(RMAppAttemptEventType.class, ends);
  }

  public KnownJobs jobs() {
    return accounts;
  }

  /** A fault in counting must cost no job its container, nor end a dispatcher. */
  private void safely(Runnable count) {
    try {
      count.run();
    } catch (RuntimeException | LinkageError e) {
      failures.report(() -> "Heddle could not count a job's use", e);
    }
  }

  @Override
  public void start() {
    timer.start(this::tick, WRITE_MILLIS);
  }

  /** The next ResourceManager counts on from these lines. */
  @Override
  public void stop() {
    timer.stop();
    safely(
        () -> {
          long now = clock.wallMillis();
          for (Account account : accounts.running.values()) {
            account.writeIfOlder(Long.MIN_VALUE, now, log);
            log.flush();
          }
          log.flush();
          accounts.running.clear();
        });
  }

  private void tick() {
    log.flush();
    if (writes++ % WRITES_PER_REVIEW == 0) {
      accounts.running.forEach(this::review);
      reports.forgetSilent(clock.wallMillis());
      gauges.update(
          scheduler.getCapacitySchedulerQueueManager().getQueues().values(),
          accounts.running.values(),
          clock.wallMillis());
    }
  }

  private void review(ApplicationId id, Account account) {
    SchedulerApplication<FiCaSchedulerApp> known = scheduler.getSchedulerApplications().get(id);
    FiCaSchedulerApp app = known == null ? null : known.getCurrentAppAttempt();
    int counted;
    synchronized (account) {
      account.containers.forgetStopped(clock.wallMillis());
      counted = account.containers.count();
    }
    if (app != null && app.getLiveContainersMap().size() != counted) {
      Set<Long> live = containers.read(app, account);
      synchronized (account) {
        account.containers.keepOnly(live, clock.wallMillis());
      }
    }
    account.writeIfOlder(Account.LINE_MILLIS, clock.wallMillis(), log);
  }

  /** Hadoop's application may be read only here, where the scheduler's lock is not held. */
  @Override
  public void beforeEvent(SchedulerEvent event) {
    if (event instanceof AppAddedSchedulerEvent) {
      AppAddedSchedulerEvent added = (AppAddedSchedulerEvent) event;
      safely(() -> open(added.getApplicationId(), added.getIsAppRecovering()));
    } else if (event instanceof AppRemovedSchedulerEvent) {
      safely(() -> close((AppRemovedSchedulerEvent) event));
    }
  }

  private void open(ApplicationId id, boolean recovered) {
    RMApp app = scheduler.getRMContext().getRMApps().get(id);
    if (app != null && !accounts.running.containsKey(id)) {
      Job job =
          new Job(
              id.toString(),
              app.getUser(),
              StringUtils.defaultString(app.getName()),
              StringUtils.defaultString(app.getApplicationType()),
              app.getApplicationTags(),
              app.getSubmitTime());
      // Until a queue has accepted it, this is a user's text too.
      String queue = LogText.printable(StringUtils.defaultString(app.getQueue()));
      Account account = new Account(job, queue, recovered, clock.wallMillis());
      // Hadoop drops this once the application has ended.
      ContainerLaunchContext master = app.getApplicationSubmissionContext().getAMContainerSpec();
      if (master != null) {
        account.viewableBy(
            master.getApplicationACLs().getOrDefault(ApplicationAccessType.VIEW_APP, ""));
      }
      accounts.running.put(id, account);
    }
  }

  private void close(AppRemovedSchedulerEvent event) {
    ApplicationId id = event.getApplicationID();
    // One may fail before the scheduler has heard of it.
    open(id, false);
    Account account = accounts.running.get(id);
    if (account != null) {
      RMApp app = scheduler.getRMContext().getRMApps().get(id);
      FinalApplicationStatus own = app == null ? null : app.getFinalApplicationStatus();
      String state =
          event.getFinalState() != RMAppState.FINISHED
              ? event.getFinalState().name()
              : own == null || own == FinalApplicationStatus.UNDEFINED ? "ENDED" : own.name();
      accounts.retire(id, account, account.close(state, clock.wallMillis(), log));
    }
  }

  @Override
  public void onEvent(SchedulerEvent event, Runnable next) {
    if (event instanceof AppAttemptRemovedSchedulerEvent) {
      ApplicationAttemptId attempt =
          ((AppAttemptRemovedSchedulerEvent) event).getApplicationAttemptID();
      readContainers(scheduler.getApplicationAttempt(attempt));
      next.run();
      update(attempt.getApplicationId(), account -> account.waits.closeAll(clock.wallMillis()));
      return;
    }
    next.run();
    if (event instanceof AppAddedSchedulerEvent) {
      ApplicationId id = ((AppAddedSchedulerEvent) event).getApplicationId();
      withQueue(id, Account::placedIn);
    } else if (event instanceof AppAttemptAddedSchedulerEvent) {
      ApplicationAttemptId attempt =
          ((AppAttemptAddedSchedulerEvent) event).getApplicationAttemptId();
      update(attempt.getApplicationId(), account -> account.attemptBegan(attempt.getAttemptId()));
    } else if (event instanceof NodeAddedSchedulerEvent) {
      NodeAddedSchedulerEvent added = (NodeAddedSchedulerEvent) event;
      if (added.getContainerReports() != null) {
        safely(
            () ->
                containers.recovered(
                    added.getAddedRMNode().getNodeID(), added.getContainerReports()));
      }
    }
  }

  @Override
  public void moved(ApplicationId id) {
    withQueue(id, (account, path) -> account.moveTo(path, clock.wallMillis(), log));
  }

  private void withQueue(ApplicationId id, BiConsumer<Account, String> change) {
    SchedulerApplication<FiCaSchedulerApp> known = scheduler.getSchedulerApplications().get(id);
    if (known != null) {
      String path = ((CSQueue) known.getQueue()).getQueuePath();
      update(id, account -> change.accept(account, path));
    }
  }

  private void update(ApplicationId id, Consumer<Account> change) {
    Account account = accounts.running.get(id);
    if (account != null) {
      synchronized (account) {
        safely(() -> change.accept(account));
      }
    }
  }

  @Override
  public void committed(FiCaSchedulerApp app, RMContainer container) {
    safely(() -> containers.committed(app, container));
  }

  @Override
  public void beforeOpportunisticEnd(RMContainer container) {
    safely(() -> containers.seen(container));
  }

  @Override
  public void mayHaveResized(FiCaSchedulerApp app) {
    readContainers(app);
  }

  private void readContainers(@Nullable FiCaSchedulerApp app) {
    Account account = app == null ? null : accounts.running.get(app.getApplicationId());
    if (app != null && account != null) {
      safely(() -> containers.read(app, account));
    }
  }

  @Override
  public void useReported(NodeId node, NodeUse use) {
    safely(() -> reports.take(node, use, clock.wallMillis()));
  }

  @Override
  public void askChanged(AskHook ask, int more) {
    SchedulerRequestKey key = ask.key();
    PendingAsk wanted = ask.total();
    String partition = StringUtils.defaultString(ask.getPrimaryRequestedNodePartition());
    boolean master =
        ContainerNews.isMaster(scheduler.getApplicationAttempt(ask.attempt()), key.getPriority());
    update(
        ask.attempt().getApplicationId(),
        account -> {
          long now = clock.wallMillis();
          int priority = key.getPriority().getPriority();
          account.asks.add(
              new Asked(
                  now,
                  Role.of(account.job.type, master, priority),
                  ContainerNews.sizeOf(wanted.getPerAllocationResource()),
                  more,
                  priority,
                  partition));
          if (wanted.getCount() > 0) {
            account.waits.opened(key, now);
          } else {
            account.waits.closed(key, now);
          }
        });
  }

  @Override
  public void askServed(AskHook ask) {
    update(
        ask.attempt().getApplicationId(),
        account -> account.waits.closed(ask.key(), clock.wallMillis()));
  }

  @Override
  public void surveyed(Map<ApplicationId, Cause> waiting) {
    for (ApplicationId id : accounts.running.keySet()) {
      Cause cause = waiting.get(id);
      update(
          id,
          account ->
              account.waits.surveyed(
                  cause == null ? null : cause.key,
                  WITHOUT_ASK.contains(cause),
                  clock.wallMillis()));
    }
  }
}
