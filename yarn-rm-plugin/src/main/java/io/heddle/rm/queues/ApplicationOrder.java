package io.heddle.rm.queues;

import io.heddle.rm.config.OrderRule;
import io.heddle.rm.config.SchedulerConfig;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/**
 * The order of a leaf's applications: by least work left where the {@link OrderRule} says so, and
 * otherwise Hadoop's. Needs the scheduler's lock.
 */
@InterfaceAudience.Private
public final class ApplicationOrder {
  private final NodeTable nodes;
  private final LimitsSource limits;
  private final BooleanSupplier isOn;
  private final WorkRecords records;
  private final IdentityHashMap<CSQueue, Boolean> byWork = new IdentityHashMap<>();
  private @Nullable SchedulerConfig readFrom;

  /** {@code isOn} says whether Heddle places containers. */
  public ApplicationOrder(
      CapacityScheduler scheduler,
      NodeTable nodes,
      LimitsSource limits,
      BooleanSupplier isOn,
      Clock clock) {
    this.nodes = nodes;
    this.limits = limits;
    this.isOn = isOn;
    this.records = new WorkRecords(scheduler, nodes, clock);
  }

  public boolean goesByWork(CSQueue leaf) {
    SchedulerConfig config = nodes.config().source;
    if (!config.equals(readFrom)) {
      readFrom = config;
      byWork.clear();
    }
    Boolean known = byWork.get(leaf);
    if (known == null) {
      known = config.rules.of(leaf.getQueuePath()).get(OrderRule.LEAST_WORK);
      byWork.put(leaf, known);
    }
    return known && isOn.getAsBoolean();
  }

  /** The applications that a leaf has admitted. Those with no ask there may be left out. */
  public Iterator<FiCaSchedulerApp> waitingIn(CSQueue leaf, String partition) {
    return goesByWork(leaf)
        ? lineUp(leaf, partition, app -> QueueOrder.hasAsks(app, partition)).applications()
        : QueueOrder.applicationsOf(leaf, partition);
  }

  /** All that a leaf has admitted, in the order in which they lose containers to preemption. */
  public List<FiCaSchedulerApp> lastFirst(CSQueue leaf, String partition) {
    List<FiCaSchedulerApp> apps = new ArrayList<>();
    if (goesByWork(leaf)) {
      lineUp(leaf, partition, any -> true).applications().forEachRemaining(apps::add);
      Collections.reverse(apps);
    } else {
      QueueGetters.orderOf(leaf).getPreemptionIterator().forEachRemaining(apps::add);
    }
    return apps;
  }

  Lineup lineUp(CSQueue leaf, String partition, Predicate<FiCaSchedulerApp> wanted) {
    return new Lineup(records, leaf, limits.inHadoop(partition), wanted);
  }

  void applicationChanged(FiCaSchedulerApp app) {
    if (isRanked(app)) {
      records.update(app);
    } else {
      records.forget(app);
    }
  }

  /** Queues may have gone, or have other rules and applications. */
  void everythingChanged() {
    byWork.clear();
    records.forgetIf(app -> !isRanked(app));
  }

  private boolean isRanked(FiCaSchedulerApp app) {
    return goesByWork((CSQueue) app.getQueue()) && !app.isStopped();
  }
}
