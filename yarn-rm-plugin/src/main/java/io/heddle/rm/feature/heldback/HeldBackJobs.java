package io.heddle.rm.feature.heldback;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.engine.Features;
import io.heddle.rm.hadoop.QueueBooks;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.CpuBudget;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.Limits;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.BiPredicate;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Finds the jobs that Heddle would give nothing, however much room there were. To Hadoop their asks
 * are still demand, so their users would keep a share of the queue idle, and their masters would be
 * told of headroom that they cannot use.
 */
@InterfaceAudience.Private
public final class HeldBackJobs implements Feature {
  private static final long REVIEW_MILLIS = 1000;

  /** Each can take a look at every node. A job with more kinds of ask counts as not held back. */
  private static final int MOST_KINDS_OF_ASK = 64;

  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final Asks asks;
  private final Demand demand;
  private final ChangeTracker changes;
  private final Features features;
  private final CpuBudget budget;
  private final Clock clock;

  /** Those that do not count as active in their queues. */
  private Set<FiCaSchedulerApp> inactive = Collections.emptySet();

  /** Those whose rules leave them no node. Replaced whole, and read without the lock. */
  private volatile Set<FiCaSchedulerApp> withoutNodes = Collections.emptySet();

  /** Those whose asks are hidden from preemption. */
  private final Set<FiCaSchedulerApp> hidden = Collections.newSetFromMap(new WeakHashMap<>());

  /** The nodes that have changed since the last pass, while any job is inactive. */
  private final Set<TrackedNode> changed = new HashSet<>();

  /** The inactive jobs that count as active for the pass in progress. */
  private final Set<FiCaSchedulerApp> trying = new HashSet<>();

  private long nextReview = Long.MIN_VALUE;

  public HeldBackJobs(
      CapacityScheduler scheduler,
      NodeTable nodes,
      Asks asks,
      Demand demand,
      ChangeTracker changes,
      Features features,
      CpuBudget budget,
      Clock clock) {
    this.budget = budget;
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.asks = asks;
    this.demand = demand;
    this.changes = changes;
    this.features = features;
    this.clock = clock;
  }

  /** MapReduce stops reducers for its maps only if it sees no headroom. */
  @Override
  public Resource headroom(FiCaSchedulerApp app, Resource told) {
    return withoutNodes.contains(app) ? Resources.none() : told;
  }

  @Override
  public void beforePass(long now) {
    if (now >= nextReview) {
      long cpu = clock.cpuNanos();
      review(now);
      nextReview =
          Math.max(
              now + REVIEW_MILLIS,
              budget.charge(CpuBudget.Use.REVIEWS, this, clock.cpuNanos() - cpu, now));
    } else if (!inactive.isEmpty()) {
      nodes.catchUp();
      // Others would take the room that it can now use, since their limits leave it no share.
      for (FiCaSchedulerApp app : inactive) {
        if (!changed.isEmpty()
            && withoutNodes.contains(app)
            && !allAsks(
                app,
                (ask, pool) ->
                    changed.stream()
                        .noneMatch(node -> pool.has(node) && ask.fit(node, now).suits()))) {
          trying.add(app);
          QueueBooks.countAsActive(app, true);
          changes.queuesChanged();
        }
      }
    }
    changed.clear();
  }

  @Override
  public boolean afterPass(long now, boolean finished) {
    if (!finished || trying.isEmpty()) {
      return false;
    }
    boolean freed = false;
    for (FiCaSchedulerApp app : trying) {
      if (allAsks(app, (ask, pool) -> demand.hasNoNode(ask, pool, now))) {
        QueueBooks.countAsActive(app, false);
        changes.queuesChanged();
        changes.wake();
        freed = true;
      } else {
        inactive.remove(app);
      }
    }
    trying.clear();
    return freed;
  }

  @Override
  public void nodeChanged(TrackedNode node) {
    if (!inactive.isEmpty()) {
      changed.add(node);
    }
  }

  private void review(long now) {
    nodes.catchUp();
    Set<FiCaSchedulerApp> noNodes = new HashSet<>();
    Set<FiCaSchedulerApp> heldBack = new HashSet<>();
    Set<Object> busyQueues = new HashSet<>();
    Map<UsersManager, Boolean> divided = new HashMap<>();
    boolean preempts =
        scheduler.getSchedulingMonitorManager().getAvailableSchedulingMonitor() != null;
    for (SchedulerApplication<FiCaSchedulerApp> known :
        scheduler.getSchedulerApplications().values()) {
      FiCaSchedulerApp app = known.getCurrentAppAttempt();
      if (app == null || app.isStopped() || app.getSchedulerKeys().isEmpty()) {
        continue;
      }
      boolean on = features.offSwitch.isOn();
      boolean sharesQueue =
          divided.computeIfAbsent(Limits.usersOf(app), Limits::dependOnWhoIsActive);

      if (on
          && asks.hasFilters(app)
          && allAsks(app, (ask, pool) -> demand.hasNoNode(ask, pool, now))) {
        noNodes.add(app);
      }
      boolean barred =
          on
              && (sharesQueue || preempts)
              && (noNodes.contains(app)
                  || allAsks(app, (ask, pool) -> features.bar(ask, pool, now)));
      if (preempts && barred) {
        hidden.add(app);
        asks.forEachState(app, state -> state.heldBack = true);
      } else if (hidden.remove(app)) {
        asks.forEachState(app, state -> state.heldBack = false);
      }
      if (sharesQueue && barred) {
        heldBack.add(app);
      } else {
        busyQueues.add(app.getQueue());
        if (sharesQueue && app.getUnmanagedAM() && QueueBooks.countAsActive(app, true)) {
          // It asked before its queue admitted it, which Hadoop never makes up for.
          changes.queuesChanged();
        }
      }
    }
    // Where no user is active, Hadoop gives each only the least share.
    heldBack.removeIf(app -> !busyQueues.contains(app.getQueue()));
    inactive.stream()
        .filter(app -> !heldBack.contains(app))
        .forEach(app -> QueueBooks.countAsActive(app, true));
    // Hadoop makes a job active again whenever it asks for more.
    heldBack.forEach(app -> QueueBooks.countAsActive(app, false));
    if (!heldBack.isEmpty() || !inactive.isEmpty()) {
      changes.queuesChanged();
    }
    inactive = heldBack;
    trying.clear();
    withoutNodes = noNodes;
  }

  private boolean allAsks(FiCaSchedulerApp app, BiPredicate<Ask, Partition> isBarred) {
    boolean any = false;
    int kinds = 0;
    Ask before = null;
    for (SchedulerRequestKey key : app.getSchedulerKeys()) {
      Ask ask = asks.of(app, key);
      if (ask == null || ask.wanted() <= 0 || ask.isLike(before)) {
        continue;
      }
      if (++kinds > MOST_KINDS_OF_ASK) {
        return false;
      }
      before = ask;
      for (Partition pool : nodes.poolsOf(ask.partition())) {
        if (!isBarred.test(ask, pool)) {
          return false;
        }
        any = true;
      }
    }
    return any;
  }
}
