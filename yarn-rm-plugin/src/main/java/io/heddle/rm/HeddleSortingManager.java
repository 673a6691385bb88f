package io.heddle.rm;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ApplicationSchedulingConfig;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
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
final class HeddleSortingManager extends MultiNodeSortingManager<SchedulerNode> {
  private final ReentrantReadWriteLock.WriteLock lock;
  private final NodeTable nodes;
  private final SchedulerMetrics metrics;
  private final Warning unknownPolicy = new Warning();
  private final Warning brokenPolicy = new Warning();

  /** Read without the lock by allocate calls. */
  private volatile Setup setup;

  HeddleSortingManager(
      Setup setup,
      NodeTable nodes,
      SchedulerMetrics metrics,
      ReentrantReadWriteLock.WriteLock lock) {
    this.setup = setup;
    this.nodes = nodes;
    this.metrics = metrics;
    this.lock = lock;
  }

  Setup setup() {
    return setup;
  }

  /** Puts a new configuration in force, for running applications too. */
  void replace(Setup next) {
    for (Policy old : setup.policies()) {
      if (!next.policies().contains(old)) {
        old.stop();
      }
    }
    setup = next;
    nodes.reindex(next);
    if (isInState(STATE.STARTED)) {
      next.policies().forEach(Policy::start);
    }
  }

  /** The policy that the application named itself, or else that of its queue at this moment. */
  Policy policyOf(FiCaSchedulerApp app) {
    String named =
        app.getApplicationSchedulingEnvs()
            .get(ApplicationSchedulingConfig.ENV_MULTI_NODE_SORTING_POLICY_CLASS);
    return named == null
        ? setup.policyOf((CSQueue) app.getQueue())
        : named(named, app.getApplicationId());
  }

  private Policy named(String nameOrClass, Object asker) {
    Policy policy = setup.find(nameOrClass);
    if (policy != null) {
      return policy;
    }
    unknownPolicy.log(
        () ->
            asker
                + " names the policy '"
                + Warning.printable(nameOrClass)
                + "', which is not configured; its containers are spread",
        null);
    return setup.spread;
  }

  /** Counts and logs what a policy threw. Only a lack of memory is passed on. */
  void reportFailure(Policy policy, Object asker, Throwable failure) {
    if (failure instanceof OutOfMemoryError) {
      throw (OutOfMemoryError) failure;
    }
    metrics.policyFailures.incr();
    brokenPolicy.log(() -> "Policy " + policy.definition + " failed for " + asker, failure);
  }

  /** Offers every live node with room for the minimum allocation, best first. */
  @Override
  @SuppressWarnings("unchecked") // The iterator is only read from.
  public Iterator<SchedulerNode> getMultiNodeSortIterator(
      Collection<SchedulerNode> candidates, String partition, @Nullable String policyName) {
    if (lock.isHeldByCurrentThread()) {
      return (Iterator<SchedulerNode>) (Iterator<?>) order(partition, policyName);
    }
    // The index may be read only under the lock, so a caller from outside gets a copy.
    List<SchedulerNode> copy = new ArrayList<>();
    lock.lock();
    try {
      nodes.catchUp();
      order(partition, policyName).forEachRemaining(copy::add);
    } finally {
      lock.unlock();
    }
    return copy.iterator();
  }

  private Iterator<FiCaSchedulerNode> order(String partitionName, @Nullable String policyName) {
    Partition partition = nodes.partition(partitionName);
    if (partition == null) {
      return Collections.emptyIterator();
    }
    Policy policy =
        policyName == null ? setup.clusterWidePolicy() : named(policyName, "An application");
    long now = Time.monotonicNow();
    return policy
        .orderOf(partition)
        .fitting(nodes.minimumAllocation(), node -> nodes.confirmLive(node, now));
  }

  /** Ignored: the scratch scheduler that Hadoop builds to validate a change calls this too. */
  @Override
  public void registerMultiNodePolicyNames(boolean enabled, Set<MultiNodePolicySpec> policies) {}

  @Override
  public void serviceStart() {
    setup.policies().forEach(Policy::start);
  }

  @Override
  public void serviceStop() {
    setup.policies().forEach(Policy::stop);
  }
}
