package io.heddle.tools.cluster.sim;

import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.event.AsyncDispatcher;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventDispatcher;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEvent;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEventType;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;

/**
 * Hadoop's ResourceManager on its usual threads, with three changes: its dispatchers can be waited
 * for, it launches AMs on synthetic nodes without a connection, and its web server is optional.
 */
class SimResourceManager extends ResourceManager {
  /** It would announce each of its parts on the terminal. A logger that no one holds is lost. */
  private static final Logger JERSEY = Logger.getLogger("com.sun.jersey");

  final boolean web;
  private final SimCluster cluster;
  private volatile EventBacklog backlog = new EventBacklog();
  private volatile Runnable heartbeatProbe = () -> {};

  SimResourceManager(SimCluster cluster, boolean web) {
    this.cluster = cluster;
    this.web = web;
  }

  /** The ResourceManager that takes over once this one has stopped. */
  SimResourceManager successor() {
    return new SimResourceManager(cluster, web);
  }

  void beforeEachHeartbeat(Runnable probe) {
    heartbeatProbe = probe;
  }

  void drain() {
    backlog.awaitEmpty();
  }

  @Override
  protected Dispatcher createDispatcher() {
    // A transition to standby drops the old dispatchers with whatever they held.
    backlog = new EventBacklog();
    return new CentralDispatcher(backlog);
  }

  @Override
  protected EventHandler<SchedulerEvent> createSchedulerEventDispatcher() {
    EventBacklog counted = backlog;
    ResourceScheduler target = getResourceScheduler();
    EventHandler<SchedulerEvent> handler =
        event -> {
          if (event instanceof NodeUpdateSchedulerEvent) {
            heartbeatProbe.run();
          }
          handle(target, event, counted);
          counted.remove();
        };
    return new EventDispatcher<>(handler, "SchedulerEventDispatcher") {
      @Override
      public void handle(SchedulerEvent event) {
        counted.add();
        super.handle(event);
      }
    };
  }

  @Override
  protected ApplicationMasterLauncher createAMLauncher() {
    RMContext context = getRMContext();
    return new ApplicationMasterLauncher(context) {
      @Override
      public synchronized void handle(AMLauncherEvent event) {
        if (event.getType() != AMLauncherEventType.LAUNCH) {
          return;
        }
        RMAppAttemptImpl attempt = (RMAppAttemptImpl) event.getAppAttempt();
        ApplicationAttemptId id = attempt.getAppAttemptId();
        attempt.setAMRMToken(context.getAMRMTokenSecretManager().createAndGetAMRMToken(id));
        cluster.launch(attempt.getMasterContainer());
        context
            .getDispatcher()
            .getEventHandler()
            .handle(new RMAppAttemptEvent(id, RMAppAttemptEventType.LAUNCHED));
      }
    };
  }

  @Override
  protected void startWepApp() {
    if (web) {
      JERSEY.setLevel(Level.WARNING);
      super.startWepApp();
    }
  }

  private static <T extends Event<?>> void handle(
      EventHandler<T> handler, T event, EventBacklog backlog) {
    try {
      handler.handle(event);
    } catch (RuntimeException | Error e) {
      backlog.fail(e);
    }
  }

  @SuppressWarnings({"rawtypes", "unchecked"}) // Hadoop's signatures are raw.
  private static final class CentralDispatcher extends AsyncDispatcher {
    private final EventBacklog backlog;
    private final EventHandler<Event> counting;

    CentralDispatcher(EventBacklog backlog) {
      super("RM Event dispatcher");
      this.backlog = backlog;
      EventHandler<Event> queue = super.getEventHandler();
      counting =
          event -> {
            backlog.add();
            queue.handle(event);
          };
    }

    @Override
    public EventHandler<Event> getEventHandler() {
      return counting;
    }

    @Override
    public void register(Class<? extends Enum> type, EventHandler handler) {
      super.register(type, event -> handle(handler, event, backlog));
    }

    @Override
    protected void dispatch(Event event) {
      super.dispatch(event);
      backlog.remove();
    }
  }
}
