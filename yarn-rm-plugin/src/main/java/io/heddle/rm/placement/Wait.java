package io.heddle.rm.placement;

import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;

/** A refusal to serve an ask now: why, until when, and what that means for other asks. */
@InterfaceAudience.Private
public final class Wait {
  /** No wait is longer, in case something changes that no one tells the scheduler of. */
  public static final long LONGEST_MILLIS = 10_000;

  /** How long a refusal stands whose end nothing announces: a plugin's, say, or Hadoop's own. */
  public static final long REFUSAL_MILLIS = 1000;

  static final long RETRY_MILLIS = 50;

  /** How a waiting ask bears on the others. */
  public enum Kind {
    /** It waits for its busy hosts or racks, or would take any node and none has room. */
    FIRST_IN_LINE,

    /** The few nodes that it may use lack room, or something failed. Others may overtake it. */
    STANDING_ASIDE,

    /** It may not grow for the moment. Its queue saves up no headroom for it. */
    HELD_BACK,

    /** Likewise, and no amount of room would serve it. So it does not count as demand. */
    BARRED
  }

  public final Kind kind;
  public final WakeCondition until;

  /** Whether it also ends when one of the application's own containers starts or ends. */
  public final boolean endsWithOwnContainers;

  /**
   * Whether it stands although these nodes have joined, left, begun to drain or got other
   * attributes.
   */
  public Predicate<Set<? extends Candidate>> outlasts = changed -> false;

  /** Few refusals are ever read, and putting one into words can take a look at every node. */
  private final Supplier<Reason> reason;

  public Wait(
      Kind kind, WakeCondition until, boolean endsWithOwnContainers, Supplier<Reason> reason) {
    this.kind = kind;
    this.until = until;
    this.endsWithOwnContainers = endsWithOwnContainers;
    this.reason = reason;
  }

  /** A wait that only time ends. */
  public static Wait until(long time, Kind kind, NodePool<?> pool, Supplier<Reason> reason) {
    return new Wait(kind, new WakeCondition(pool.freedNodes(), time), false, reason);
  }

  /** For an ask whose policy threw, or whose node Hadoop would not commit: any change may help. */
  public static Wait retrySoon(NodePool<?> pool, long now, String what) {
    Wait wait = retryAt(now + RETRY_MILLIS, pool, what);
    wait.until.untilAnyChange();
    return wait;
  }

  /** For an ask that Hadoop would commit if its partition had this much headroom without kills. */
  public static Wait retryWithHeadroom(NodePool<?> pool, long now, long[] amount, String what) {
    Wait wait = retryAt(now + REFUSAL_MILLIS, pool, what);
    wait.until.untilHeadroom(amount);
    return wait;
  }

  private static Wait retryAt(long time, NodePool<?> pool, String what) {
    return until(
        time,
        Kind.STANDING_ASIDE,
        pool,
        () -> new Reason(Cause.NEXT_PASS, what + " The next pass tries again.", null));
  }

  public Reason reason() {
    return reason.get();
  }

  /** Whether the application's less urgent asks wait behind this one, as they do in Hadoop. */
  public boolean holdsUpLessUrgent() {
    return kind == Kind.FIRST_IN_LINE;
  }

  /** Whether its time is only that of another try, which may be put off. Others are deadlines. */
  public boolean isRetried() {
    return kind == Kind.STANDING_ASIDE || kind == Kind.BARRED;
  }

  /** Whether its queue may save up headroom for the ask. */
  public boolean savesUp() {
    return kind == Kind.FIRST_IN_LINE || kind == Kind.STANDING_ASIDE;
  }
}
