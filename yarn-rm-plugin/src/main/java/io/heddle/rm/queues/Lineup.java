package io.heddle.rm.queues;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Some of one leaf's applications, by their {@link JobRank} in one partition. It follows changes to
 * single applications. Time changes all ranks, so whoever keeps one must soon make another.
 */
final class Lineup {
  private static final class Place {
    final FiCaSchedulerApp app;
    final int position;
    final int olderWaiting;
    @Nullable JobRank rank;
    double untried;
    boolean changed;

    Place(FiCaSchedulerApp app, int position, int olderWaiting) {
      this.app = app;
      this.position = position;
      this.olderWaiting = olderWaiting;
    }
  }

  private final WorkRecords records;
  private final String partition;
  private final String asked;

  /**
   * What least shares are shares of: what the queue holds, and the idle room within its guarantee.
   * Its first job may be saving that room up.
   */
  private final double room;

  /** What the queue holds, and all the idle room that it may take. */
  private final double reach;

  private int waiting;
  private double untried;
  private final Predicate<FiCaSchedulerApp> wanted;
  private final IdentityHashMap<FiCaSchedulerApp, Place> places = new IdentityHashMap<>();
  private final List<Place> changed = new ArrayList<>();
  private final Map<JobRank, FiCaSchedulerApp> order = new TreeMap<>();

  /**
   * Only the applications that are {@code wanted} are ranked and listed. Those with an ask for the
   * partition {@code asked} count as waiting.
   */
  Lineup(
      WorkRecords records,
      CSQueue leaf,
      Limits limits,
      String asked,
      Predicate<FiCaSchedulerApp> wanted) {
    this.asked = asked;
    this.records = records;
    this.partition = limits.partition;
    Resource held = limits.used(leaf);
    Resource atHand = Resources.add(held, limits.unused());
    this.room =
        Math.max(
            records.sizeOf(held),
            records.sizeOf(Resources.componentwiseMin(atHand, limits.guarantee(leaf))));
    this.reach = records.sizeOf(Resources.componentwiseMin(atHand, limits.maximum(leaf)));
    this.wanted = wanted;
    List<FiCaSchedulerApp> admitted = new ArrayList<>();
    QueueOrder.applicationsOf(leaf, partition).forEachRemaining(admitted::add);
    admitted.sort(Comparator.comparing(FiCaSchedulerApp::getApplicationId));
    for (FiCaSchedulerApp app : admitted) {
      places.put(app, new Place(app, places.size(), waiting));
      changed(app);
      waiting += QueueOrder.hasAsks(app, asked) ? 1 : 0;
    }
  }

  void changed(FiCaSchedulerApp app) {
    Place place = places.get(app);
    if (place != null && !place.changed) {
      place.changed = true;
      changed.add(place);
    }
  }

  /** Good until the next call. */
  Iterator<FiCaSchedulerApp> applications() {
    List<JobWork> works = new ArrayList<>(changed.size());
    for (Place place : changed) {
      JobWork work = records.read(place.app);
      works.add(work);
      untried -= place.untried;
      place.untried = place.app.isStopped() ? 0 : work.untried();
      untried += place.untried;
    }
    for (int i = 0; i < changed.size(); i++) {
      Place place = changed.get(i);
      if (place.rank != null) {
        order.remove(place.rank);
      }
      place.changed = false;
      place.rank = null;
      if (!place.app.isStopped() && wanted.test(place.app)) {
        place.rank = rank(place, works.get(i));
        order.put(place.rank, place.app);
      }
    }
    changed.clear();
    return order.values().iterator();
  }

  /** The containers that make up an application's least share: its oldest. */
  Set<RMContainer> leastShareOf(FiCaSchedulerApp app) {
    Place place = places.get(app);
    double left = place == null ? 0 : JobRank.leastShare(room, place.olderWaiting);
    List<RMContainer> oldestFirst = new ArrayList<>(app.getLiveContainers());
    oldestFirst.sort(Comparator.comparing(RMContainer::getContainerId));
    Set<RMContainer> share = new HashSet<>();
    for (RMContainer container : oldestFirst) {
      left -= container.isAMContainer() ? 0 : records.sizeOf(container.getAllocatedResource());
      if (left < 0) {
        break;
      }
      share.add(container);
    }
    return share;
  }

  private JobRank rank(Place place, JobWork work) {
    NextAsk next = records.nextAskOf(place.app, asked);
    JobRank.Standing standing = JobRank.Standing.BY_WORK;
    if (next != null
        && records.lacksShare(
            place.app,
            work,
            next,
            partition,
            JobRank.leastShare(Math.max(room, records.sizeOf(next.size)), place.olderWaiting))) {
      standing = JobRank.Standing.LACKS_SHARE;
    } else if (next != null
        && next.restOfGang.getMemorySize() == 0
        && JobRank.holdsTooMuchUntried(place.untried, untried, reach, waiting)) {
      standing = JobRank.Standing.UNTRIED;
    }
    return new JobRank(
        place.app.getPriority().getPriority(),
        standing,
        records.workLeft(place.app, work, next),
        place.position);
  }
}
