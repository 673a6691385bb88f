package io.heddle.rm.explain;

import io.heddle.rm.engine.Recovery;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Scope;
import io.heddle.rm.queues.LimitAdvice;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.LimitsSource;
import io.heddle.rm.queues.QueueKeys;
import io.heddle.rm.report.Words;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * Why Hadoop has not admitted an application. It remembers whom queues hold, so it serves one
 * survey.
 */
final class ApplicationReasons {
  private final CapacityScheduler scheduler;
  private final NodeTable nodes;

  private final Admissions admissions = new Admissions();

  private final Map<List<Object>, Long> byUser = new HashMap<>();
  private final Map<FiCaSchedulerApp, Resource> mastersUpTo = new HashMap<>();
  private final Map<List<Object>, FiCaSchedulerApp> firstInLine = new HashMap<>();
  private final LimitsSource limits;

  ApplicationReasons(CapacityScheduler scheduler, NodeTable nodes, LimitsSource limits) {
    this.limits = limits;
    this.scheduler = scheduler;
    this.nodes = nodes;
  }

  /** Null if the application may be scheduled. */
  @Nullable Reason ofApplication(FiCaSchedulerApp app) {
    if (!Recovery.isOver(scheduler)) {
      return Recovery.REASON;
    } else if (!app.isRunnable()) {
      return parallelApps(app);
    }
    CSQueue queue = (CSQueue) app.getQueue();
    boolean admitted = !admissions.isAwaitedBy(app);
    // Without nodes no one is admitted, whatever the limits.
    return admitted || nodes.partitions().isEmpty() ? null : masters(app, queue);
  }

  private Reason parallelApps(FiCaSchedulerApp app) {
    for (CSQueue queue = (CSQueue) app.getQueue(); queue != null; queue = queue.getParent()) {
      int most = ((AbstractCSQueue) queue).getMaxParallelApps();
      if (most < Integer.MAX_VALUE && runnableIn(queue) >= most) {
        return new Reason(
                Cause.PARALLEL_APPS,
                queue.getQueuePath()
                    + " already runs the "
                    + Words.count(most, "application")
                    + " that it may run at once.",
                Advice.set(
                    QueueKeys.of(queue, "max-parallel-apps"),
                    Math.max(most + 1, queue.getNumApplications()),
                    Advice.Effect.NEXT_APPLICATION))
            .within(new Scope(queue.getQueuePath(), "", null, true));
      }
    }
    int most = scheduler.getConfiguration().getMaxParallelAppsForUser(app.getUser());
    return most == Integer.MAX_VALUE || ofUser(app, true) < most
        ? new Reason(
            Cause.PARALLEL_APPS,
            "A limit on running applications held it when it was submitted. Hadoop looks again when another application ends.",
            null)
        : new Reason(
                Cause.PARALLEL_APPS,
                "User "
                    + app.getUser()
                    + " already runs the "
                    + Words.count(most, "application")
                    + " that one user may run at once.",
                Advice.set(
                    CapacitySchedulerConfiguration.PREFIX
                        + "user."
                        + app.getUser()
                        + ".max-parallel-apps",
                    most + ofUser(app, false),
                    Advice.Effect.NEXT_APPLICATION))
            .within(new Scope(CapacitySchedulerConfiguration.ROOT, "", app.getUser(), true));
  }

  /** How many applications of the same user are runnable, or are not. */
  private long ofUser(FiCaSchedulerApp app, boolean runnable) {
    if (byUser.isEmpty()) {
      scheduler.getSchedulerApplications().values().stream()
          .map(SchedulerApplication::getCurrentAppAttempt)
          .filter(Objects::nonNull)
          .forEach(
              one -> byUser.merge(Arrays.asList(one.getUser(), one.isRunnable()), 1L, Long::sum));
    }
    return byUser.getOrDefault(Arrays.asList(app.getUser(), runnable), 0L);
  }

  private static int runnableIn(CSQueue queue) {
    List<CSQueue> children = queue.getChildQueues();
    return children == null
        ? QueueGetters.orderOf(queue).getNumSchedulableEntities()
            + QueueGetters.awaitingAdmission(queue).size()
        : children.stream().mapToInt(ApplicationReasons::runnableIn).sum();
  }

  private Reason masters(FiCaSchedulerApp app, CSQueue queue) {
    String partition = app.getAppAMNodePartitionName();
    Resource size = app.getAMResource(partition);
    Resource used = queue.getQueueResourceUsage().getAMUsed(partition);
    Resource limit = queue.getQueueResourceUsage().getAMLimit(partition);
    LimitAdvice advice = limits.inHadoop(partition).advice();
    Resource all = mastersUpTo(app, queue);
    UsersManager.User user = Limits.usersOf(app).getUser(app.getUser());
    if (user == null || !queueHasRoomFor(app)) {
      Advice higher =
          advice.onMasters(queue, Resources.add(used, all), raised(limit, used, size, all));
      return new Reason(
              Cause.AM_LIMIT,
              "Queue's AM resource limit exceeded: ApplicationMasters hold "
                  + amount(used)
                  + " of the "
                  + amount(limit)
                  + " that "
                  + queue.getQueuePath()
                  + " allows them, and this one needs "
                  + amount(size)
                  + (higher == null
                      ? ". A limit that admitted it would leave too little for tasks."
                      : "."),
              higher)
          .within(new Scope(queue.getQueuePath(), partition, null, true));
    }
    // Hadoop applies to every user the limit of the first whom the queue's own limit lets through.
    FiCaSchedulerApp first =
        firstInLine.computeIfAbsent(
            Arrays.asList(queue, partition),
            key ->
                QueueGetters.awaitingAdmission(queue).stream()
                    .filter(one -> one.getAppAMNodePartitionName().equals(partition))
                    .filter(this::queueHasRoomFor)
                    .findFirst()
                    .orElse(app));
    Resource held = user.getConsumedAMResources(partition);
    Resource allowed = QueueGetters.masterLimitOfUser(first, partition);
    return new Reason(
            Cause.AM_LIMIT,
            "User's AM resource limit exceeded: the ApplicationMasters of "
                + app.getUser()
                + " hold "
                + amount(held)
                + " of the "
                + amount(allowed)
                + " that "
                + queue.getQueuePath()
                + " allows one user's, and this one needs "
                + amount(size)
                + ".",
            advice.onMastersOfUser(
                first, Resources.add(held, all), raised(allowed, held, size, all)))
        .within(new Scope(queue.getQueuePath(), partition, app.getUser(), true));
  }

  /** Hadoop admits in order, so a limit must have room for those before an application too. */
  private Resource mastersUpTo(FiCaSchedulerApp app, CSQueue queue) {
    if (!mastersUpTo.containsKey(app)) {
      Resource sum = Resources.none();
      for (FiCaSchedulerApp one : QueueGetters.awaitingAdmission(queue)) {
        sum = Resources.add(sum, one.getAMResource(one.getAppAMNodePartitionName()));
        mastersUpTo.put(one, sum);
      }
    }
    return mastersUpTo.getOrDefault(app, app.getAMResource(app.getAppAMNodePartitionName()));
  }

  /**
   * A limit with room for all those masters. It starts from what the reader knows, and is doubled
   * for the others, so that their sizes cannot be worked out from it.
   */
  private static Resource raised(Resource limit, Resource held, Resource own, Resource all) {
    Resource raised = Resources.componentwiseMax(limit, Resources.add(held, own));
    Resource needed = Resources.add(held, all);
    for (int type = 0; type < needed.getResources().length; type++) {
      while (Amounts.of(raised, type) < Amounts.of(needed, type)) {
        raised.setResourceValue(type, Math.max(1, 2 * Amounts.of(raised, type)));
      }
    }
    return raised;
  }

  private boolean queueHasRoomFor(FiCaSchedulerApp app) {
    String partition = app.getAppAMNodePartitionName();
    ResourceUsage usage = ((CSQueue) app.getQueue()).getQueueResourceUsage();
    return scheduler
        .getResourceCalculator()
        .fitsIn(
            Resources.add(usage.getAMUsed(partition), app.getAMResource(partition)),
            usage.getAMLimit(partition));
  }

  private String amount(Resource resource) {
    return Words.amount(resource, nodes.types());
  }
}
