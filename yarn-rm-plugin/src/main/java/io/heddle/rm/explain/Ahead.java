package io.heddle.rm.explain;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.hadoop.QueueGetters;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.placement.Scope;
import io.heddle.rm.queues.Limits;
import io.heddle.rm.queues.QueueKeys;
import io.heddle.rm.queues.QueueOrder;
import io.heddle.rm.queues.ShareAdvice;
import io.heddle.rm.report.Words;
import java.util.Locale;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FifoOrderingPolicy;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * The asks that come before one, in the queues' present order, and want the same room. Immutable.
 */
final class Ahead {
  static final Ahead NOBODY = new Ahead(0, 0, null, null, null);

  /**
   * How many applications would take the next free room first: in the same queue, and in others.
   */
  private final int inQueue;

  private final int elsewhere;

  /**
   * Of the asks that may have headroom saved up for them: the first, and that of the smallest
   * application in the same queue.
   */
  private final @Nullable Ask saver;

  private final @Nullable Ask saverInQueue;

  /** The application's own first ask that less urgent ones may not overtake. */
  private final @Nullable Ask own;

  private Ahead(
      int inQueue,
      int elsewhere,
      @Nullable Ask saver,
      @Nullable Ask saverInQueue,
      @Nullable Ask own) {
    this.inQueue = inQueue;
    this.elsewhere = elsewhere;
    this.saver = saver;
    this.saverInQueue = saverInQueue;
    this.own = own;
  }

  /** Whether an ask with this cause would take the next room that comes free. */
  static boolean competes(Cause cause) {
    return cause.equals(Cause.RESERVATION) || cause.equals(Cause.OTHERS_AHEAD) || lacksRoom(cause);
  }

  private static boolean lacksRoom(Cause cause) {
    return cause.equals(Cause.FRAGMENTATION) || cause.equals(Cause.CLUSTER_FULL);
  }

  /** For the next application of the same queue, given an ask of this one that may save up. */
  Ahead behind(Ask ask, boolean counts) {
    return new Ahead(
        inQueue + (counts ? 1 : 0),
        elsewhere,
        saver == null ? ask : saver,
        saverInQueue == null
                || holds(ask.app, ask.partition()) < holds(saverInQueue.app, ask.partition())
            ? ask
            : saverInQueue,
        null);
  }

  /** Likewise for the next ask of the same application. */
  Ahead behindOwn(Ask ask) {
    Ahead next = behind(ask, false);
    return new Ahead(
        inQueue,
        elsewhere,
        next.saver,
        next.saverInQueue,
        own == null && ask.isPlain() ? ask : own);
  }

  /** For the first application of the next queue. */
  Ahead inNextQueue() {
    return new Ahead(0, elsewhere + inQueue, saver, null, null);
  }

  /** Adds who would get room first, to the reason of an ask for which no node has any. */
  Reason withoutRoom(Ask ask, Resource together, String partition, Reason given) {
    // What a change frees would go to those who are ahead.
    boolean isFirst = inQueue == 0 && (elsewhere == 0 || !given.cause.equals(Cause.OTHERS_AHEAD));
    Reason reason =
        isFirst || given.cause.comesBefore(Cause.RESERVATION)
            ? given
            : given.advising(
                advice ->
                    advice.setting.equals(ShareAdvice.RESERVATIONS) && "0".equals(advice.value)
                        ? advice.behindOthers()
                        : advice.effect == Advice.Effect.RESTART ? advice : null);
    int before = inQueue + elsewhere;
    if (before == 0 || !lacksRoom(reason.cause)) {
      return reason.cause.equals(Cause.CLUSTER_FULL)
          ? reason.followedBy("It is next in line.")
          : reason;
    }
    return new Reason(
            Cause.OTHERS_AHEAD,
            String.format(
                Locale.ROOT,
                "%s %s %s first: %d in its queue, and %d in queues that are served before it.%s",
                reason.text,
                Words.count(before, "application"),
                before == 1 ? "comes" : "come",
                inQueue,
                elsewhere,
                inQueue > 0 && ask.isOrderedByWork()
                    ? " Its queue serves the least work left first."
                    : ""),
            null,
            reason.node)
        .within(reason.scope)
        .orAdvising(reason::advice)
        .orAdvising(
            () ->
                elsewhere == 0
                    ? fairOrder(ask, together, partition, Advice.Effect.NEXT_CONTAINER)
                    : null);
  }

  /**
   * Who keeps an ask from a node that it would take; null if nobody does.
   *
   * @param together what its gang lacks, if it has one
   */
  @Nullable Reason despiteRoom(Ask ask, Resource together, TrackedNode node, Limits limits) {
    Ask first = saverInQueue != null ? saverInQueue : saver;
    String why;
    Advice advice = null;
    if (own != null && !own.key.getPriority().equals(ask.key.getPriority())) {
      why =
          "the application's own ask for "
              + Words.amount(own.size())
              + " at priority "
              + own.key.getPriority()
              + " comes first.";
    } else if (!limits.fits(ask.resource, limits.unused())) {
      why = "the queues are charged for all of it, since larger asks have reserved nodes.";
      advice =
          limits.shareAdvice().onReservations(ask.app, ask.resource, !Resources.isNone(together));
      advice = first != null ? advice.behindOthers() : advice;
    } else if (first != null) {
      why =
          "it is saved up for a larger ask of "
              + (first.app.equals(ask.app) ? "its own" : "another application")
              + ", which comes first.";
      advice =
          saver != null
                  && saver.app.getQueue().equals(ask.app.getQueue())
                  && node.partition().equals(ask.partition())
              ? fairOrder(ask, together, node.partition(), Advice.Effect.REFRESH)
              : null;
    } else {
      return null;
    }
    return new Reason(Cause.OTHERS_AHEAD, node.id() + " has room, but " + why, advice)
        .within(Scope.of(node.partition()));
  }

  /** Null unless fair order would put the ask before all others of its queue that are ahead. */
  private @Nullable Advice fairOrder(
      Ask ask, Resource together, String partition, Advice.Effect effect) {
    CSQueue queue = (CSQueue) ask.app.getQueue();
    // A gang must stay ahead until its last member.
    long held =
        holds(ask.app, partition)
            + Math.max(0, together.getMemorySize() - ask.resource.getMemorySize());
    if (saverInQueue == null
        || ask.isOrderedByWork()
        || !(QueueGetters.orderOf(queue) instanceof FifoOrderingPolicy)
        || held >= holds(saverInQueue.app, partition)) {
      return null;
    }
    Advice advice = Advice.set(QueueKeys.of(queue, "ordering-policy"), "fair", effect);
    // Those that are behind it now may hold less still.
    return QueueGetters.orderOf(queue).getSchedulableEntities().stream()
            .anyMatch(
                other -> QueueOrder.hasAsks(other, partition) && holds(other, partition) < held)
        ? advice.behindOthers()
        : advice;
  }

  private static long holds(FiCaSchedulerApp app, String partition) {
    return app.getAppAttemptResourceUsage().getUsed(partition).getMemorySize();
  }
}
