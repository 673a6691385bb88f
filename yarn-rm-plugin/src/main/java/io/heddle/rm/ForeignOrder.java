package io.heddle.rm;

import io.heddle.rm.policy.RankedNodes;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.StreamSupport;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/**
 * The order of someone else's policy. It may be out of date, so an index says which of its nodes
 * are still there, open and roomy enough. A node that the policy leaves out is never offered.
 */
final class ForeignOrder implements NodeOrder {
  private final Supplier<Iterator<FiCaSchedulerNode>> order;
  private final RankedNodes<FiCaSchedulerNode> index;

  ForeignOrder(Supplier<Iterator<FiCaSchedulerNode>> order, RankedNodes<FiCaSchedulerNode> index) {
    this.order = order;
    this.index = index;
  }

  @Override
  public Iterator<FiCaSchedulerNode> fitting(Resource size, Predicate<FiCaSchedulerNode> eligible) {
    if (!index.fitting(size, node -> true).hasNext()) {
      return Collections.emptyIterator();
    }
    return StreamSupport.stream(
            Spliterators.spliteratorUnknownSize(order.get(), Spliterator.ORDERED), false)
        .filter(node -> index.fits(node, size) && eligible.test(node))
        .iterator();
  }

  @Override
  public Iterator<FiCaSchedulerNode> fittingAmong(
      Collection<FiCaSchedulerNode> nodes, Resource size) {
    return fitting(size, new HashSet<>(nodes)::contains);
  }

  @Override
  public @Nullable FiCaSchedulerNode closestToFitting(
      Resource size, Predicate<FiCaSchedulerNode> eligible) {
    Set<FiCaSchedulerNode> listed = new HashSet<>();
    order.get().forEachRemaining(listed::add);
    return index.closestToFitting(size, node -> listed.contains(node) && eligible.test(node));
  }
}
