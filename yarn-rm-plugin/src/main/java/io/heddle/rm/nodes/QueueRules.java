package io.heddle.rm.nodes;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.filter.FilterChain;
import io.heddle.rm.rules.PlacementRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.jspecify.annotations.Nullable;

/** What the configuration and its tags say about the nodes of one application in one queue. */
@InterfaceAudience.Private
public final class QueueRules {
  public final FilterChain filters;
  public final List<ActivePlugin> scorers;

  /** The queue's, tightened by the job's. */
  public final PlacementRules placement;

  /** The queue that they were read for, which a move changes. */
  @Nullable CSQueue queue;

  /** An application may name another. Plugins bind it whichever it names. */
  final ActivePolicy policy;

  QueueRules(
      String queuePath,
      ActivePolicy policy,
      List<ActivePlugin> plugins,
      PlacementRules ofQueue,
      PlacementRules ofJob) {

    this.policy = policy;
    this.placement = ofQueue.tightenedBy(ofJob);
    List<NodeFilter> demands = new ArrayList<>(ofQueue.demands(true));
    demands.addAll(ofJob.demands(false));
    List<NodeFilter> others = new ArrayList<>(select(plugins, queuePath, ActivePlugin::isFilter));
    Optional.ofNullable(ofQueue.preference(true)).ifPresent(others::add);
    this.filters = new FilterChain(demands, others, ofJob.preference(false));
    this.scorers = select(plugins, queuePath, ActivePlugin::isScorer);
  }

  private static List<ActivePlugin> select(
      List<ActivePlugin> plugins, String queuePath, Predicate<ActivePlugin> kind) {
    return plugins.stream()
        .filter(plugin -> kind.test(plugin) && plugin.definition.appliesTo(queuePath))
        .collect(Collectors.toList());
  }
}
