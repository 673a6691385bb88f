package io.heddle.rm;

import java.util.Collection;
import java.util.Iterator;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/** One partition's open nodes in one policy's order. Killable containers count as room. */
interface NodeOrder {
  /** The eligible nodes with room, best first, found as they are taken. */
  Iterator<FiCaSchedulerNode> fitting(Resource size, Predicate<FiCaSchedulerNode> eligible);

  /** Those of the given nodes that have room, best first. */
  Iterator<FiCaSchedulerNode> fittingAmong(Collection<FiCaSchedulerNode> nodes, Resource size);

  /** The eligible node that is large enough and lacks the least, if any. */
  @Nullable FiCaSchedulerNode closestToFitting(
      Resource size, Predicate<FiCaSchedulerNode> eligible);
}
