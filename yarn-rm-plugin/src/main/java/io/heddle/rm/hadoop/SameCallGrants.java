package io.heddle.rm.hadoop;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** The second half of an allocate call: collecting what a pass has placed since the first. */
@InterfaceAudience.Private
public final class SameCallGrants {
  private SameCallGrants() {}

  /** The reply so far, plus the new containers, their NodeManagers' tokens and a fresh headroom. */
  public static Allocation addNewGrants(
      Allocation reply, FiCaSchedulerApp app, IntConsumer counter) {
    app.getWriteLock().lock();
    try {
      if (app.isStopped()) {
        return reply;
      }
      List<Container> granted = app.pullNewlyAllocatedContainers();
      List<Container> increased = app.pullNewlyIncreasedContainers();
      List<Container> promoted = app.pullNewlyPromotedContainers();
      int count = granted.size() + increased.size() + promoted.size();
      if (count == 0) {
        return reply;
      }
      counter.accept(count);
      Resource headroom = app.getHeadroom();
      app.setApplicationHeadroomForMetrics(headroom);
      return new Allocation(
          join(reply.getContainers(), granted),
          headroom,
          reply.getStrictContainerPreemptions(),
          reply.getContainerPreemptions(),
          reply.getResourcePreemptions(),
          join(reply.getNMTokens(), app.pullUpdatedNMTokens()),
          join(reply.getIncreasedContainers(), increased),
          reply.getDecreasedContainers(),
          join(reply.getPromotedContainers(), promoted),
          reply.getDemotedContainers(),
          reply.getPreviousAttemptContainers(),
          reply.getRejectedRequest());
    } finally {
      app.getWriteLock().unlock();
    }
  }

  private static <T> List<T> join(@Nullable List<T> first, List<T> second) {
    if (first == null || first.isEmpty()) {
      return second;
    }
    List<T> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }
}
