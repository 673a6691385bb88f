package io.heddle.rm.feature.preempt;

import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.queues.ApplicationOrder;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.QueueOrder;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * What some applications owe to others of their own queue. Hadoop does not show how it has divided
 * a queue, so this starts from an order of its: the victim's application holds too much, and so do
 * those that stand as it does.
 */
final class NeighbourDebt {
  final FiCaSchedulerApp debtor;
  final long[] amount;

  /** How much of the queue may be under warning at once. */
  final long[] pace;

  private final Limits limits;

  /** What the debtor would hold without the victim. */
  private final Resource kept;

  private final boolean priorityFirst;
  private final boolean overUserLimit;

  /** Whether the queue serves whoever holds least. */
  private final boolean fair;

  private final boolean byAge;

  NeighbourDebt(
      FiCaSchedulerApp debtor,
      RMContainer victim,
      String partition,
      Limits limits,
      ApplicationOrder order,
      Configuration conf,
      int types) {
    this.debtor = debtor;
    CSQueue queue = (CSQueue) debtor.getQueue();
    fair = !order.goesByWork(queue) && QueueGetters.orderOf(queue) instanceof FairOrderingPolicy;
    byAge = !fair && !order.goesByWork(queue);
    priorityFirst =
        conf.getTrimmed(CapacitySchedulerConfiguration.INTRAQUEUE_PREEMPTION_ORDER_POLICY, "")
            .equalsIgnoreCase("priority_first");
    Resource beyondLimit = limits.beyondUserShare(debtor);
    overUserLimit = limits.isBelow(Resources.none(), beyondLimit);
    Resource debt =
        Resources.add(
            Resources.componentwiseMax(victim.getAllocatedResource(), beyondLimit),
            wantedByThoseAbove(queue, partition));
    amount = Amounts.toArray(debt, types);
    float share =
        conf.getFloat(
            CapacitySchedulerConfiguration.INTRAQUEUE_PREEMPTION_MAX_ALLOWABLE_LIMIT,
            CapacitySchedulerConfiguration.DEFAULT_INTRAQUEUE_PREEMPTION_MAX_ALLOWABLE_LIMIT);
    pace = Amounts.toArray(Resources.multiply(limits.guarantee(queue), share), types);
    kept = Resources.subtract(limits.used(debtor), victim.getAllocatedResource());
    this.limits = limits;
  }

  /** Whether the debtor's room may be meant for an application of the queue. */
  boolean isOwedTo(FiCaSchedulerApp app) {
    return owes(debtor, app);
  }

  /** Whether one application may lose containers to another. */
  boolean owes(FiCaSchedulerApp loser, FiCaSchedulerApp app) {
    if (loser.equals(app)) {
      return false;
    } else if (priorityFirst && priorityOf(app) < priorityOf(loser)) {
      // Priority counts only within the user's limit.
      return overUserLimit && sameUser(loser) && !sameUser(app);
    } else if (outranks(app, debtor)
        && outranks(app, loser)
        && priorityOf(loser) <= priorityOf(debtor)) {
      return true;
    } else if (loser.equals(debtor) && fair && limits.isBelow(limits.used(app), kept)) {
      return true;
    } else if (loser.equals(debtor) && isOlderOfAnotherUser(app)) {
      return true;
    }
    return overUserLimit && sameUser(loser) && !sameUser(app);
  }

  /**
   * Whether a container would only put the other user as far beyond their share as the debtor's is,
   * so that the room would be owed back.
   */
  boolean wouldOnlySwap(FiCaSchedulerApp app, Resource size) {
    return !sameUser(app)
        && !outranks(app, debtor)
        && overUserLimit
        && !limits.isBelow(
            Resources.componentwiseMax(
                Resources.add(limits.beyondUserShare(app), size), Resources.none()),
            Resources.componentwiseMax(limits.beyondUserShare(debtor), Resources.none()));
  }

  /** Whether the debtor would take the room again. */
  boolean isServedBefore(FiCaSchedulerApp app) {
    return fair && !limits.isBelow(limits.used(app), kept) && (sameUser(app) || !overUserLimit);
  }

  /**
   * Under {@code priority_first}, Hadoop lets age decide between two users' equal priorities. Where
   * users have shares, that would only undo the kills for those.
   */
  private boolean isOlderOfAnotherUser(FiCaSchedulerApp app) {
    return priorityFirst
        && byAge
        && !sameUser(app)
        && !Limits.dependOnWhoIsActive(Limits.usersOf(app))
        && app.compareInputOrderTo(debtor) < 0;
  }

  boolean sameUser(FiCaSchedulerApp app) {
    return app.getUser().equals(debtor.getUser());
  }

  private boolean outranks(FiCaSchedulerApp app, FiCaSchedulerApp other) {
    return priorityOf(app) > priorityOf(other)
        && (priorityFirst || app.getUser().equals(other.getUser()));
  }

  private static int priorityOf(FiCaSchedulerApp app) {
    return app.getPriority().getPriority();
  }

  /** To jobs of higher priority, they may lose as much as those ask for. */
  private Resource wantedByThoseAbove(CSQueue queue, String partition) {
    Resource wanted = Resources.createResource(0, 0);
    QueueOrder.applicationsOf(queue, partition)
        .forEachRemaining(
            app -> {
              if (outranks(app, debtor)) {
                Resources.addTo(wanted, app.getAppAttemptResourceUsage().getPending(partition));
              }
            });
    return wanted;
  }
}
