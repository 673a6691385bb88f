package io.heddle.opportunistic.nm;

import io.heddle.opportunistic.hadoop.Clock;
import io.heddle.opportunistic.hadoop.Reporter;
import java.io.IOException;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.ContainerStateTransitionListener;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerEvent;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerEventType;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerImpl;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports what a NodeManager's containers use, and ends borrowed ones before memory runs out. Name
 * it in {@code yarn.nodemanager.container-state-transition-listener.classes}.
 *
 * <p>It also keeps the NodeManager's proxy and its queue, if it has them, from harming jobs that
 * use neither. An AM that has not opted in to the proxy keeps the ResourceManager's token.
 * Guaranteed containers start, and running ones outlive a restart, as on a NodeManager without a
 * queue.
 */
@InterfaceAudience.Public
public final class OpportunisticListener implements ContainerStateTransitionListener {
  private static final Logger LOG = LoggerFactory.getLogger(OpportunisticListener.class);

  private final Reporter reporter = new Reporter(LOG, Clock.SYSTEM);
  private @Nullable MasterRouting routing;
  private @Nullable QueueAdmission admission;
  private @Nullable UseMonitor monitor;

  /** Called by the NodeManager, once. */
  public OpportunisticListener() {}

  @Override
  public void init(Context context) {
    startRouting(context);
    guarded("drop earlier attempts", () -> EarlierAttempts.dropAll(context.getNMStateStore()));
    guarded("edit heartbeats", () -> HeartbeatRpc.install(context.getConf()));
    guarded("measure use", () -> monitor = UseMonitor.start(context, reporter, Clock.SYSTEM));
    guarded(
        "watch the queue",
        () -> {
          if (QueueAdmission.isNeeded(context.getConf())) {
            admission = new QueueAdmission(context);
          }
        });
    reporter.started("listener", routing + "; " + (admission == null ? "no queue" : "a queue"));
  }

  /**
   * Routes the AMs of a NodeManager whose settings lack this listener, from the next container on.
   * Use and the queue can only be watched from the NodeManager's start.
   */
  static void standIn(Context context) {
    String key = YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS;
    String name = OpportunisticListener.class.getName();
    ContainerStateTransitionListener others = context.getContainerStateTransitionListener();
    if (others == null || context.getConf().getTrimmedStringCollection(key).contains(name)) {
      return;
    }
    LOG.error(
        "{} lacks {}. ApplicationMasters are routed all the same, but a queue on this NodeManager"
            + " can harm containers until you add it",
        key,
        name);

    OpportunisticListener listener = new OpportunisticListener();
    listener.startRouting(context);
    // The dispatcher may be walking the present list, so that one must not change.
    NodeManager.DefaultContainerStateListener all = new NodeManager.DefaultContainerStateListener();
    all.addListener(others);
    all.addListener(listener);
    listener.guarded(
        "route AMs",
        () -> ((NodeManager.NMContext) context).setContainerStateTransitionListener(all));
  }

  private void startRouting(Context context) {
    guarded("route AMs", () -> routing = new MasterRouting(context.getConf(), reporter));
  }

  @Override
  public void preTransition(ContainerImpl container, ContainerState before, ContainerEvent event) {
    MasterRouting current = routing;
    if (current == null) {
      return;
    }
    guarded("route AMs", current::dropAddressForAll);
    if (event.getType() == ContainerEventType.INIT_CONTAINER) {
      guarded("route AMs", () -> current.route(container));
    }
  }

  @Override
  public void postTransition(
      ContainerImpl container, ContainerState before, ContainerState after, ContainerEvent event) {
    UseMonitor measuring = monitor;
    if (measuring != null && before != after) {
      guarded("measure use", () -> measuring.changed(container, after));
    }
    QueueAdmission current = admission;
    // Other events, such as new diagnostics, also come from threads other than the dispatcher's.
    if (current != null
        && (before != after || event.getType() == ContainerEventType.UPDATE_CONTAINER_TOKEN)) {
      guarded("watch the queue", () -> current.changed(container, before, after));
    }
  }

  /** An exception on the dispatcher's thread would end the NodeManager. */
  private void guarded(String task, Step step) {
    try {
      step.run();
    } catch (IOException | RuntimeException | LinkageError e) {
      reporter.fault("Heddle's listener failed to " + task, e);
    }
  }

  private interface Step {
    void run() throws IOException;
  }
}
