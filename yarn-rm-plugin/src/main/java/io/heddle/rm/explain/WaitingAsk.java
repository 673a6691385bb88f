package io.heddle.rm.explain;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.placement.Cause;
import io.heddle.rm.placement.Reason;
import io.heddle.rm.report.Words;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** One ask that waits, or several of an application that are alike. Its texts hold users' words. */
@InterfaceAudience.Private
public final class WaitingAsk {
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

  /** The key or the tag that would change the cause, if there is one. */
  public final @Nullable String setting;

  /** The node that the explanation is about, if there is one. */
  public final @Nullable String node;

  /** How many asks this stands for. */
  final int asks;

  final boolean savesUp;

  WaitingAsk(List<Ask> alike, Ask oldest, String policy, Reason reason, boolean savesUp, long now) {
    this.priority = oldest.key.getPriority().getPriority();
    this.requestId = oldest.key.getAllocationRequestId();
    this.master = oldest.isMaster();
    this.ageMillis = Math.max(0, now - oldest.waitingSince());
    this.size = Words.byType(oldest.size());
    this.count = alike.stream().mapToLong(Ask::wanted).sum();
    this.partition = oldest.partition();
    this.policy = policy;
    this.cause = reason.cause;
    this.explanation = reason.text;
    this.setting = reason.setting;
    this.node = reason.node;
    this.asks = alike.size();
    this.savesUp = savesUp;
  }
}
