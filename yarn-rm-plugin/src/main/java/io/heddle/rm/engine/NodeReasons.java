package io.heddle.rm.engine;

import io.heddle.common.log.LogText;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Fit;
import io.heddle.rm.placement.Obstacle;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Request;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.report.Words;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;

/** Puts into words what keeps an ask from nodes, however much room they have. */
@InterfaceAudience.Private
public final class NodeReasons {
  private static final int LONGEST_CONSTRAINT = 300;

  private final NodeTable table;

  public NodeReasons(NodeTable table) {
    this.table = table;
  }

  /** For an ask whose partition has no nodes, or is closed to its queue; else null. */
  public @Nullable Reason ofPartition(Ask ask, List<Partition> pools) {
    CSQueue queue = (CSQueue) ask.app.getQueue();
    String partition = Words.partition(ask.partition());
    if (!Limits.mayAccess(queue, ask.partition())) {
      return new Reason(
          Cause.PARTITION,
          "It asks for " + partition + ", which " + queue.getQueuePath() + " may not use.",
          Words.key(queue, "accessible-node-labels"));
    } else if (!pools.isEmpty()) {
      return null;
    }
    return table.partitions().isEmpty()
        ? new Reason(Cause.NODES_DOWN, "The cluster has no running node.", null)
        : new Reason(
            Cause.PARTITION, "It asks for " + partition + ", which has no running node.", null);
  }

  /** Null if some node of the pool could take the ask, given room. */
  public @Nullable Reason ofAll(Ask ask, Partition pool, long now) {
    Collection<TrackedNode> nodes = pool.candidatesFor(ask);
    if (nodes.isEmpty()) {
      return ofPlaces(ask, pool);
    }
    Obstacle<TrackedNode> obstacle = obstacle(ask, nodes, now);
    if (obstacle == null) {
      return null;
    }
    String scope =
        ask.relaxesTo(Request.ANYWHERE)
            ? " in " + Words.partition(pool.name())
            : " that it insists on";
    return describe(ask, obstacle, Words.which(obstacle.stopped, nodes.size()) + scope);
  }

  @Nullable Obstacle<TrackedNode> obstacle(Ask ask, Collection<TrackedNode> nodes, long now) {
    return Obstacle.among(
        nodes, node -> ask.fit(node, now), node -> FreeRoom.cover(sizeOf(node), ask.size()));
  }

  /** {@code which} says what nodes the obstacle stops. */
  Reason describe(Ask ask, Obstacle<TrackedNode> obstacle, String which) {
    TrackedNode node = obstacle.node;
    Fit fit = obstacle.fit;
    String source = fit.filter == null ? null : fit.filter.source;
    switch (fit.hurdle) {
      case SIZE:
        return new Reason(
            Cause.TOO_LARGE,
            String.format(
                "A container of %s is too large for %s. The closest, %s, has %s in all.",
                Words.amount(ask.size()), which, node.id(), Words.amount(sizeOf(node))),
            sizeKey(ask, node),
            node.id());
      case BLACKLIST:
        return ask.isMaster()
            ? new Reason(
                Cause.BLACKLIST,
                "Earlier attempts failed on "
                    + which
                    + ", which the ResourceManager has blacklisted.",
                YarnConfiguration.AM_SCHEDULING_NODE_BLACKLISTING_DISABLE_THRESHOLD)
            : new Reason(Cause.BLACKLIST, "The application has blacklisted " + which + ".", null);
      case CONSTRAINTS:
        Object constraint = ask.constraint();
        String subject =
            constraint == null
                ? "The application's placement constraints rule"
                : "The placement constraint "
                    + LogText.printable(constraint.toString(), LONGEST_CONSTRAINT)
                    + " rules";
        return new Reason(Cause.CONSTRAINT, subject + " out " + which + ".", null);
      case LOCALITY:
        return new Reason(
            Cause.UNKNOWN_HOST,
            String.format(
                "It insists on %s without naming that host's rack, %s. The application's topology may differ from the ResourceManager's.",
                node.name(), node.rack()),
            CommonConfigurationKeysPublic.NET_TOPOLOGY_SCRIPT_FILE_NAME_KEY,
            node.id());
      case RULE:
        return new Reason(Cause.RULE, fit.reason + ". That rules out " + which + ".", source);
      case PLUGIN:
        return new Reason(
            Cause.PLUGIN,
            String.format(
                "The plugin %s refuses %s: %s.", source, which, LogText.printable(fit.reason)),
            SchedulerSettings.PREFIX + "plugins");
      case HOLD:
        return new Reason(
            Cause.OTHERS_AHEAD, fit.reason + ". That rules out " + which + ".", null, node.id());
      case HEALTH:
        return new Reason(
            Cause.NODES_DOWN,
            fit.reason + ". That rules out " + which + ", such as " + node.id() + ".",
            null,
            node.id());
      case LIVENESS:
        return new Reason(
            Cause.NODES_DOWN,
            "Silence or decommissioning rules out " + which + ", such as " + node.id() + ".",
            null,
            node.id());
      default:
        return new Reason(Cause.PARTITION, "Its partition rules out " + which + ".", null);
    }
  }

  /** For a strict ask none of whose places is in the pool. */
  private Reason ofPlaces(Ask ask, Partition pool) {
    List<String> places = placesOf(ask);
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
                + Words.partition(ask.partition())
                + ".",
            null);
      } else if (!table.onHost(place).isEmpty()) {
        return new Reason(
            Cause.UNKNOWN_HOST,
            "It insists on "
                + place
                + ", but this cluster names its nodes with their ports, such as "
                + table.onHost(place).get(0).name()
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
  static List<String> placesOf(Ask ask) {
    return ask.places().stream()
        .filter(
            place ->
                !place.equals(Request.ANYWHERE)
                    && ask.wants(place)
                    && (!place.startsWith("/") || ask.relaxesTo(place)))
        .collect(Collectors.toList());
  }

  private String sizeKey(Ask ask, TrackedNode node) {
    long[] size = sizeOf(node);
    int type =
        IntStream.range(0, size.length)
            .filter(one -> size[one] < ask.size()[one])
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
    return Amounts.toArray(node.ownSize(), table.types());
  }
}
