package io.heddle.rm.feature.sharing;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.engine.RoomReasons;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.Pool;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.AskState;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.queues.QueueOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * In a non-exclusive partition, Hadoop charges containers without a label to their queue and user,
 * but holds only labelled asks to those limits. So each container that ends would be replaced by
 * one without a label, and the labelled asks would never get back in. This holds the others back
 * for as long as containers keep ending there.
 */
@InterfaceAudience.Private
public final class SharedPartitions implements Feature {
  /** The most applications whose labelled asks are looked at for one container. */
  private static final int MOST_APPLICATIONS = 32;

  private final Asks asks;
  private final Demand demand;
  private final LimitsSource limits;
  private final Clock clock;

  /**
   * When a leaf's container, or an application's labelled one, last ended in a labelled partition.
   * Written without the lock.
   */
  private final Map<List<Object>, Long> lastEnds = new ConcurrentHashMap<>();

  /** By leaf, user, size and partition, for the turns between two grants. */
  private final Map<List<Object>, Boolean> verdicts = new HashMap<>();

  /** Finding that out reads all containers without a label, and their grants do not change it. */
  private final Map<AskState, Long> beyondLimitsUntil = new WeakHashMap<>();

  private volatile long patienceMillis;

  public SharedPartitions(Asks asks, Demand demand, LimitsSource limits, Clock clock) {
    this.asks = asks;
    this.demand = demand;
    this.limits = limits;
    this.clock = clock;
  }

  @Override
  public void configure(SchedulerSettings settings) {
    patienceMillis = settings.reservationPatience.toMillis();
    lastEnds.clear();
  }

  @Override
  public void exited(RMContainer container, int exitStatus) {
    String partition = asks.partitionOf(container);
    FiCaSchedulerApp app = partition.isEmpty() ? null : asks.applicationOf(container);
    if (app != null) {
      noteEnd(app.getQueue(), partition);
      if (partition.equals(container.getNodeLabelExpression())) {
        noteEnd(app.getApplicationId(), partition);
      }
    }
  }

  private void noteEnd(Object owner, String partition) {
    long now = clock.millis();
    if (lastEnds.put(Arrays.asList(owner, partition), now) == null) {
      lastEnds.values().removeIf(end -> now - end > patienceMillis);
    }
  }

  private boolean endedLately(Object owner, Partition partition, long now) {
    Long lastEnd = lastEnds.get(Arrays.asList(owner, partition.name()));
    return lastEnd != null && now - lastEnd <= patienceMillis;
  }

  @Override
  public @Nullable Wait objection(Ask ask, Pool pool, long now) {
    return objection(ask, pool, now, new HashMap<>());
  }

  @Override
  public @Nullable Wait admit(Ask ask, Pool pool, long now) {
    return objection(ask, pool, now, verdicts);
  }

  private @Nullable Wait objection(Ask ask, Pool pool, long now, Map<List<Object>, Boolean> known) {
    if (!(pool instanceof Partition) || pool.name().equals(ask.partition())) {
      return null;
    }
    Partition partition = (Partition) pool;
    boolean keepsOut =
        endedLately(ask.app.getQueue(), partition, now)
            && known.computeIfAbsent(
                Arrays.asList(ask.app.getQueue(), ask.user(), ask.resource, partition),
                none -> new Comparison(ask, partition, now).keepsAnyOut());
    // Nothing announces that the labelled ask has stopped waiting, so this one stays awake.
    return keepsOut
        ? Wait.until(
            now, Wait.Kind.HELD_BACK, partition, () -> RoomReasons.savedForOwnAsks(partition))
        : null;
  }

  @Override
  public void beforePass(long now) {
    verdicts.clear();
  }

  @Override
  public void took(
      FiCaSchedulerApp app, TrackedNode node, @Nullable RMContainer container, long now) {
    verdicts.clear();
  }

  /** One ask without a label, against the labelled ones that share a limit with it. */
  private final class Comparison {
    private final Ask unlabelled;
    private final Partition partition;
    private final long now;
    private final Limits own;
    private final Map<CSQueue, Resource> sharedBelow = new HashMap<>();

    Comparison(Ask unlabelled, Partition partition, long now) {
      this.unlabelled = unlabelled;
      this.partition = partition;
      this.now = now;
      this.own = limits.inHadoop(partition.name());
    }

    boolean keepsAnyOut() {
      List<FiCaSchedulerApp> waiting = new ArrayList<>();
      CSQueue done = null;
      for (CSQueue queue = leafOf(unlabelled);
          queue.getParent() != null;
          queue = queue.getParent()) {
        gather(queue, done, waiting);
        done = queue;
      }
      return waiting.stream().anyMatch(this::keepsOut);
    }

    private void gather(CSQueue queue, @Nullable CSQueue except, List<FiCaSchedulerApp> waiting) {
      if (queue.equals(except) || !QueueOrder.hasAsks(queue, partition.name())) {
        return;
      } else if (queue.getChildQueues() != null) {
        queue.getChildQueues().forEach(child -> gather(child, except, waiting));
        return;
      }
      Iterator<FiCaSchedulerApp> apps = QueueOrder.applicationsOf(queue, partition.name());
      while (apps.hasNext() && waiting.size() < MOST_APPLICATIONS) {
        FiCaSchedulerApp app = apps.next();
        if (QueueOrder.hasAsks(app, partition.name())) {
          waiting.add(app);
        }
      }
    }

    /** An ask that fills its limit by itself needs that back as its own containers end. */
    private boolean keepsOut(FiCaSchedulerApp app) {
      return asks.of(app).stream()
          .filter(ask -> ask.wanted() > 0 && ask.partition().equals(partition.name()))
          .limit(1)
          .anyMatch(
              ask ->
                  wouldMeetACommonLimit(ask)
                      && (endedLately(app.getApplicationId(), partition, now)
                          || isWithinLimitsAlone(ask))
                      && demand.waitsForRoom(ask, partition, now));
    }

    /** Whether a limit would refuse the labelled ask once the other had its container. */
    private boolean wouldMeetACommonLimit(Ask labelled) {
      Resource both = Resources.add(labelled.resource, unlabelled.resource);
      for (CSQueue queue = leafOf(labelled); queue.getParent() != null; queue = queue.getParent()) {
        if (isBelow(leafOf(unlabelled), queue) && !own.fits(both, own.headroom(queue))) {
          return true;
        }
      }
      return leafOf(labelled).equals(leafOf(unlabelled))
          && labelled.user().equals(unlabelled.user())
          && isBeyondUserLimit(
              labelled, Resources.add(own.usedByUser(labelled.app), unlabelled.resource));
    }

    /** Whether it would pass all its limits if no container without a label ran there. */
    private boolean isWithinLimitsAlone(Ask labelled) {
      if (beyondLimitsUntil.getOrDefault(labelled.state(), now) > now) {
        return false;
      }
      boolean within = countsAsWithinLimits(labelled);
      if (!within) {
        beyondLimitsUntil.put(labelled.state(), now + Wait.REFUSAL_MILLIS);
      }
      return within;
    }

    private boolean countsAsWithinLimits(Ask labelled) {
      for (CSQueue queue = leafOf(labelled); queue.getParent() != null; queue = queue.getParent()) {
        if (!own.fits(labelled.resource, Resources.add(own.headroom(queue), sharedBy(queue)))) {
          return false;
        }
      }
      Resource used = Resources.clone(own.usedByUser(labelled.app));
      QueueGetters.unlabelledIn(leafOf(labelled), partition.name()).stream()
          .filter(
              one -> {
                FiCaSchedulerApp app = asks.applicationOf(one);
                return app != null && app.getUser().equals(labelled.app.getUser());
              })
          .forEach(one -> Resources.subtractFrom(used, one.getAllocatedOrReservedResource()));
      return Limits.mayAccess(leafOf(labelled), partition.name())
          && !isBeyondUserLimit(labelled, used);
    }

    private boolean isBeyondUserLimit(Ask ask, Resource used) {
      return own.isBelow(
          own.userLimit(ask.app, SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY), used);
    }

    private Resource sharedBy(CSQueue queue) {
      Resource known = sharedBelow.get(queue);
      if (known != null) {
        return known;
      }
      Resource sum = Resources.createResource(0, 0);
      if (queue.getChildQueues() == null) {
        QueueGetters.unlabelledIn(queue, partition.name())
            .forEach(one -> Resources.addTo(sum, one.getAllocatedOrReservedResource()));
      } else {
        queue.getChildQueues().forEach(child -> Resources.addTo(sum, sharedBy(child)));
      }
      sharedBelow.put(queue, sum);
      return sum;
    }
  }

  private static CSQueue leafOf(Ask ask) {
    return (CSQueue) ask.app.getQueue();
  }

  private static boolean isBelow(@Nullable CSQueue leaf, CSQueue queue) {
    return leaf != null && (leaf.equals(queue) || isBelow(leaf.getParent(), queue));
  }
}
