package io.heddle.rm.nodes;

import io.heddle.rm.filter.FilterChain;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;

/** What the configuration says about the nodes of one queue's containers. */
@InterfaceAudience.Private
public final class QueueRules {
  public final FilterChain filters;
  public final List<ActivePlugin> scorers;

  /** An application may name another. Plugins bind it whichever it names. */
  final ActivePolicy policy;

  QueueRules(String queuePath, ActivePolicy policy, List<ActivePlugin> plugins) {
    this.policy = policy;
    this.filters = new FilterChain(select(plugins, queuePath, ActivePlugin::isFilter));
    this.scorers = select(plugins, queuePath, ActivePlugin::isScorer);
  }

  private static List<ActivePlugin> select(
      List<ActivePlugin> plugins, String queuePath, Predicate<ActivePlugin> kind) {
    return plugins.stream()
        .filter(plugin -> kind.test(plugin) && plugin.definition.appliesTo(queuePath))
        .collect(Collectors.toList());
  }
}
