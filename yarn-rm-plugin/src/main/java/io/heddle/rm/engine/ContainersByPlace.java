package io.heddle.rm.engine;

import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * The containers of the applications that have been asked about, by their hosts and racks. It has
 * every guaranteed one. Ends need no report, since Hadoop's books are checked when a place is read.
 */
final class ContainersByPlace {
  private final NodeTable nodes;
  private final Map<FiCaSchedulerApp, Listing> listings = new WeakHashMap<>();

  ContainersByPlace(NodeTable nodes) {
    this.nodes = nodes;
  }

  /** An application's live containers on a host. The list is good until the next call. */
  List<RMContainer> onHost(FiCaSchedulerApp app, String host) {
    return stillLive(app, listingOf(app).byHost.get(host));
  }

  /** Likewise in a rack. */
  List<RMContainer> inRack(FiCaSchedulerApp app, String rack) {
    return stillLive(app, listingOf(app).byRack.get(rack));
  }

  /** No fewer than {@link #inRack}, without a look at any container. */
  int mostInRack(FiCaSchedulerApp app, String rack) {
    return listingOf(app).byRack.getOrDefault(rack, Collections.emptyList()).size();
  }

  private Listing listingOf(FiCaSchedulerApp app) {
    return listings.computeIfAbsent(app, Listing::new);
  }

  private static List<RMContainer> stillLive(
      FiCaSchedulerApp app, @Nullable List<RMContainer> listed) {
    if (listed == null) {
      return Collections.emptyList();
    }
    Map<ContainerId, RMContainer> live = app.getLiveContainersMap();
    listed.removeIf(container -> !live.containsKey(container.getContainerId()));
    return listed;
  }

  void committed(FiCaSchedulerApp app, RMContainer container) {
    Listing listing = listings.get(app);
    if (listing == null) {
      return;
    }
    // A container that is being promoted has had no commit of its own.
    if (--listing.additionsLeft < 0
        || container.getAllocatedSchedulerKey().getContainerToUpdate() != null) {
      listings.remove(app);
    } else {
      listing.add(container);
    }
  }

  /** Containers have been recovered, which takes no commit. */
  void forget() {
    listings.clear();
  }

  private final class Listing {
    private static final int LEAST_ADDITIONS = 32;

    final Map<String, List<RMContainer>> byHost = new HashMap<>();
    final Map<String, List<RMContainer>> byRack = new HashMap<>();

    /** After so many it is made anew, which drops those that ended in places that no one read. */
    int additionsLeft;

    Listing(FiCaSchedulerApp app) {
      additionsLeft = LEAST_ADDITIONS + app.getLiveContainersMap().size();
      app.getLiveContainersMap().values().forEach(this::add);
    }

    void add(RMContainer container) {
      TrackedNode node = nodes.get(container.getAllocatedNode());
      if (node != null) {
        byHost.computeIfAbsent(node.host(), none -> new ArrayList<>(1)).add(container);
        byRack.computeIfAbsent(node.rack(), none -> new ArrayList<>(2)).add(container);
      }
    }
  }
}
