package io.heddle.rm.nodes;

import io.heddle.rm.index.NodeOrder;
import io.heddle.rm.index.Screen;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/**
 * The order of someone else's policy, after the load guard and the plugins' scores. It may be out
 * of date, so an index says which of its nodes are still there, open and roomy enough. A node that
 * the policy leaves out is never offered.
 */
final class ForeignOrder implements NodeOrder<TrackedNode> {
  private final Supplier<Iterator<FiCaSchedulerNode>> order;
  private final NodeTable table;
  private final NodeOrder<TrackedNode> index;
  private final Predicate<SchedulerNode> isOverloaded;
  private final List<ActivePlugin> scorers;

  ForeignOrder(
      Supplier<Iterator<FiCaSchedulerNode>> order,
      NodeTable table,
      NodeOrder<TrackedNode> index,
      Predicate<SchedulerNode> isOverloaded,
      List<ActivePlugin> scorers) {
    this.order = order;
    this.table = table;
    this.index = index;
    this.isOverloaded = isOverloaded;
    this.scorers = scorers;
  }

  @Override
  public boolean changesUnannounced() {
    return true;
  }

  @Override
  public boolean fits(TrackedNode node, long[] request) {
    return index.fits(node, request);
  }

  @Override
  public Iterator<TrackedNode> fitting(long[] request, Screen<? super TrackedNode> screen) {
    if (!index.fitting(request, node -> true).hasNext()) {
      return Collections.emptyIterator();
    }
    Stream<TrackedNode> admitted =
        listed().filter(node -> fits(node, request) && screen.admits(node));
    if (!scorers.isEmpty()) {
      Map<TrackedNode, Double> scores = new HashMap<>();
      admitted =
          admitted.sorted(
              Comparator.comparing(
                  node ->
                      scores.computeIfAbsent(
                          node, same -> ActivePlugin.sumOfScores(scorers, node))));
    }
    return new DeferringIterator<>(admitted.iterator(), node -> isOverloaded.test(node.node));
  }

  @Override
  public Iterator<TrackedNode> fittingAmong(
      Collection<? extends TrackedNode> nodes, long[] request) {
    return fitting(request, new HashSet<TrackedNode>(nodes)::contains);
  }

  @Override
  public @Nullable TrackedNode closestToFitting(
      long[] request, long[] least, Screen<? super TrackedNode> screen) {
    Set<TrackedNode> listed = listed().collect(Collectors.toSet());
    return index.closestToFitting(
        request, least, node -> listed.contains(node) && screen.admits(node));
  }

  private Stream<TrackedNode> listed() {
    return StreamSupport.stream(
            Spliterators.spliteratorUnknownSize(order.get(), Spliterator.ORDERED), false)
        .flatMap(
            node -> {
              TrackedNode tracked = table.get(node.getNodeID());
              return tracked != null && tracked.node.equals(node)
                  ? Stream.of(tracked)
                  : Stream.empty();
            });
  }
}
