package io.heddle.opportunistic.nm;

import io.heddle.common.borrow.BorrowedTag;
import io.heddle.opportunistic.guard.MemoryGuard;
import io.heddle.opportunistic.usage.ContainerMeter;
import io.heddle.opportunistic.usage.ProcessTable;
import java.util.OptionalInt;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;
import org.jspecify.annotations.Nullable;

/** A container from its launch to its end. */
final class WatchedContainer implements MemoryGuard.Measured {
  /** Hadoop has noticed a process's end well within this time. */
  private static final long HIDDEN_MILLIS = 5000;

  final Container container;

  /** As the dispatcher last told it. Asking the container would wait for that thread's writes. */
  volatile ContainerState state = ContainerState.RUNNING;

  /** Guarded by the {@link UseBook}. */
  final ContainerMeter meter;

  /** Its first process; 0 until that is known. For the monitor's thread. */
  int pid;

  /** As of the latest scan; null if that found no process. For the monitor's thread. */
  ProcessTable.@Nullable Tree processes;

  private final OptionalInt borrowedAt;

  /** When a scan last found it, or had no reason to. */
  private long accountedAt;

  // As of the latest scan, so that they hold still during a sort.
  private long ageMillis;
  private boolean leaving;

  WatchedContainer(Container container, boolean recovered, long now) {
    ContainerId id = container.getContainerId();
    this.container = container;
    this.accountedAt = now;
    this.borrowedAt =
        BorrowedTag.priorityIn(container.getContainerTokenIdentifier().getAllcationTags());
    this.meter =
        new ContainerMeter(
            id.getApplicationAttemptId().getAttemptId(), id.getContainerId(), recovered, now);
  }

  void scanned(ProcessTable.@Nullable Tree found, long wallMillis, long now) {
    processes = found;
    ageMillis = wallMillis - container.getContainerStartTime();
    leaving = state == ContainerState.KILLING;
    if (found != null || pid == 0 || state != ContainerState.RUNNING) {
      accountedAt = now;
    }
  }

  /** Whether it runs on where {@code /proc} does not show it, as under the option hidepid. */
  boolean isHidden(long now) {
    return now - accountedAt > HIDDEN_MILLIS;
  }

  boolean isBorrowed() {
    return borrowedAt.isPresent();
  }

  @Override
  public long usedMb() {
    return processes == null ? 0 : processes.memoryKb / 1024;
  }

  /** One that is being stopped anyway goes first. */
  @Override
  public int applicationPriority() {
    return leaving ? Integer.MIN_VALUE : borrowedAt.orElse(Integer.MAX_VALUE);
  }

  @Override
  public int priority() {
    return container.getPriority().getPriority();
  }

  @Override
  public long ageMillis() {
    return ageMillis;
  }

  @Override
  public boolean isRunning() {
    return processes != null;
  }
}
