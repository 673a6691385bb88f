package io.heddle.rm.nodes;

import io.heddle.common.log.LogText;
import io.heddle.common.log.ThrottledLog;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.hadoop.SeamCheck;
import io.heddle.rm.report.Failures;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ApplicationSchedulingConfig;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.MultiNodePolicySpec;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.MultiNodeSortingManager;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of Hadoop's sorting manager. It runs the policies, swaps them when the queues are
 * refreshed, and says which one serves an application.
 *
 * <p>Heddle's own lookups know their request and go to the policies directly. Hadoop's entry point,
 * {@link #getMultiNodeSortIterator}, serves applications that bring their own placement allocator.
 */
@InterfaceAudience.Private
public final class HeddleSortingManager extends MultiNodeSortingManager<SchedulerNode> {
  private final SchedulerLock lock;
  private final NodeTable nodes;
  private final ThrottledLog unknownPolicy;
  private final Failures brokenPolicy;

  /** Read without the lock by allocate calls. */
  private volatile ActiveConfig config;

  public HeddleSortingManager(
      ActiveConfig config, NodeTable nodes, SchedulerMetrics metrics, SchedulerLock lock) {
    this.config = config;
    this.nodes = nodes;
    this.lock = lock;
    this.unknownPolicy = new ThrottledLog(SchedulerLog.LOG, nodes.clock::millis);
    this.brokenPolicy = new Failures(metrics.policyFailures, nodes.clock::millis);
  }

  @SeamCheck.Own
  public ActiveConfig config() {
    return config;
  }

  @SeamCheck.Own
  public SchedulerSettings settings() {
    return config.settings;
  }

  /** Puts a new configuration in force, for running applications too. */
  @SeamCheck.Own
  public void replace(ActiveConfig next) {
    for (ActivePolicy old : config.policies()) {
      if (!next.policies().contains(old)) {
        old.stop();
      }
    }
    config = next;
    nodes.reindex(next);
    if (isInState(STATE.STARTED)) {
      putInForce();
    }
  }

  /** The rules of an application, in the queue that it is in at this moment. */
  @SeamCheck.Own
  public ApplicationRules rulesOf(SchedulerApplicationAttempt app) {
    lock.assertHeld();
    return config.rulesOf(app);
  }

  /** The policy that the application named itself, or else that of its queue at this moment. */
  @SeamCheck.Own
  public ActivePolicy policyOf(FiCaSchedulerApp app) {
    String named =
        app.getApplicationSchedulingEnvs()
            .get(ApplicationSchedulingConfig.ENV_MULTI_NODE_SORTING_POLICY_CLASS);
    return named == null ? rulesOf(app).policy : named(named, app.getApplicationId());
  }

  /** Counts and logs what a policy threw. */
  @SeamCheck.Own
  public void reportFailure(ActivePolicy policy, Object asker, Throwable failure) {
    brokenPolicy.report(() -> "Policy " + policy + " failed for " + asker, failure);
  }

  private ActivePolicy named(String nameOrClass, Object asker) {
    ActivePolicy policy = config.find(nameOrClass);
    if (policy != null) {
      return policy;
    }
    unknownPolicy.warn(
        () ->
            asker
                + " names the policy '"
                + LogText.printable(nameOrClass)
                + "', which is not configured; its containers are spread",
        null);
    return config.spread;
  }

  /** Offers every live node with room for the minimum allocation, best first. */
  @Override
  public Iterator<SchedulerNode> getMultiNodeSortIterator(
      Collection<SchedulerNode> candidates, String partition, @Nullable String policyName) {
    if (lock.isHeld()) {
      return order(partition, policyName).iterator();
    }
    // The index may be read only under the lock, so a caller from outside gets a copy.
    return lock.call(
        () -> {
          nodes.catchUp();
          return order(partition, policyName).collect(Collectors.toList()).iterator();
        });
  }

  private Stream<SchedulerNode> order(String partitionName, @Nullable String policyName) {
    Partition partition = nodes.partition(partitionName);
    if (partition == null) {
      return Stream.empty();
    }
    ActivePolicy policy =
        policyName == null ? config.clusterWidePolicy() : named(policyName, "An application");
    long now = nodes.clock.millis();
    Iterator<TrackedNode> order =
        policy
            .orderOf(partition, Collections.emptyList())
            .fitting(nodes.minimumAllocation, node -> node.isLive(now));
    return StreamSupport.stream(
            Spliterators.spliteratorUnknownSize(order, Spliterator.ORDERED), false)
        .map(tracked -> tracked.node);
  }

  /** Ignored: the scratch scheduler that Hadoop builds to validate a change calls this too. */
  @Override
  public void registerMultiNodePolicyNames(boolean enabled, Set<MultiNodePolicySpec> policies) {}

  @Override
  public void serviceStart() {
    putInForce();
  }

  private void putInForce() {
    config.policies().forEach(ActivePolicy::start);
    config.source.warnings.forEach(warning -> SchedulerLog.LOG.warn("Ineffective key {}", warning));
  }

  @Override
  public void serviceStop() {
    config.policies().forEach(ActivePolicy::stop);
  }
}
