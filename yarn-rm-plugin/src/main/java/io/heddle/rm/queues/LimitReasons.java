package io.heddle.rm.queues;

import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Scope;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/** Puts the refusals of {@link Limits} into words. */
final class LimitReasons {
  private final Limits limits;
  private final String where;

  LimitReasons(Limits limits) {
    this.limits = limits;
    this.where = limits.partition.isEmpty() ? "" : " in partition " + limits.partition;
  }

  Reason atMaximum(CSQueue queue, FiCaSchedulerApp app, Resource size) {
    return new Reason(
            Cause.QUEUE_LIMIT,
            String.format(
                "%s holds %s of the %s that it may have%s, %sand a container needs %s.",
                queue.getQueuePath(),
                limits.describe(limits.running(queue)),
                limits.describe(limits.maximum(queue)),
                where,
                // The amount could be the size of another application's ask.
                limits.used(queue).equals(limits.running(queue)) ? "" : "has reserved more, ",
                limits.describe(size)),
            null)
        .orAdvising(() -> limits.advice().onMaximum(queue, app))
        .within(new Scope(queue.getQueuePath(), limits.partition, null, false));
  }

  /** {@code shared} is whether other users keep the limit below what one alone could have. */
  Reason atUserLimit(FiCaSchedulerApp app, Resource held, Resource limit, boolean shared) {
    CSQueue queue = (CSQueue) app.getQueue();
    String allowed =
        shared
            ? limits.describe(limit)
                + " while it is shared by "
                + Limits.usersOf(app).getNumActiveUsers()
                + " users who want more"
            : "one user " + limits.describe(limit);
    return new Reason(
            Cause.USER_LIMIT,
            String.format(
                "User %s holds %s%s, and %s allows %s.",
                app.getUser(), limits.describe(held), where, queue.getQueuePath(), allowed),
            null)
        .orAdvising(() -> limits.advice().onUserLimit(app, shared))
        .within(new Scope(queue.getQueuePath(), limits.partition, app.getUser(), false));
  }

  String neverWithinMaximum(CSQueue queue, Resource needed) {
    return String.format(
        "it needs %s, and %s may have %s%s",
        limits.describe(needed),
        queue.getQueuePath(),
        limits.describe(limits.maximum(queue)),
        where);
  }

  String neverWithinUserCeiling(FiCaSchedulerApp app, Resource needed) {
    return String.format(
        "it needs %s, and user-limit-factor allows %s %s of %s%s",
        limits.describe(needed),
        app.getUser(),
        limits.describe(limits.userCeiling(app)),
        ((CSQueue) app.getQueue()).getQueuePath(),
        where);
  }
}
