package io.heddle.rm.feature.lending;

import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.TrackedNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;

/** The containers of one node whose use says nothing yet. */
final class YoungContainers {
  final Arrivals arrivals = new Arrivals();
  private final TrackedNode node;
  private final Clock clock;
  private final List<Young> all = new ArrayList<>();

  YoungContainers(TrackedNode node, Clock clock) {
    this.node = node;
    this.clock = clock;
  }

  Room sum(long warmUpMillis) {
    if (!arrivals.takeEach(this::add)) {
      Set<RMContainer> known =
          all.stream().map(young -> young.container).collect(Collectors.toSet());
      node.node.getCopiedListOfRunningContainers().stream()
          .filter(one -> !known.contains(one))
          .forEach(this::add);
    }
    if (all.isEmpty()) {
      return Room.NONE;
    }
    long now = clock.wallMillis();
    all.removeIf(young -> young.isOver(warmUpMillis, now));
    Room sum = Room.NONE;
    for (Young young : all) {
      sum = sum.plus(young.size);
    }
    return sum;
  }

  private void add(RMContainer container) {
    all.add(new Young(container));
  }

  private final class Young {
    final RMContainer container;
    final Room size;

    /** When it was last seen granted but not started. An AM may hold a grant for minutes. */
    private long unstartedAt = Long.MIN_VALUE;

    Young(RMContainer container) {
      this.container = container;
      this.size = NodeWatch.roomOf(container.getAllocatedResource());
    }

    boolean isOver(long warmUpMillis, long now) {
      RMContainerState state = container.getState();
      if (state == RMContainerState.ALLOCATED || state == RMContainerState.ACQUIRED) {
        unstartedAt = now;
        return false;
      }
      return state != RMContainerState.RUNNING
          || now >= Math.max(unstartedAt, clock.startOf(container)) + warmUpMillis;
    }
  }
}
