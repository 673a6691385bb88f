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
  final Container container;

  /** Guarded by the {@link UseBook}. */
  final ContainerMeter meter;

  /** Its first process; 0 until that is known, and again when the container is launched anew. */
  volatile int pid;

  /** As of the latest scan; null if that found no process. For the monitor's thread. */
  ProcessTable.@Nullable Tree processes;

  private final OptionalInt borrowedAt;

  // As of the latest scan, so that they hold still during a sort.
  private long ageMillis;
  private boolean leaving;

  WatchedContainer(Container container, boolean recovered, long now) {
    ContainerId id = container.getContainerId();
    this.container = container;
    this.borrowedAt =
        BorrowedTag.priorityIn(container.getContainerTokenIdentifier().getAllcationTags());
    this.meter =
        new ContainerMeter(
            id.getApplicationAttemptId().getAttemptId(), id.getContainerId(), recovered, now);
  }

  void scanned(ProcessTable.@Nullable Tree found, long wallMillis) {
    processes = found;
    ageMillis = wallMillis - container.getContainerStartTime();
    leaving = container.getContainerState() == ContainerState.KILLING;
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
