package io.heddle.rm;

import io.heddle.rm.policy.RankedNodes;
import java.util.Collection;
import java.util.Iterator;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/** The order of one of Heddle's policies, straight from its index. */
final class IndexedOrder implements NodeOrder {
  private final RankedNodes<FiCaSchedulerNode> ranking;

  IndexedOrder(RankedNodes<FiCaSchedulerNode> ranking) {
    this.ranking = ranking;
  }

  @Override
  public Iterator<FiCaSchedulerNode> fitting(Resource size, Predicate<FiCaSchedulerNode> eligible) {
    return ranking.fitting(size, eligible);
  }

  @Override
  public Iterator<FiCaSchedulerNode> fittingAmong(
      Collection<FiCaSchedulerNode> nodes, Resource size) {
    return ranking.fittingAmong(nodes, size);
  }

  @Override
  public @Nullable FiCaSchedulerNode closestToFitting(
      Resource size, Predicate<FiCaSchedulerNode> eligible) {
    return ranking.closestToFitting(size, eligible);
  }
}
