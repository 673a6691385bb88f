package io.heddle.rm.queues;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** An application's most urgent ask in one partition, as its least share needs to know it. */
@InterfaceAudience.Private
public final class NextAsk {
  /** Finds it, if there is one. */
  public interface Source {
    @Nullable NextAsk of(FiCaSchedulerApp app, String partition);
  }

  final Resource size;
  private final Priority priority;

  /** When it was made, or last got a container. */
  final long waitingSince;

  /** What its gang lacks; nothing for any other. */
  final Resource restOfGang;

  private @Nullable Boolean noneRunning;

  public NextAsk(Resource size, Priority priority, long waitingSince, Resource restOfGang) {
    this.size = size;
    this.priority = priority;
    this.waitingSince = waitingSince;
    this.restOfGang = restOfGang;
  }

  /** Whether its application has no container of this priority. */
  boolean hasNoneRunning(FiCaSchedulerApp app) {
    if (noneRunning == null) {
      noneRunning =
          app.getLiveContainersMap().values().stream()
              .noneMatch(
                  one -> priority.equals(one.getAllocatedPriority()) && !one.isAMContainer());
    }
    return noneRunning;
  }
}
