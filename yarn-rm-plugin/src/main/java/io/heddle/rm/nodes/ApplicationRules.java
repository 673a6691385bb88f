package io.heddle.rm.nodes;

import io.heddle.rm.placement.Filter;
import io.heddle.rm.placement.FitCheck;
import io.heddle.rm.placement.PlacementRules;
import io.heddle.rm.placement.Rules;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.jspecify.annotations.Nullable;

/** What the configuration and its tags say about one application in one queue. */
@InterfaceAudience.Private
public final class ApplicationRules {
  /** The queue's and the job's together. */
  public final Rules rules;

  public final FitCheck check;
  public final List<ActivePlugin> scorers = new ArrayList<>();

  /** An application may name another. Plugins bind it whichever it names. */
  final ActivePolicy policy;

  /** The queue that they were read for, which a move changes. */
  @Nullable CSQueue queue;

  ApplicationRules(
      String queuePath,
      ActivePolicy policy,
      List<ActivePlugin> plugins,
      Rules rules,
      SchedulerMetrics metrics) {

    this.policy = policy;
    this.rules = rules;
    List<Filter> filters = PlacementRules.filtersOf(rules);
    for (ActivePlugin plugin : plugins) {
      if (plugin.isFilter() && plugin.definition.appliesTo(queuePath)) {
        filters.add(new Filter(plugin, Filter.Role.PLUGIN, plugin.name()));
      }
      if (plugin.isScorer() && plugin.definition.appliesTo(queuePath)) {
        scorers.add(plugin);
      }
    }
    this.check = new FitCheck(filters, metrics.nodesChecked::incr);
  }
}
