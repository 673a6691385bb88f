package io.heddle.rm.engine;

import io.heddle.rm.nodes.ApplicationRules;
import io.heddle.rm.nodes.HeddleSortingManager;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.AskState;
import io.heddle.rm.placement.Rule;
import io.heddle.rm.queues.ApplicationOrder;
import io.heddle.rm.queues.NextAsk;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;

/** Reads applications' asks, and the rules that they are under. */
@InterfaceAudience.Private
public final class Asks {
  /** Whose asks come first within a queue. */
  public final ApplicationOrder order;

  final NodeTable nodes;
  final ContainersByPlace byPlace;
  private final CapacityScheduler scheduler;
  private final HeddleSortingManager manager;

  public Asks(
      CapacityScheduler scheduler,
      NodeTable nodes,
      HeddleSortingManager manager,
      Function<Ask, Resource> restOfGang,
      Function<NextAsk.Source, ApplicationOrder> orderBy) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.byPlace = new ContainersByPlace(nodes);
    this.manager = manager;
    this.order = orderBy.apply((app, partition) -> next(app, partition, restOfGang));
  }

  private @Nullable NextAsk next(
      FiCaSchedulerApp app, String partition, Function<Ask, Resource> restOfGang) {
    for (SchedulerRequestKey key : app.getSchedulerKeys()) {
      Ask ask = of(app, key);
      if (ask != null && ask.wanted() > 0 && ask.partition().equals(partition)) {
        return new NextAsk(
            ask.resource, key.getPriority(), ask.waitingSince(), restOfGang.apply(ask));
      }
    }
    return null;
  }

  /** All of an application's asks, the most urgent first. */
  public List<Ask> of(FiCaSchedulerApp app) {
    List<Ask> all = new ArrayList<>();
    for (SchedulerRequestKey key : app.getSchedulerKeys()) {
      Ask ask = of(app, key);
      if (ask != null) {
        all.add(ask);
      }
    }
    return all;
  }

  /** Null if the ask is gone. */
  public @Nullable Ask of(FiCaSchedulerApp app, SchedulerRequestKey key) {
    AskHook hook = AskHook.of(app, key);
    return hook == null ? null : new Ask(this, app, hook, null, null);
  }

  /** Cheaper than reading each ask. */
  public void forEachState(FiCaSchedulerApp app, Consumer<AskState> action) {
    for (SchedulerRequestKey key : app.getSchedulerKeys()) {
      AskHook hook = AskHook.of(app, key);
      if (hook != null) {
        action.accept(hook.state);
      }
    }
  }

  /** Null if the hook's application is gone. */
  @Nullable Ask of(AskHook hook) {
    FiCaSchedulerApp app = scheduler.getApplicationAttempt(hook.attempt());
    return app == null ? null : new Ask(this, app, hook, null, null);
  }

  /**
   * The ask that a reservation was made for, as the container that it stands for; null if it is
   * gone.
   */
  public @Nullable Ask ofReservation(RMContainer reservation) {
    FiCaSchedulerApp app = applicationOf(reservation);
    AskHook hook = app == null ? null : AskHook.of(app, reservation.getReservedSchedulerKey());
    return app == null || hook == null ? null : new Ask(this, app, hook, reservation, null);
  }

  public @Nullable FiCaSchedulerApp applicationOf(RMContainer container) {
    return scheduler.getApplicationAttempt(container.getApplicationAttemptId());
  }

  /** The partition of a container's node; none if that has left. Needs no lock. */
  public String partitionOf(RMContainer container) {
    TrackedNode node = nodes.get(container.getNodeId());
    return node == null ? "" : node.node.getPartition();
  }

  /** Whether a rule or a plugin may keep the application off a node. */
  public boolean hasFilters(FiCaSchedulerApp app) {
    return rulesOf(app).check.hasFilters();
  }

  public <T> T rule(FiCaSchedulerApp app, Rule<T> rule) {
    return rulesOf(app).rules.get(rule);
  }

  /** A refresh or a move replaces them. */
  public ApplicationRules rulesOf(FiCaSchedulerApp app) {
    return manager.rulesOf(app);
  }
}
