package io.heddle.rm.engine;

import static java.util.Objects.requireNonNull;

import io.heddle.common.log.LogText;
import io.heddle.rm.config.PluginDefinition;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.nodes.AbsentNode;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Fit;
import io.heddle.rm.placement.Obstacle;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Request;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.QueueKeys;
import io.heddle.rm.report.Words;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** Puts into words what keeps an ask from nodes, however much room they have. */
@InterfaceAudience.Private
public final class NodeReasons {
  private static final int LONGEST_CONSTRAINT = 300;

  private final NodeTable table;
  private final RMContext context;
  private @Nullable List<AbsentNode> absent;

  NodeReasons(NodeTable table, RMContext context) {
    this.table = table;
    this.context = context;
  }

  void forgetAbsent() {
    absent = null;
  }

  /** The unhealthy and lost nodes that are large enough for an ask, in its partition and places. */
  List<AbsentNode> absentFor(Ask ask) {
    if (absent == null) {
      absent = AbsentNode.allIn(context);
    }
    return absent.stream()
        .filter(
            one ->
                one.partition.equals(ask.partition())
                    && one.node.getTotalCapability() != null
                    && Amounts.cover(ask.size(), one.node.getTotalCapability(), Resources.none())
                    && (ask.relaxesTo(Request.ANYWHERE)
                        || ask.wants(one.node.getHostName())
                        || ask.wants(one.node.getNodeID().toString())))
        .collect(Collectors.toList());
  }

  /** That is the reason, unless the node that it lacks is only unhealthy or lost. */
  private Reason unlessAbsent(Ask ask, Reason reason) {
    List<AbsentNode> missed = absentFor(ask);
    return missed.isEmpty()
        ? reason
        : new Reason(
            Cause.NODES_DOWN,
            (missed.size() == 1
                    ? "The only node that could hold it is"
                    : "All " + missed.size() + " nodes that could hold it are")
                + " out of service. "
                + missed.get(0).reason(),
            null,
            missed.get(0).node.getNodeID().toString());
  }

  /** For an ask whose partition has no nodes, or is closed to its queue; else null. */
  public @Nullable Reason ofPartition(Ask ask, List<Partition> pools) {
    CSQueue queue = (CSQueue) ask.app.getQueue();
    String partition = Words.partition(ask.partition());
    if (!Limits.mayAccess(queue, ask.partition())) {
      return new Reason(
          Cause.PARTITION,
          "It asks for " + partition + ", which " + queue.getQueuePath() + " may not use.",
          accessTo(ask.partition(), queue));
    } else if (!pools.isEmpty()) {
      return null;
    }
    return unlessAbsent(
        ask,
        table.partitions().isEmpty()
            ? new Reason(Cause.NODES_DOWN, "The cluster has no running node.", null)
            : new Reason(
                Cause.PARTITION,
                "It asks for " + partition + ", which has no running node.",
                null));
  }

  /** A queue may use only the partitions that its parent may. */
  private static Advice accessTo(String partition, CSQueue leaf) {
    Map<String, String> values = new TreeMap<>();
    for (CSQueue queue = leaf; !Limits.mayAccess(queue, partition); queue = queue.getParent()) {
      Set<String> labels = new TreeSet<>(queue.getAccessibleNodeLabels());
      labels.add(partition);
      values.put(QueueKeys.of(queue, "accessible-node-labels"), String.join(",", labels));
    }
    String key = QueueKeys.of(leaf, "accessible-node-labels");
    return Advice.set(key, requireNonNull(values.remove(key))).with(values);
  }

  /** Null if some node of the pool could take the ask, given room. */
  public @Nullable Reason ofAll(Ask ask, Partition pool, long now) {
    Collection<TrackedNode> nodes = pool.candidatesFor(ask);
    if (nodes.isEmpty()) {
      return unlessAbsent(ask, ofPlaces(ask, pool));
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
        return unlessAbsent(
            ask,
            new Reason(
                Cause.TOO_LARGE,
                String.format(
                    "A container of %s is too large for %s. The closest, %s, has %s in all.",
                    Words.amount(ask.size()), which, node.id(), Words.room(sizeOf(node))),
                sizeAdvice(ask, node),
                node.id()));
      case BLACKLIST:
        return ask.isMaster()
            ? new Reason(
                Cause.BLACKLIST,
                "Earlier attempts failed on "
                    + which
                    + ", which the ResourceManager has blacklisted.",
                Advice.set(
                    YarnConfiguration.AM_SCHEDULING_NODE_BLACKLISTING_DISABLE_THRESHOLD,
                    0,
                    Advice.Effect.RESTART))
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
            Advice.set(
                CommonConfigurationKeysPublic.NET_TOPOLOGY_SCRIPT_FILE_NAME_KEY,
                null,
                Advice.Effect.RESTART),
            node.id());
      case RULE:
        return new Reason(
            Cause.RULE,
            fit.reason + ". That rules out " + which + ".",
            Advice.ofRule(requireNonNull(source), "none"));
      case PLUGIN:
        return new Reason(
            Cause.PLUGIN,
            String.format(
                "The plugin %s refuses %s: %s.", source, which, LogText.printable(fit.reason)),
            Advice.set(
                SchedulerSettings.PREFIX + "plugins",
                table.config().settings.plugins.stream()
                    .map(PluginDefinition::name)
                    .filter(name -> !name.equals(source))
                    .collect(Collectors.joining(","))));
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
            (node.isMarked() ? "The attribute heddle-drain=true" : "Silence or decommissioning")
                + " rules out "
                + which
                + ", such as "
                + node.id()
                + ".",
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
            Advice.set(
                YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME,
                false,
                Advice.Effect.RESTART));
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

  private Advice sizeAdvice(Ask ask, TrackedNode node) {
    long[] size = sizeOf(node);
    int type =
        IntStream.range(0, size.length)
            .filter(one -> size[one] < ask.size()[one])
            .findFirst()
            .orElse(0);
    String key =
        type == Resource.MEMORY_INDEX
            ? YarnConfiguration.NM_PMEM_MB
            : type == Resource.VCORES_INDEX
                ? YarnConfiguration.NM_VCORES
                : YarnConfiguration.NM_RESOURCES_PREFIX
                    + ResourceUtils.getResourceTypesArray()[type].getName();
    return Advice.set(key, ask.size()[type], Advice.Effect.NODE).from(Long.toString(size[type]));
  }

  private long[] sizeOf(TrackedNode node) {
    return Amounts.toArray(node.ownSize(), table.types());
  }
}
