package io.heddle.rm;

import io.heddle.rm.engine.ActivityRecorder;
import io.heddle.rm.engine.Asks;
import io.heddle.rm.engine.Committer;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.engine.Features;
import io.heddle.rm.engine.Headroom;
import io.heddle.rm.engine.NodeEvents;
import io.heddle.rm.engine.PassRunner;
import io.heddle.rm.engine.PlacementPipeline;
import io.heddle.rm.engine.Placer;
import io.heddle.rm.engine.QueueWalker;
import io.heddle.rm.engine.Reservations;
import io.heddle.rm.engine.RoomReasons;
import io.heddle.rm.engine.SchedulerEvents;
import io.heddle.rm.engine.SchedulingLoop;
import io.heddle.rm.explain.AsksElsewhere;
import io.heddle.rm.explain.Diagnosis;
import io.heddle.rm.explain.WaitingWork;
import io.heddle.rm.feature.autoscale.ScalingAdvice;
import io.heddle.rm.feature.gang.Gangs;
import io.heddle.rm.feature.health.FailingNodes;
import io.heddle.rm.feature.heldback.HeldBackJobs;
import io.heddle.rm.feature.lending.Lending;
import io.heddle.rm.feature.masters.RoomForMasters;
import io.heddle.rm.feature.preempt.Preemption;
import io.heddle.rm.feature.ramp.Ramps;
import io.heddle.rm.feature.sharing.SharedPartitions;
import io.heddle.rm.feature.usage.Accounting;
import io.heddle.rm.hadoop.LocalityDelayBypass;
import io.heddle.rm.hadoop.NodeBatch;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.CpuBudget;
import io.heddle.rm.nodes.HeddleSortingManager;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.SchedulerLock;
import io.heddle.rm.queues.ApplicationOrder;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.report.SchedulerMetrics;
import io.heddle.rm.web.Pages;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** Builds the engine and the features, and keeps the parts that the scheduler calls. */
final class SchedulerParts {
  final SchedulerEvents tracker;
  final NodeEvents nodeEvents;
  final PassRunner passes;
  final Headroom headroom;
  final WaitingWork waiting;
  final Runnable recordActivities;
  final Pages pages;
  final ScalingAdvice scaling;
  final AsksElsewhere elsewhere = new AsksElsewhere();

  SchedulerParts(
      CapacityScheduler scheduler,
      HeddleSortingManager manager,
      NodeTable nodes,
      ChangeTracker changes,
      Features features,
      NodeBatch nodeBatch,
      LocalityDelayBypass localityDelay,
      boolean stockIsAsynchronous,
      SchedulerLock lock,
      SchedulerMetrics metrics,
      Clock clock) {
    CpuBudget budget = new CpuBudget();
    LimitsSource limits =
        new LimitsSource(
            scheduler, features::ownRoom, () -> manager.config().looksBeyondReservations);
    Asks asks = asksOf(scheduler, manager, nodes, limits, features, clock);
    boolean preempts =
        scheduler.getConfig().getBoolean(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, false);
    RoomReasons reasons =
        new RoomReasons(
            manager, nodes, limits, features, clock, scheduler.getRMContext(), preempts);
    Placer placer = new Placer(manager, changes, limits, features, reasons);
    Demand demand = new Demand(nodes, limits, placer, features);
    QueueWalker walker = new QueueWalker(scheduler, limits, asks.order, localityDelay);
    Committer committer =
        new Committer(scheduler, manager, asks, limits, changes, features, metrics, clock);
    ActivityRecorder activities =
        new ActivityRecorder(
            scheduler.getActivitiesManager(), scheduler.getResourceCalculator(), nodes, reasons);
    PlacementPipeline pipeline =
        new PlacementPipeline(
            manager,
            changes,
            asks,
            walker,
            features,
            placer,
            committer,
            activities,
            budget,
            metrics,
            clock);

    features.add(new Gangs(scheduler, nodes, asks, demand, limits, changes, features, metrics));
    features.add(new Ramps(scheduler, stockIsAsynchronous, nodes, limits, features, metrics));
    features.add(
        new Preemption(
            scheduler, nodes, asks, demand, pipeline, limits, changes, features, metrics, clock));
    features.add(
        new Lending(
            scheduler, nodes, asks, placer, pipeline, limits, changes, features, metrics, clock));
    features.add(new FailingNodes(scheduler, nodes, demand, changes, features, metrics, clock));
    features.add(new RoomForMasters(nodes, asks, features));
    features.add(new SharedPartitions(asks, demand, limits, clock));
    features.add(
        new HeldBackJobs(scheduler, nodes, asks, demand, changes, features, budget, clock));
    Accounting accounting = new Accounting(scheduler, metrics, clock);
    features.add(accounting);
    scaling =
        new ScalingAdvice(
            scheduler, nodes, asks, demand, limits, features, lock, budget, metrics, clock);
    features.add(scaling);
    lock.run(() -> features.configure(manager.settings()));

    Reservations reservations =
        new Reservations(scheduler, manager, asks, changes, features, placer, pipeline, metrics);
    Diagnosis diagnosis =
        new Diagnosis(
            scheduler, elsewhere, manager, nodes, asks, limits, features, placer, reasons);
    waiting = new WaitingWork(scheduler, nodes, diagnosis, features, lock, budget, metrics, clock);
    recordActivities = () -> waiting.recordActivities(activities);
    nodeEvents = new NodeEvents(scheduler, nodeBatch, changes, features, clock);
    SchedulingLoop loop =
        new SchedulingLoop(
            scheduler,
            manager::settings,
            nodes,
            nodeEvents,
            changes,
            pipeline,
            reservations,
            features,
            recordActivities,
            budget,
            metrics,
            clock);

    headroom = new Headroom(limits, features);
    tracker = new SchedulerEvents(scheduler, asks, changes, features, clock);
    passes =
        new PassRunner(
            scheduler, manager, nodes, nodeEvents, changes, loop, features, lock, metrics, clock);

    pages =
        new Pages(
            scheduler,
            () -> manager.config().source,
            nodes,
            features,
            waiting,
            accounting.jobs(),
            scaling::exchangeKinds,
            lock,
            metrics,
            clock);
  }

  private static Asks asksOf(
      CapacityScheduler scheduler,
      HeddleSortingManager manager,
      NodeTable nodes,
      LimitsSource limits,
      Features features,
      Clock clock) {
    return new Asks(
        scheduler,
        nodes,
        manager,
        features::neededTogether,
        next ->
            new ApplicationOrder(scheduler, nodes, limits, features.offSwitch::isOn, next, clock));
  }
}
