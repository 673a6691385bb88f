package io.heddle.opportunistic.nm;

import io.heddle.common.hadoop.UseCarrier;
import io.heddle.common.measure.NodeUse;
import io.heddle.opportunistic.hadoop.Clock;
import io.heddle.opportunistic.hadoop.Reporter;
import io.heddle.opportunistic.usage.MachineMemory;
import java.io.File;
import java.io.IOException;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.application.Application;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.application.ApplicationState;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.jspecify.annotations.Nullable;

/**
 * Runs a NodeManager's measuring and its guard on threads of their own, for as long as that
 * NodeManager runs, and puts the results into its calls to the ResourceManager.
 */
final class UseMonitor {
  private static final File PROC = new File("/proc");
  private static final long STARTING_MILLIS = 100;
  private static final long AFTER_FAULT_MILLIS = 1000;
  private static final int SIGNAL_THREADS = 8;

  /** One, except where tests run several NodeManagers in a process. The latest comes first. */
  private static final Deque<UseMonitor> RUNNING = new ConcurrentLinkedDeque<>();

  private final Context context;
  private final Reporter reporter;
  private final long since;
  private final UseBook book = new UseBook();
  private final ThreadPoolExecutor signals =
      new ThreadPoolExecutor(
          SIGNAL_THREADS,
          SIGNAL_THREADS,
          0,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          task -> daemon("signal", task),
          new ThreadPoolExecutor.DiscardPolicy());
  private final TakeBack takeBack;
  private final ContainerWatch containers;
  private final Thread sampler;
  private final Thread counter;

  // For the calls to the ResourceManager.
  private final MachineMemory machine = new MachineMemory(PROC);
  private int lastResponseId = -1;

  private UseMonitor(Context context, Reporter reporter, Clock clock) throws IOException {
    machine.read();
    this.context = context;
    this.reporter = reporter;
    this.since = clock.wallMillis();
    this.takeBack = new TakeBack(context, signals, reporter);
    this.containers = new ContainerWatch(context, PROC, book, takeBack, clock);
    FileWatch files = new FileWatch(context, book, clock);
    this.sampler = daemon("measure", () -> repeat("measure containers", containers::step));
    this.counter = daemon("files", () -> repeat("count files", () -> files.step(unfinished())));
  }

  /**
   * Starts to measure, once the NodeManager has been set up.
   *
   * @throws IOException if this machine has no {@code /proc} to measure by
   */
  static UseMonitor start(Context context, Reporter reporter, Clock clock) throws IOException {
    UseMonitor monitor = new UseMonitor(context, reporter, clock);
    RUNNING.addFirst(monitor);
    // A machine that is short of memory may refuse a new thread, which would end the NodeManager.
    monitor.signals.prestartAllCoreThreads();
    monitor.sampler.start();
    monitor.counter.start();
    return monitor;
  }

  static @Nullable UseMonitor of(NodeId node) {
    return RUNNING.stream()
        .filter(monitor -> node.equals(monitor.context.getNodeId()))
        .findFirst()
        .orElse(null);
  }

  void changed(Container container, ContainerState state) {
    if (containers.changed(container, state)) {
      takeBack.prepare();
      LockSupport.unpark(sampler);
    }
  }

  /** The ResourceManager may be a new one, which has heard nothing yet. */
  synchronized void beforeRegistration(List<NMContainerStatus> statuses) {
    lastResponseId = -1;
    book.reportAgain();
    for (NMContainerStatus one : statuses) {
      if (takeBack.isMislabelled(
          one.getContainerId(),
          one.getContainerState(),
          one.getContainerExitStatus(),
          one.getDiagnostics())) {
        one.setContainerExitStatus(ContainerExitStatus.PREEMPTED);
      }
    }
  }

  /** Adds any news to a heartbeat, and returns what to do once that has been accepted. */
  synchronized Runnable beforeHeartbeat(NodeStatus status) throws IOException {
    for (ContainerStatus one : status.getContainersStatuses()) {
      if (takeBack.isMislabelled(
          one.getContainerId(), one.getState(), one.getExitStatus(), one.getDiagnostics())) {
        one.setExitStatus(ContainerExitStatus.PREEMPTED);
      }
    }
    // The ResourceManager answers a heartbeat that it has had before without reading it.
    boolean repeated = status.getResponseId() == lastResponseId;
    lastResponseId = status.getResponseId();
    if (!book.hasNews()) {
      return () -> {};
    }
    UseBook.Draft draft =
        book.draft(unfinished().stream().map(Application::getAppId).collect(Collectors.toList()));
    // Without the machine's use, lending goes by Hadoop's figures, and not by these containers'.
    boolean guarding = containers.isGuarding();
    NodeUse use = new NodeUse(since, guarding, guarding ? machine.read().usedMb() : 0, draft.uses);
    status.setNodeHealthStatus(UseCarrier.with(status.getNodeHealthStatus(), use));
    return repeated ? () -> {} : draft::delivered;
  }

  /** A finished application stays in the context for as long as its logs are kept. */
  private List<Application> unfinished() {
    return context.getApplications().values().stream()
        .filter(app -> app.getApplicationState() != ApplicationState.FINISHED)
        .collect(Collectors.toList());
  }

  /** The step says how many milliseconds to wait. An exception here would end the NodeManager. */
  private void repeat(String task, Callable<Long> step) {
    for (Service.STATE state = state(); state != Service.STATE.STOPPED; state = state()) {
      long waitMillis = STARTING_MILLIS;
      try {
        waitMillis = state == Service.STATE.STARTED ? step.call() : waitMillis;
      } catch (Exception | LinkageError e) {
        reporter.fault("Heddle's listener failed to " + task, e);
        waitMillis = AFTER_FAULT_MILLIS;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(waitMillis));
    }
    RUNNING.remove(this);
    signals.shutdown();
    takeBack.close();
  }

  private Service.STATE state() {
    Object manager = context.getContainerManager();
    return manager instanceof Service
        ? ((Service) manager).getServiceState()
        : Service.STATE.NOTINITED;
  }

  private static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(task, "heddle-" + name);
    thread.setDaemon(true);
    return thread;
  }
}
