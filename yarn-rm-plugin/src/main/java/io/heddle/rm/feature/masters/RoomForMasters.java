package io.heddle.rm.feature.masters;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.AttributeTerms;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Where queues confine masters to some nodes, has other containers take those last.
 *
 * <p>It also keeps some nodes free of masters: one of each size, or as many as the job's gang has
 * members. A master stays until its job ends. With one on every node, jobs that need whole nodes
 * would wait for each other for ever.
 */
@InterfaceAudience.Private
public final class RoomForMasters implements Feature {
  private final Asks asks;
  private final Features features;
  private final NodeTable nodes;
  private List<AttributeTerms> nodesOfMasters = Collections.emptyList();

  public RoomForMasters(NodeTable nodes, Asks asks, Features features) {
    this.nodes = nodes;
    this.asks = asks;
    this.features = features;
  }

  @Override
  public void configure(SchedulerSettings settings) {
    nodesOfMasters = nodes.config().source.rules.nodesOfMasters();
  }

  @Override
  public boolean comesLast(Ask ask, TrackedNode node) {
    return !nodesOfMasters.isEmpty()
        && !ask.isMaster()
        && nodesOfMasters.stream().anyMatch(terms -> terms.mayBeMetBy(node));
  }

  @Override
  public boolean spares(Ask ask, TrackedNode node) {
    if (!ask.isMaster() || hasMaster(node)) {
      return false;
    }
    int needed = features.lostTogether(ask.app);
    return node.home().members().stream()
            .filter(
                other ->
                    !other.equals(node)
                        && other.seemsLive()
                        && Resources.fitsIn(node.ownSize(), other.ownSize())
                        && !hasMaster(other))
            .limit(needed)
            .count()
        < needed;
  }

  /**
   * No room is saved up behind a master that would wait for it: the ask's own, or that of a job
   * which has yet to get its first container. Small asks fit beside any few masters.
   */
  @Override
  public boolean mayReserveOn(Ask ask, TrackedNode node) {
    if (2 * ask.resource.getMemorySize() < node.ownSize().getMemorySize()) {
      return true;
    }
    Resource room = Resources.clone(node.ownSize());
    for (RMContainer container : node.node.getCopiedListOfRunningContainers()) {
      FiCaSchedulerApp app =
          container.isAMContainer() && !container.completed()
              ? asks.applicationOf(container)
              : null;
      if (app != null
          && (app.equals(ask.app)
              || (app.getLiveContainersMap().size() == 1 && !app.getSchedulerKeys().isEmpty()))) {
        Resources.subtractFrom(room, container.getAllocatedResource());
      }
    }
    return Amounts.cover(ask.size(), room, Resources.none());
  }

  /** Hadoop marks a master's container only some events after it has granted it. */
  private boolean hasMaster(TrackedNode node) {
    for (RMContainer container : node.node.getCopiedListOfRunningContainers()) {
      FiCaSchedulerApp app = container.completed() ? null : asks.applicationOf(container);
      if (app != null && (container.isAMContainer() || app.isWaitingForAMContainer())) {
        return true;
      }
    }
    return false;
  }
}
