package io.heddle.opportunistic.nm;

import io.heddle.common.borrow.BorrowedTag;
import io.heddle.opportunistic.hadoop.Reporter;
import io.heddle.opportunistic.usage.ProcessTable;
import java.io.IOException;
import java.util.concurrent.Executor;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.server.nodemanager.ContainerExecutor;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.executor.ContainerSignalContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends a borrowed container at once, as preempted.
 *
 * <p>Hadoop's own kill begins with SIGTERM and a wait, so this sends SIGKILL beside it. Hadoop
 * gives the process's exit status for a container that it has recovered, and for any victim after
 * its next restart. It does store the diagnostics, so those are what marks a victim.
 */
final class TakeBack {
  private static final Logger LOG = LoggerFactory.getLogger(OpportunisticListener.class);

  /** The state store holds this text, so it must never change. */
  private static final String MARK =
      "Container preempted by its NodeManager: it ran in lent room, which the node needs back";

  private final Context context;
  private final Executor signals;
  private final Reporter reporter;
  private final KillShell shell = new KillShell();

  /** Each signal starts a process, so they are sent side by side on {@code signals}. */
  TakeBack(Context context, Executor signals, Reporter reporter) {
    this.context = context;
    this.signals = signals;
    this.reporter = reporter;
  }

  /** To be called as long as any container is borrowed, while there is still time and memory. */
  void prepare() {
    if (shell.isOpen()) {
      return;
    }
    signals.execute(
        () -> {
          try {
            shell.open();
          } catch (IOException e) {
            reporter.fault("Heddle's listener failed to start the shell for its signals", e);
          }
        });
  }

  void close() {
    shell.close();
  }

  void end(WatchedContainer victim, String why) {
    Container container = victim.container;
    long usedMb = victim.usedMb();
    // The dispatcher gets this before it can get the process's exit.
    container.sendKillEvent(ContainerExitStatus.PREEMPTED, MARK);
    ProcessTable.Tree processes = victim.processes;
    if (processes != null) {
      try {
        shell.kill(processes.pids);
      } catch (IOException e) {
        LOG.debug("Leaving {} to the executor's signal", container, e);
      }
      processes.groups.forEach(group -> signals.execute(() -> kill(container, group)));
    }
    // A slow disk must not hold up the next victim.
    signals.execute(() -> LOG.info("Taking back {}, which uses {} MB: {}", container, usedMb, why));
  }

  /** Whether a container's status must be changed to say that it was preempted. */
  boolean isMislabelled(
      ContainerId id, ContainerState state, int exitStatus, @Nullable String diagnostics) {
    if (state != ContainerState.COMPLETE
        || exitStatus == ContainerExitStatus.SUCCESS
        || diagnostics == null
        || !diagnostics.contains(MARK)) {
      return false;
    }
    // Diagnostics also hold what a process has printed.
    Container container = context.getContainers().get(id);
    return container != null
        && BorrowedTag.isAmong(container.getContainerTokenIdentifier().getAllcationTags());
  }

  /** Slower than the shell, but reaches other users' processes, and those born since the scan. */
  private void kill(Container container, int group) {
    try {
      context
          .getContainerExecutor()
          .signalContainer(
              new ContainerSignalContext.Builder()
                  .setContainer(container)
                  .setUser(container.getUser())
                  .setPid(String.valueOf(group))
                  .setSignal(ContainerExecutor.Signal.KILL)
                  .build());
    } catch (IOException | RuntimeException e) {
      reporter.fault("Heddle's listener failed to signal a borrowed container", e);
    }
  }
}
