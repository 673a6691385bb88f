package io.heddle.rm.gang;

import io.heddle.rm.api.Verdict;
import io.heddle.rm.filter.Request;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.QueueRules;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.PendingRequest;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.rules.Slots;
import io.heddle.rm.seam.QueueLimits;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * The containers that a gang still lacks: the first that its asks would be served, and whether they
 * could fit. It errs on the side of yes, since a gang that is wrongly refused would wait for ever.
 */
final class Shortfall {
  private final SchedulerParts parts;
  private final Gang gang;
  private final List<RMContainer> withheld;
  private final Map<PendingRequest, Integer> counts = new LinkedHashMap<>();
  private final Resource total = Resources.createResource(0, 0);
  private int asked;

  Shortfall(SchedulerParts parts, Gang gang, List<RMContainer> withheld) {
    this.parts = parts;
    this.gang = gang;
    this.withheld = withheld;
    asked = withheld.size();
    for (PendingRequest request : PendingRequest.allOf(gang.app, parts.nodes)) {
      int count = request.isUpdate() ? 0 : Math.min(request.wanted(), gang.size - asked);
      if (count > 0) {
        counts.put(request, count);
        asked += count;
        Resources.addTo(total, Resources.multiply(request.resource, count));
      }
    }
  }

  /** How many of the gang the master has asked for. */
  int asked() {
    return asked;
  }

  Resource total() {
    return total;
  }

  Set<String> partitions() {
    return Stream.concat(
            counts.keySet().stream().map(PendingRequest::partition),
            withheld.stream().map(RMContainer::getNodeLabelExpression))
        .collect(Collectors.toSet());
  }

  /** Why it would not fit even if all else left but the {@code masters}; null if it might. */
  @Nullable String whyNever(List<RMContainer> masters, long now) {
    Set<String> partitions = partitions();
    String partition = partitions.iterator().next();
    if (partitions.size() == 1 && parts.nodes.poolsOf(partition).size() == 1) {
      String limit = limitBrokenIn(partition);
      if (limit != null) {
        return limit;
      }
    }
    Map<NodeId, Resource> taken = new HashMap<>();
    Stream.concat(masters.stream(), withheld.stream())
        .forEach(one -> taken.merge(one.getNodeId(), one.getAllocatedResource(), Resources::add));
    Function<TrackedNode, Resource> room =
        node ->
            Resources.subtract(
                node.trueTotal(), taken.getOrDefault(node.node.getNodeID(), Resources.none()));
    return hasSlots(node -> !node.isGone(now), room)
        ? null
        : "the nodes that it may use are too few or too small, within its caps";
  }

  /** Whether it seems to fit in the room that is free. */
  boolean fitsNow(long now) {
    Resource unused = Resources.createResource(0, 0);
    partitions().stream()
        .flatMap(partition -> parts.nodes.poolsOf(partition).stream())
        .distinct()
        .forEach(
            pool -> Resources.addTo(unused, QueueLimits.unusedIn(pool.name(), parts.scheduler)));
    gang.app
        .getReservedContainers()
        .forEach(one -> Resources.addTo(unused, one.getReservedResource()));
    return parts.scheduler.getResourceCalculator().fitsIn(total, unused)
        && hasSlots(
            node -> node.isLive(now) && node.node.getReservedContainer() == null,
            node -> node.node.getUnallocatedResource());
  }

  private @Nullable String limitBrokenIn(String partition) {
    CSQueue queue = (CSQueue) gang.app.getQueue();
    Resource whole = Resources.add(total, gang.app.getAppAttemptResourceUsage().getUsed(partition));
    Resource maximum = QueueLimits.maximumOf(queue, partition);
    if (!parts.scheduler.getResourceCalculator().fitsIn(whole, maximum)) {
      return "it needs " + whole + ", and " + queue.getQueuePath() + " may have " + maximum;
    }
    // A user may pass the limit by one container.
    Resource largest =
        counts.keySet().stream()
            .map(request -> request.resource)
            .reduce(Resources.none(), Resources::componentwiseMax);
    return QueueLimits.isEverWithinUserLimit(
            Resources.subtract(whole, largest), gang.app, partition, parts.scheduler)
        ? null
        : "it needs "
            + whole
            + ", which is more than user-limit-factor allows one user of "
            + queue.getQueuePath();
  }

  /** Each size must find slots for itself and for all that are no smaller. */
  private boolean hasSlots(Predicate<TrackedNode> usable, Function<TrackedNode, Resource> room) {
    Set<List<Object>> counted = new HashSet<>();
    for (Map.Entry<PendingRequest, Integer> one : counts.entrySet()) {
      PendingRequest request = one.getKey();
      boolean strict = !request.relaxesTo(Request.ANYWHERE);
      if ((strict || counted.add(Arrays.asList(request.resource, request.partition())))
          && !hasSlots(request, strict ? one.getValue() : noSmallerThan(request), usable, room)) {
        return false;
      }
    }
    return true;
  }

  private int noSmallerThan(PendingRequest request) {
    return counts.entrySet().stream()
        .filter(
            other ->
                other.getKey().partition().equals(request.partition())
                    && Resources.fitsIn(request.resource, other.getKey().resource))
        .mapToInt(Map.Entry::getValue)
        .sum();
  }

  private boolean hasSlots(
      PendingRequest request,
      int needed,
      Predicate<TrackedNode> usable,
      Function<TrackedNode, Resource> room) {
    QueueRules rules = parts.manager.config().rulesOf(gang.app);
    List<TrackedNode> held =
        withheld.stream()
            .map(one -> parts.nodes.get(one.getNodeId()))
            .filter(Objects::nonNull)
            .collect(Collectors.toList());
    Map<String, Long> onHost =
        held.stream().collect(Collectors.groupingBy(TrackedNode::host, Collectors.counting()));
    Map<String, Long> inRack =
        held.stream().collect(Collectors.groupingBy(TrackedNode::rack, Collectors.counting()));
    Slots slots = new Slots(request.size());
    for (Partition pool : parts.nodes.poolsOf(request.partition())) {
      for (TrackedNode node : pool.candidatesFor(request)) {
        if (usable.test(node) && rules.filters.filter(request, node).kind() != Verdict.Kind.NEVER) {
          slots.add(
              node,
              Amounts.toArray(room.apply(node), parts.nodes.types()),
              rules.placement.maxPerHost - onHost.getOrDefault(node.host(), 0L),
              rules.placement.maxPerRack - inRack.getOrDefault(node.rack(), 0L));
          if (slots.count() >= needed) {
            return true;
          }
        }
      }
    }
    return false;
  }
}
