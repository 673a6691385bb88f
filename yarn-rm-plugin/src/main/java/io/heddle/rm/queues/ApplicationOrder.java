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
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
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
  private boolean estimatesAll;

  /** {@code isOn} says whether Heddle places containers. */
  public ApplicationOrder(
      CapacityScheduler scheduler,
      NodeTable nodes,
      LimitsSource limits,
      BooleanSupplier isOn,
      NextAsk.Source nextAsks,
      Clock clock) {
    this.nodes = nodes;
    this.limits = limits;
    this.isOn = isOn;
    this.records = new WorkRecords(scheduler, nodes, nextAsks, clock);
  }

  /** Whether every application's work is recorded, whatever its queue's order. */
  public void estimateInAllQueues(boolean all) {
    estimatesAll = all;
    if (all) {
      nodes.lifetimes.learn();
    }
  }

  /** How long each further container of an application is expected to live. */
  public double lifeMillisOf(FiCaSchedulerApp app) {
    return records.lifeMillis(app);
  }

  public boolean goesByWork(CSQueue leaf) {
    return hasRule(leaf) && isOn.getAsBoolean();
  }

  private boolean hasRule(CSQueue leaf) {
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
    return known;
  }

  /** The applications that a leaf has admitted. Those with no ask there may be left out. */
  public Iterator<FiCaSchedulerApp> waitingIn(CSQueue leaf, String partition) {
    return goesByWork(leaf)
        ? lineUp(leaf, partition, partition, app -> QueueOrder.hasAsks(app, partition))
            .applications()
        : QueueOrder.applicationsOf(leaf, partition);
  }

  /** All that a leaf has admitted, in the order in which they lose containers to preemption. */
  public List<FiCaSchedulerApp> lastFirst(CSQueue leaf, String partition) {
    List<FiCaSchedulerApp> apps = new ArrayList<>();
    if (goesByWork(leaf)) {
      lineUp(leaf, partition, partition, any -> true).applications().forEachRemaining(apps::add);
      Collections.reverse(apps);
    } else {
      QueueGetters.orderOf(leaf).getPreemptionIterator().forEachRemaining(apps::add);
    }
    return apps;
  }

  /**
   * Gives each application's containers that are its least share. None, unless its leaf goes by
   * work.
   */
  public Function<FiCaSchedulerApp, Set<RMContainer>> leastSharesIn(
      CSQueue leaf, String partition) {
    return goesByWork(leaf)
        ? lineUp(leaf, partition, partition, any -> true)::leastShareOf
        : app -> Collections.emptySet();
  }

  Lineup lineUp(CSQueue leaf, String partition, String asked, Predicate<FiCaSchedulerApp> wanted) {
    return new Lineup(records, leaf, limits.inHadoop(partition), asked, wanted);
  }

  /** Records go on while Heddle is switched off, and from one attempt to the next. */
  void applicationChanged(FiCaSchedulerApp app) {
    if (!estimatesAll && !hasRule((CSQueue) app.getQueue())) {
      records.forget(app);
    } else if (!app.isStopped()) {
      records.update(app);
    }
  }

  /** Queues may have gone, or have other rules. */
  void everythingChanged() {
    records.forgetAsks();
    byWork.clear();
  }
}
