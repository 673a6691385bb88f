package io.heddle.rm.queues;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.Resource;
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
    boolean changed;

    Place(FiCaSchedulerApp app, int position, int olderWaiting) {
      this.app = app;
      this.position = position;
      this.olderWaiting = olderWaiting;
    }
  }

  private final WorkRecords records;
  private final String partition;
  private final double room;
  private final Predicate<FiCaSchedulerApp> wanted;
  private final IdentityHashMap<FiCaSchedulerApp, Place> places = new IdentityHashMap<>();
  private final List<Place> changed = new ArrayList<>();
  private final Map<JobRank, FiCaSchedulerApp> order = new TreeMap<>();

  /** Only the applications that are {@code wanted} are ranked and listed. */
  Lineup(WorkRecords records, CSQueue leaf, Limits limits, Predicate<FiCaSchedulerApp> wanted) {
    this.records = records;
    this.partition = limits.partition;
    this.room = roomOf(leaf, limits, records);
    this.wanted = wanted;
    List<FiCaSchedulerApp> admitted = new ArrayList<>();
    QueueOrder.applicationsOf(leaf, partition).forEachRemaining(admitted::add);
    admitted.sort(Comparator.comparing(FiCaSchedulerApp::getApplicationId));
    int waiting = 0;
    for (FiCaSchedulerApp app : admitted) {
      places.put(app, new Place(app, places.size(), waiting));
      changed(app);
      waiting += QueueOrder.hasAsks(app, partition) ? 1 : 0;
    }
  }

  /**
   * What least shares are shares of: what the queue holds, and the idle room within its guarantee.
   * Its first job may be saving that room up.
   */
  private static double roomOf(CSQueue leaf, Limits limits, WorkRecords records) {
    Resource held = limits.used(leaf);
    Resource atHand =
        Resources.componentwiseMin(Resources.add(held, limits.unused()), limits.guarantee(leaf));
    return Math.max(records.sizeOf(held), records.sizeOf(atHand));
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
    for (Place place : changed) {
      if (place.rank != null) {
        order.remove(place.rank);
      }
      place.changed = false;
      place.rank = null;
      if (!place.app.isStopped() && wanted.test(place.app)) {
        place.rank = records.rank(place.app, partition, room, place.olderWaiting, place.position);
        order.put(place.rank, place.app);
      }
    }
    changed.clear();
    return order.values().iterator();
  }
}
