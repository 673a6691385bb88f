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
  /** Nodes that each call checks for a new label or rack. */
  private static final int SWEEP = 32;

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
   */
  Sample sample(Set<NodeId> chosen, List<String> places, Set<String> partitions, Size typical) {
    if (cluster.size() <= sampleSize) {
      return new Sample(loadsOf(cluster.keySet()), true);
    }
    Set<NodeId> named = new LinkedHashSet<>(chosen);
    List<Set<NodeId>> probes = new ArrayList<>();
    pick(places, partitions, named, probes);
    List<NodeLoad> nodes = loadsOf(named);
    for (Set<NodeId> probe : probes) {
      probe.removeAll(named);
      named.addAll(probe);
      List<NodeLoad> probed = loadsOf(probe);
      probed.sort(Comparator.comparingDouble(load -> -load.spare(typical)));
      nodes.addAll(probed.subList(0, Math.min(probed.size(), shareOf(probes.size()))));
    }
    return new Sample(nodes, false);
  }

  private int shareOf(int partitions) {
    return Math.max(1, sampleSize / partitions);
  }

  private synchronized void pick(
      List<String> places, Set<String> partitions, Set<NodeId> named, List<Set<NodeId>> probes) {
    refresh();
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
    // Twice the share is read, and the roomier half sent.
    int probeSize = 2 * shareOf(Math.min(partitions.size(), MAX_PARTITIONS));
    for (String partition : partitions) {
      if (probes.size() < MAX_PARTITIONS) {
        Set<NodeId> probe = new LinkedHashSet<>(rotation.next(PARTITION + partition, probeSize));
        if (partition.isEmpty()) {
          probe.addAll(rotation.next(NON_EXCLUSIVE, Math.max(1, probeSize / 4)));
        }
        probes.add(probe);
      }
    }
  }

  private void refresh() {
    int nodeCount = scheduler.getNumClusterNodes();
    if (nodeCount != knownNodeCount) {
      knownNodeCount = nodeCount;
      rotation.members().stream().filter(id -> !cluster.containsKey(id)).forEach(rotation::remove);
      cluster.keySet().forEach(this::file);
    }
    for (int i = 0; i < SWEEP; i++) {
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
