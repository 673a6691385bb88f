package io.heddle.rm.feature.autoscale;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Fit;
import io.heddle.rm.placement.PlacementRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.Resources;

/** The kinds of host that the cluster has or has had, and which of them suit an ask. */
final class HostKinds {
  private static final int MOST_REMEMBERED = 256;

  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final Features features;

  /** With the racks that each was seen in, the longest gone first. */
  private final Map<HostKind, Set<String>> gone = new LinkedHashMap<>();

  private final Set<TrackedNode> leaving = Collections.newSetFromMap(new WeakHashMap<>());

  HostKinds(CapacityScheduler scheduler, NodeTable nodes, Features features) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.features = features;
  }

  /** Only the first call for a node counts: Hadoop shrinks one that is being decommissioned. */
  void leaves(TrackedNode node) {
    if (leaving.add(node)) {
      HostKind kind = HostKind.of(node);
      Set<String> racks = gone.getOrDefault(kind, new TreeSet<>());
      racks.add(node.rack());
      gone.remove(kind);
      gone.put(kind, racks);
      if (gone.size() > MOST_REMEMBERED) {
        gone.remove(gone.keySet().iterator().next());
      }
    }
  }

  void stays(TrackedNode node) {
    leaving.remove(node);
  }

  Catalogue catalogue() {
    return new Catalogue();
  }

  /** A kind, and an empty node of it that has not joined. */
  static final class Offer {
    final HostKind kind;
    final TrackedNode node;

    Offer(HostKind kind, TrackedNode node) {
      this.kind = kind;
      this.node = node;
    }
  }

  /** The kinds at one moment. */
  final class Catalogue {
    private final Map<HostKind, Set<String>> racks = new HashMap<>();
    private final List<HostKind> commonestFirst;
    private final Map<List<Object>, TrackedNode> imagined = new HashMap<>();

    private Catalogue() {
      Map<HostKind, Integer> counts = new HashMap<>();
      gone.forEach((kind, seenIn) -> racks.put(kind, new TreeSet<>(seenIn)));
      nodes.partitions().stream()
          .flatMap(partition -> partition.members().stream())
          .filter(node -> !leaving.contains(node))
          .forEach(
              node -> {
                HostKind kind = HostKind.of(node);
                counts.merge(kind, 1, Integer::sum);
                racks.computeIfAbsent(kind, none -> new TreeSet<>()).add(node.rack());
              });
      commonestFirst = new ArrayList<>(racks.keySet());
      commonestFirst.sort(
          Comparator.<HostKind, Boolean>comparing(kind -> Amounts.hasDevices(kind.size))
              .thenComparing(kind -> -counts.getOrDefault(kind, 0))
              .thenComparing(kind -> kind.size.getMemorySize())
              .thenComparing(kind -> kind.key));
    }

    /** The known kinds that suit an ask, the best first; with racks if the ask minds those. */
    List<Offer> offersFor(Ask ask) {
      List<Offer> offers = new ArrayList<>();
      for (HostKind kind : commonestFirst) {
        if (kind.partition.equals(ask.partition())) {
          Set<String> seenIn = racks.getOrDefault(kind, Collections.emptySet());
          boolean byRack =
              ask.hasRackCap()
                  || ask.isConstrained()
                  || seenIn.stream().anyMatch(ask::hasBlacklisted);
          List<Offer> suiting =
              seenIn.stream()
                  .limit(byRack ? Long.MAX_VALUE : 1)
                  .map(rack -> offer(kind, rack))
                  .filter(offer -> suits(offer, ask))
                  .collect(Collectors.toList());
          if (ask.hasRackCap() || suiting.size() < (byRack ? seenIn.size() : 1)) {
            suiting.forEach(one -> offers.add(new Offer(kind.in(one.node.rack()), one.node)));
          } else {
            offers.add(suiting.get(0));
          }
        }
      }
      offers.sort(
          Comparator.<Offer, Boolean>comparing(
                  offer -> ask.fitInService(offer.node).kind == Fit.Kind.AVOID)
              .thenComparing(offer -> Amounts.hasDevices(offer.kind.size))
              .thenComparing(offer -> features.comesLast(ask, offer.node)));
      return offers;
    }

    /**
     * For an ask that no known kind suits, as after a restart with no such host: one that has the
     * attributes which its queue requires. A job's own wishes are never guessed at, since a
     * mistyped one would have hosts ordered for ever.
     */
    List<Offer> guessesFor(Ask ask) {
      String queue = ((CSQueue) ask.app.getQueue()).getQueuePath();
      List<HostKind> models = modelsFor(ask.partition(), ask.resource);
      return models.stream()
          .map(
              model ->
                  new HostKind(
                      ask.partition(),
                      model.size,
                      PlacementRules.required(nodes.config().source.rules.of(queue), ask.isMaster())
                          .imposedOn(model.attributes),
                      null))
          .filter(kind -> !racks.containsKey(kind))
          .map(kind -> offer(kind, NetworkTopology.DEFAULT_RACK))
          .filter(offer -> suits(offer, ask))
          .limit(1)
          .collect(Collectors.toList());
    }

    /** The kind to add where only the partition's size counts. */
    HostKind commonestIn(String partition) {
      return modelsFor(partition, Resources.none()).get(0);
    }

    /** A partition's kinds. If it has had none, a host that holds the largest container allowed. */
    private List<HostKind> modelsFor(String partition, Resource least) {
      List<HostKind> own =
          commonestFirst.stream()
              .filter(kind -> kind.partition.equals(partition))
              .collect(Collectors.toList());
      if (own.isEmpty()) {
        Resource largest = scheduler.getMaximumResourceCapability();
        Resource size = Resource.newInstance(largest.getMemorySize(), largest.getVirtualCores());
        own.add(
            new HostKind(
                partition, Resources.componentwiseMax(size, least), Collections.emptyMap(), null));
      }
      return own;
    }

    private boolean suits(Offer offer, Ask ask) {
      Fit fit = ask.fitInService(offer.node);
      // A rack's cap is counted later. A plugin that puts off even an empty host may do so for
      // ever.
      return fit.isUsable() || (fit.mayComeToSuit() && fit.hurdle == Fit.Hurdle.RULE);
    }

    private Offer offer(HostKind kind, String rack) {
      return new Offer(
          kind,
          imagined.computeIfAbsent(
              Arrays.asList(kind, rack),
              none ->
                  nodes.imagine(
                      scheduler.getRMContext(),
                      kind.partition,
                      rack,
                      kind.size,
                      kind.attributesForHadoop())));
    }
  }
}
