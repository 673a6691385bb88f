package io.heddle.rm.feature.autoscale;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Filter;
import io.heddle.rm.placement.Fit;
import io.heddle.rm.placement.PlacementRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.Resources;

/** The kinds of host that the cluster has or has had, and which of them suit an ask. */
final class HostKinds {
  final GoneKinds gone = new GoneKinds();

  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final Features features;

  private final Set<TrackedNode> leaving = Collections.newSetFromMap(new WeakHashMap<>());

  HostKinds(CapacityScheduler scheduler, NodeTable nodes, Features features) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.features = features;
  }

  /** Only the first call for a node counts: Hadoop shrinks one that is being decommissioned. */
  void leaves(TrackedNode node) {
    if (leaving.add(node)) {
      gone.add(HostKind.of(node), node.rack(), node.isMarked());
    }
  }

  void stays(TrackedNode node) {
    leaving.remove(node);
  }

  /** Gives each ask its catalogue, for one plan. */
  Function<Ask, Catalogue> catalogues() {
    Map<Optional<Set<String>>, Catalogue> byAttributes = new HashMap<>();
    return ask ->
        byAttributes.computeIfAbsent(
            attributesThatMatter(ask),
            names ->
                new Catalogue(name -> names.map(some -> some.contains(bare(name))).orElse(true)));
  }

  /** The kind to add where only the partition's size counts. */
  HostKind commonestIn(String partition) {
    return new Catalogue(name -> false).commonestIn(partition);
  }

  /** Empty if any may, as for a placement constraint or a plugin. */
  private Optional<Set<String>> attributesThatMatter(Ask ask) {
    return ask.isConstrained() || ask.rules().check.has(Filter.Role.PLUGIN)
        ? Optional.empty()
        : Optional.of(
            Stream.concat(
                    PlacementRules.attributesOf(ask.rules().rules).stream(),
                    nodes.config().source.rules.attributes().stream())
                .map(HostKinds::bare)
                .collect(Collectors.toSet()));
  }

  private static String bare(String name) {
    return name.substring(name.indexOf('/') + 1).toLowerCase(Locale.ROOT);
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

    /**
     * Hosts that differ only in attributes that do not matter, such as an instance's ID, are one
     * kind, which has the attributes that they share.
     */
    private Catalogue(Predicate<String> matters) {
      Map<HostKind, Set<String>> seen = gone.withRacks();
      Map<HostKind, Integer> present = new HashMap<>();
      nodes.partitions().stream()
          .flatMap(partition -> partition.members().stream())
          .filter(node -> !leaving.contains(node))
          .forEach(
              node -> {
                HostKind kind = HostKind.of(node);
                present.merge(kind, 1, Integer::sum);
                seen.computeIfAbsent(kind, none -> new TreeSet<>()).add(node.rack());
              });
      Map<HostKind, Integer> counts = new HashMap<>();
      for (List<HostKind> alike :
          seen.keySet().stream()
              .collect(Collectors.groupingBy(kind -> kind.withOnly(matters)))
              .values()) {
        HostKind first = alike.get(0);
        HostKind kind =
            first.withOnly(
                name ->
                    alike.stream()
                        .allMatch(
                            one ->
                                Objects.equals(
                                    one.attributes.get(name), first.attributes.get(name))));
        for (HostKind one : alike) {
          counts.merge(kind, present.getOrDefault(one, 0), Integer::sum);
          racks
              .computeIfAbsent(kind, none -> new TreeSet<>())
              .addAll(seen.getOrDefault(one, Collections.emptySet()));
        }
      }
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

    HostKind commonestIn(String partition) {
      return allIn(partition).get(0);
    }

    List<HostKind> allIn(String partition) {
      return modelsFor(partition, Resources.none());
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
