package io.heddle.rm.explain;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.placement.Advice;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.report.Words;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.jspecify.annotations.Nullable;

/** One ask that waits, or several of an application that are alike. Its texts hold users' words. */
@InterfaceAudience.Private
public final class WaitingAsk {
  /** Stands in for advice that a reader may not see. */
  public static final String HIDDEN_ADVICE =
      "A change to another queue would help; an administrator can see which.";

  public final int priority;

  /** That of the oldest of the asks. */
  public final long requestId;

  public final boolean master;

  /** Since the ask was made, or last got a container. */
  public final long ageMillis;

  /** One container's amount of each resource type that the scheduler counts. */
  public final Map<String, Long> size;

  public final long count;
  public final String partition;
  public final String policy;
  public final Cause cause;
  public final String explanation;

  /** Null if no setting helps. */
  public final @Nullable Advice advice;

  /**
   * Who holds the room that it waits for, the largest first. Only here are other applications
   * named.
   */
  public final List<Holding> holders;

  /** The node that the explanation is about, if there is one. */
  public final @Nullable String node;

  /** How many asks this stands for. */
  final int asks;

  final boolean savesUp;

  private final List<CSQueue> advisedQueues;

  WaitingAsk(
      List<Ask> alike, Ask oldest, String policy, Explanation why, boolean savesUp, long now) {
    this(
        oldest.key.getPriority().getPriority(),
        oldest.key.getAllocationRequestId(),
        oldest.isMaster(),
        now - oldest.waitingSince(),
        oldest.size(),
        alike.stream().mapToLong(Ask::wanted).sum(),
        oldest.partition(),
        policy,
        why,
        alike.size(),
        savesUp);
  }

  /** For asks that the scheduler does not hold. */
  WaitingAsk(List<ResourceRequest> alike, int types, Explanation why, long ageMillis) {
    this(
        alike.get(0).getPriority().getPriority(),
        alike.get(0).getAllocationRequestId(),
        false,
        ageMillis,
        Amounts.toArray(alike.get(0).getCapability(), types),
        alike.stream().mapToLong(ResourceRequest::getNumContainers).sum(),
        StringUtils.defaultString(alike.get(0).getNodeLabelExpression()),
        "none",
        why,
        alike.size(),
        false);
  }

  /** For an application that is not admitted, and has asked for nothing. */
  WaitingAsk(Explanation why, long ageMillis) {
    this(0, 0, true, ageMillis, new long[0], 0, "", "none", why, 1, false);
  }

  private WaitingAsk(
      int priority,
      long requestId,
      boolean master,
      long ageMillis,
      long[] size,
      long count,
      String partition,
      String policy,
      Explanation why,
      int asks,
      boolean savesUp) {
    this.priority = priority;
    this.requestId = requestId;
    this.master = master;
    this.ageMillis = Math.max(0, ageMillis);
    this.size = Words.byType(size);
    this.count = count;
    this.partition = partition;
    this.policy = policy;
    this.cause = why.reason.cause;
    this.explanation = why.text;
    this.advice = why.advice;
    this.holders = why.holders;
    this.node = why.reason.node;
    this.asks = asks;
    this.savesUp = savesUp;
    this.advisedQueues = why.advisedQueues;
  }

  /**
   * Whether the advice names only the application's own queue, those above it, and those that the
   * reader may view. Which other it names would tell who holds the room.
   */
  public boolean mayShowAdvice(String ownQueue, Predicate<CSQueue> mayView) {
    return advisedQueues.stream()
        .allMatch(
            queue ->
                (ownQueue + ".").startsWith(queue.getQueuePath() + ".") || mayView.test(queue));
  }
}
