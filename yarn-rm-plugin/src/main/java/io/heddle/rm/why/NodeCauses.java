package io.heddle.rm.why;

import io.heddle.common.log.LogText;
import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.filter.Request;
import io.heddle.rm.nodes.ActivePlugin;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.PendingRequest;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.rules.PlacementRules;
import io.heddle.rm.seam.QueueLimits;
import io.heddle.rm.select.Obstacle;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;

/** The causes that keep an ask from nodes, however much room they have. */
final class NodeCauses {
  private static final int LONGEST_CONSTRAINT = 300;

  private final SchedulerParts parts;

  NodeCauses(SchedulerParts parts) {
    this.parts = parts;
  }

  /** For an ask whose partition has no nodes, or is closed to its queue; else null. */
  @Nullable Reason ofPartition(PendingRequest request, List<Partition> pools) {
    CSQueue queue = (CSQueue) request.app.getQueue();
    String partition = Words.partition(request.partition());
    if (!QueueLimits.mayAccess(queue, request.partition())) {
      return new Reason(
          Cause.PARTITION,
          "It asks for " + partition + ", which " + queue.getQueuePath() + " may not use.",
          Words.key(queue, "accessible-node-labels"));
    } else if (!pools.isEmpty()) {
      return null;
    }
    return parts.nodes.partitions().isEmpty()
        ? new Reason(Cause.NODES_DOWN, "The cluster has no running node.", null)
        : new Reason(
            Cause.PARTITION, "It asks for " + partition + ", which has no running node.", null);
  }

  /** Null if some node of the pool could take the ask, given room. */
  @Nullable Reason ofAll(PendingRequest request, Partition pool, long now) {
    Collection<TrackedNode> nodes = pool.candidatesFor(request);
    if (nodes.isEmpty()) {
      return ofPlaces(request, pool);
    }
    Obstacle<TrackedNode> obstacle = obstacle(request, nodes, now);
    if (obstacle == null) {
      return null;
    }
    String scope =
        request.relaxesTo(Request.ANYWHERE)
            ? " in " + Words.partition(pool.name())
            : " that it insists on";
    return describe(request, obstacle, Words.which(obstacle.stopped, nodes.size()) + scope);
  }

  @Nullable Obstacle<TrackedNode> obstacle(
      PendingRequest request, Collection<TrackedNode> nodes, long now) {
    return Obstacle.to(
        request,
        nodes,
        parts.manager.config().rulesOf(request.app).filters,
        node -> FreeRoom.cover(sizeOf(node), request.size()),
        now);
  }

  /** Puts an obstacle into words. {@code which} says what nodes it stops. */
  Reason describe(PendingRequest request, Obstacle<TrackedNode> obstacle, String which) {
    String node = obstacle.node.node.getNodeID().toString();
    if (obstacle.kind == Obstacle.Kind.SIZE) {
      return new Reason(
          Cause.TOO_LARGE,
          "A container of "
              + Words.amount(request.size())
              + " is too large for "
              + which
              + ". The closest, "
              + node
              + ", has "
              + Words.amount(sizeOf(obstacle.node))
              + " in all.",
          sizeKey(request, obstacle.node),
          node);
    } else if (obstacle.kind == Obstacle.Kind.NOT_LIVE) {
      return new Reason(
          Cause.NODES_DOWN,
          "Silence or decommissioning rules out " + which + ", such as " + node + ".",
          null,
          node);
    }
    switch (obstacle.refuser) {
      case BLACKLIST:
        return request.isMaster()
            ? new Reason(
                Cause.BLACKLIST,
                "Earlier attempts failed on "
                    + which
                    + ", which the ResourceManager has blacklisted.",
                YarnConfiguration.AM_SCHEDULING_NODE_BLACKLISTING_DISABLE_THRESHOLD)
            : new Reason(Cause.BLACKLIST, "The application has blacklisted " + which + ".", null);
      case CONSTRAINTS:
        Object constraint = request.constraint();
        return new Reason(
            Cause.CONSTRAINT,
            (constraint == null
                    ? "The application's placement constraints rule out "
                    : "The placement constraint "
                        + LogText.printable(constraint.toString(), LONGEST_CONSTRAINT)
                        + " rules out ")
                + which
                + ".",
            null);
      case STRICT_LOCALITY:
        return new Reason(
            Cause.UNKNOWN_HOST,
            "It insists on "
                + obstacle.node.name()
                + " without naming that host's rack, "
                + obstacle.node.rack()
                + ". The application's topology may differ from the ResourceManager's.",
            CommonConfigurationKeysPublic.NET_TOPOLOGY_SCRIPT_FILE_NAME_KEY,
            node);
      case KEPT_NODE:
        return new Reason(
            Cause.OTHERS_AHEAD,
            "Preemption is clearing " + which + " for other asks.",
            SchedulerSettings.PREFIX + "steer-preemption",
            node);
      default:
        return ofFilter(request, obstacle, which);
    }
  }

  private Reason ofFilter(PendingRequest request, Obstacle<TrackedNode> obstacle, String which) {
    if (obstacle.filter instanceof ActivePlugin) {
      String name = ((ActivePlugin) obstacle.filter).name();
      return new Reason(
          Cause.PLUGIN,
          "The plugin "
              + name
              + " refuses "
              + which
              + ": "
              + LogText.printable(obstacle.reason)
              + ".",
          SchedulerSettings.PREFIX + "plugins");
    }
    return new Reason(
        Cause.RULE,
        obstacle.reason + ". That rules out " + which + ".",
        sourceOfRule(request, obstacle));
  }

  /** The job's tag if that refuses the node, or else the queue's key. */
  private @Nullable String sourceOfRule(PendingRequest request, Obstacle<TrackedNode> obstacle) {
    String rule = PlacementRules.namedIn(obstacle.reason);
    if (rule == null) {
      return null;
    }
    RMApp submitted =
        parts.scheduler.getRMContext().getRMApps().get(request.app.getApplicationId());
    for (String tag :
        submitted == null ? Collections.<String>emptySet() : submitted.getApplicationTags()) {
      for (NodeFilter filter :
          PlacementRules.ofTags(Collections.singleton(tag), new ArrayList<>()).demands(false)) {
        if (rule.equals(PlacementRules.namedIn(filter.filter(request, obstacle.node).reason()))) {
          return tag;
        }
      }
    }
    Map.Entry<String, String> set =
        parts.manager.config().source.rules.inForce(request.queue()).get(rule);
    return set != null
        ? set.getKey()
        : Words.key((CSQueue) request.app.getQueue(), PlacementRules.PREFIX + rule);
  }

  /** For a strict ask none of whose places is in the pool. */
  private Reason ofPlaces(PendingRequest request, Partition pool) {
    List<String> places = placesOf(request);
    for (String place : places) {
      List<TrackedNode> known =
          pool.named(place).isEmpty() ? pool.inRack(place) : pool.named(place);
      if (!known.isEmpty()) {
        return new Reason(
            Cause.PARTITION,
            "It insists on "
                + place
                + ", which is in "
                + Words.partition(known.get(0).partition())
                + ", but asks for "
                + Words.partition(request.partition())
                + ".",
            null);
      } else if (!parts.nodes.onHost(place).isEmpty()) {
        return new Reason(
            Cause.UNKNOWN_HOST,
            "It insists on "
                + place
                + ", but this cluster names its nodes with their ports, such as "
                + parts.nodes.onHost(place).get(0).name()
                + ".",
            YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME);
      }
    }
    return new Reason(
        Cause.UNKNOWN_HOST,
        places.isEmpty()
            ? "It does not relax its locality, yet names no host or rack."
            : "It insists on "
                + Words.names(places)
                + ", but the cluster has no running node there. Check the name against yarn node -list -all.",
        null);
  }

  /** The hosts that an ask wants, and the racks of which it would take any node. */
  static List<String> placesOf(PendingRequest request) {
    return request.places().stream()
        .filter(
            place ->
                !place.equals(Request.ANYWHERE)
                    && request.wants(place)
                    && (!place.startsWith("/") || request.relaxesTo(place)))
        .collect(Collectors.toList());
  }

  private String sizeKey(PendingRequest request, TrackedNode node) {
    long[] size = sizeOf(node);
    int type =
        IntStream.range(0, size.length)
            .filter(one -> size[one] < request.size()[one])
            .findFirst()
            .orElse(0);
    return type == Resource.MEMORY_INDEX
        ? YarnConfiguration.NM_PMEM_MB
        : type == Resource.VCORES_INDEX
            ? YarnConfiguration.NM_VCORES
            : YarnConfiguration.NM_RESOURCES_PREFIX
                + ResourceUtils.getResourceTypesArray()[type].getName();
  }

  private long[] sizeOf(TrackedNode node) {
    return Amounts.toArray(node.trueTotal(), parts.nodes.types());
  }
}
