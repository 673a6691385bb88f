package io.heddle.opportunistic.rm;

import io.heddle.opportunistic.hadoop.Conversions;
import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.NodeLoad;
import io.heddle.opportunistic.model.Rules;
import io.heddle.opportunistic.model.Size;
import io.heddle.opportunistic.wire.Briefing;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Gathers what a round of placement needs to know. Thread-safe. */
final class Briefer {
  private final Sampler sampler;
  private final Attempts attempts;
  private final long tokenLifetimeMillis;

  Briefer(Configuration conf, Sampler sampler, Attempts attempts) {
    this.sampler = sampler;
    this.attempts = attempts;
    this.tokenLifetimeMillis =
        conf.getInt(
            YarnConfiguration.RM_CONTAINER_ALLOC_EXPIRY_INTERVAL_MS,
            YarnConfiguration.DEFAULT_RM_CONTAINER_ALLOC_EXPIRY_INTERVAL_MS);
  }

  /**
   * Takes a sample for an attempt.
   *
   * @param totals the {@code *} asks of its most urgent requests
   * @param places the hosts and racks that they name
   * @param chosen nodes that have just been proposed
   * @param enough how many idle places make a sample large enough
   */
  Briefing brief(
      Attempt attempt,
      QueueRules queue,
      List<Ask> totals,
      List<String> places,
      Map<NodeId, NodeLoad> chosen,
      double enough) {
    Rules rules = queue.toRules();
    Set<String> partitions = new LinkedHashSet<>();
    totals.forEach(ask -> partitions.add(rules.partitionOf(ask.label)));
    if (partitions.isEmpty()) {
      partitions.add(rules.defaultPartition);
    }
    Size typical = totals.isEmpty() ? rules.minimum : totals.get(0).key.size;
    return new Briefing(
        rules,
        sampler.sample(chosen, places, partitions, typical, enough),
        attempts.allowance(attempt),
        attempt.nextContainerId,
        tokenLifetimeMillis,
        Conversions.toBytes(queue.logContext()));
  }
}
