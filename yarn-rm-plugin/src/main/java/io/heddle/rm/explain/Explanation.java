package io.heddle.rm.explain;

import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.queues.QueueKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;

/** A {@link Reason} as people are shown it: with who holds the room, and what to change. */
final class Explanation {
  final Reason reason;
  final String text;
  final @Nullable Advice advice;
  final List<Holding> holders;

  /** The queues whose keys the advice names. */
  final List<CSQueue> advisedQueues = new ArrayList<>();

  /** {@code instead} is the advice where masters alone hold the room, which no preemption frees. */
  Explanation(
      Reason reason,
      Holders.Group holders,
      Function<CSQueue, @Nullable Advice> instead,
      CapacityScheduler scheduler) {
    Advice given = reason.advice();
    if (reason.scope != null
        && !reason.cause.comesBefore(Cause.RESERVATION)
        && holders.areMastersAlone()
        && !reason.cause.equals(Cause.FRAGMENTATION)) {
      given = instead.apply(holders.largestQueue());
    }
    if (given != null && given.present == null) {
      given = given.from(scheduler.getConfiguration().getTrimmed(given.setting));
    }
    this.reason = reason;
    this.advice =
        given == null
                || (given.value != null
                    && given.value.equals(given.present)
                    && given.effect != Advice.Effect.RESTART
                    && !reason.cause.equals(Cause.OFF))
            ? null
            : given;
    this.holders = holders.holdings;
    if (advice != null) {
      Stream.concat(Stream.of(advice.setting), advice.also.keySet().stream())
          .map(key -> QueueKeys.queueOf(key, scheduler))
          .filter(Objects::nonNull)
          .forEach(advisedQueues::add);
    }
    this.text =
        reason.text
            + (holders.remark == null ? "" : " " + holders.remark)
            + (advice != null || reason.cause.equals(Cause.NEXT_PASS) ? "" : " No setting helps.");
  }
}
