package io.heddle.opportunistic.rm;

import io.heddle.opportunistic.model.NodeLoad;
import io.heddle.opportunistic.model.Sample;
import io.heddle.opportunistic.model.Site;
import io.heddle.opportunistic.model.Size;
import io.heddle.opportunistic.placement.Rotation;
import io.heddle.opportunistic.wire.Call;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/**
 * Picks the nodes whose load a reply describes. Calls get different nodes in turn, so NodeManagers
 * that decide at the same moment seldom look at the same ones. A call's work is bounded by the
 * sample's size, but for one pass over the nodes after some have joined or left. Thread-safe.
 */
final class Sampler {
  /** Nodes that a call checks for a new label or rack: more if its attempt is short of room. */
  private static final int SWEEP = 1;

  private static final int SWEEP_WHEN_SHORT = 32;

  /** Nodes read between two looks at whether the sample is large enough. */
  private static final int STEP = 8;

  private static final int MAX_PARTITIONS = 8;

  // Prefixes keep a partition apart from a host of the same name.
  private static final String PLACE = "@";
  private static final String PARTITION = "#";
  private static final String NON_EXCLUSIVE = "+";

  private final Map<NodeId, RMNode> cluster;
  private final CapacityScheduler scheduler;
  private final NodeLoads loads;
  private final int sampleSize;
  private final Rotation<NodeId> rotation = new Rotation<>();
  private Iterator<NodeId> sweep = Collections.emptyIterator();
  private int knownNodeCount;

  Sampler(RMContext context, CapacityScheduler scheduler, NodeLoads loads, int sampleSize) {
    this.cluster = context.getRMNodes();
    this.scheduler = scheduler;
    this.loads = loads;
    this.sampleSize = sampleSize;
  }

  /**
   * Takes a sample.
   *
   * @param chosen the nodes of this call's proposals, which are always included
   * @param places hosts and racks to include, as far as the limit allows
   * @param partitions where the rest of the sample should come from
   * @param typical a container's size, to tell which nodes have the most room
   * @param enough the idle places for such containers after which no more nodes need be read
   */
  Sample sample(
      Map<NodeId, NodeLoad> chosen,
      List<String> places,
      Set<String> partitions,
      Size typical,
      double enough) {
    if (cluster.size() <= sampleSize) {
      return new Sample(loadsOf(cluster.keySet()), true);
    }
    Set<NodeId> seen = new LinkedHashSet<>();
    refresh(Double.isInfinite(enough) ? SWEEP_WHEN_SHORT : SWEEP);
    addNamed(places, seen);
    seen.removeAll(chosen.keySet());
    List<NodeLoad> nodes = new ArrayList<>(chosen.values());
    nodes.addAll(loadsOf(seen));
    seen.addAll(chosen.keySet());
    int share = Math.max(1, sampleSize / Math.min(partitions.size(), MAX_PARTITIONS));
    partitions.stream()
        .limit(MAX_PARTITIONS)
        .forEach(partition -> nodes.addAll(probe(partition, share, typical, enough, seen)));
    return new Sample(nodes, false);
  }

  /** Reads up to twice a partition's share of the sample, and returns the roomiest nodes. */
  private List<NodeLoad> probe(
      String partition, int share, Size typical, double enough, Set<NodeId> seen) {
    List<NodeLoad> probed = new ArrayList<>();
    double idle = 0;
    int left = 2 * share;
    while (left > 0 && (probed.isEmpty() || idle < enough)) {
      int count = Double.isInfinite(enough) ? left : Math.min(left, STEP);
      left -= count;
      List<NodeId> ids = nextOf(partition, count);
      ids.removeIf(id -> !seen.add(id));
      for (NodeLoad load : loadsOf(ids)) {
        probed.add(load);
        idle +=
            load.site.partition.equals(partition)
                ? Math.max(0, Math.floor(load.spare(typical)))
                : 0;
      }
    }
    probed.sort(Comparator.comparingDouble(load -> -load.spare(typical)));
    return probed.subList(0, Math.min(probed.size(), share));
  }

  private synchronized List<NodeId> nextOf(String partition, int count) {
    List<NodeId> ids = rotation.next(PARTITION + partition, count);
    if (partition.isEmpty()) {
      ids.addAll(rotation.next(NON_EXCLUSIVE, Math.max(1, count / 4)));
    }
    return ids;
  }

  private synchronized void addNamed(List<String> places, Set<NodeId> named) {
    int left = Call.MAX_PLACES;
    // Hosts go first, so that racks cannot crowd them out.
    List<String> racks = new ArrayList<>();
    for (String place : places) {
      if (place.startsWith("/")) {
        racks.add(place);
      } else {
        List<NodeId> onHost = rotation.next(PLACE + place, left);
        named.addAll(onHost);
        left -= onHost.size();
      }
    }
    left = Math.min(left, sampleSize);
    for (int i = 0; i < racks.size(); i++) {
      List<NodeId> inRack =
          rotation.next(
              PLACE + racks.get(i), Math.min(left, Math.max(1, left / (racks.size() - i))));
      named.addAll(inRack);
      left -= inRack.size();
    }
  }

  private synchronized void refresh(int toSweep) {
    int nodeCount = scheduler.getNumClusterNodes();
    if (nodeCount != knownNodeCount) {
      knownNodeCount = nodeCount;
      rotation.members().stream().filter(id -> !cluster.containsKey(id)).forEach(rotation::remove);
      cluster.keySet().forEach(this::file);
    }
    for (int i = 0; i < toSweep; i++) {
      if (!sweep.hasNext()) {
        sweep = cluster.keySet().iterator();
      }
      if (sweep.hasNext()) {
        file(sweep.next());
      }
    }
  }

  private void file(NodeId id) {
    Site site = loads.siteOf(id);
    if (site == null) {
      rotation.remove(id);
      return;
    }
    List<String> names =
        new ArrayList<>(
            Arrays.asList(PLACE + site.name, PLACE + site.rack, PARTITION + site.partition));
    if (site.nonExclusive) {
      names.add(NON_EXCLUSIVE);
    }
    rotation.put(id, names);
  }

  private List<NodeLoad> loadsOf(Collection<NodeId> ids) {
    List<NodeLoad> found = new ArrayList<>();
    for (NodeId id : ids) {
      NodeLoad load = loads.loadOf(id);
      if (load != null) {
        found.add(load);
      }
    }
    return found;
  }
}
