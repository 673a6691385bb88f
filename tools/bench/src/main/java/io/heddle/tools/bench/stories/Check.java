package io.heddle.tools.bench.stories;

import java.util.Locale;

/** What must hold in every story. A failure prints the name. */
enum Check {
  /** No handler or call throws, and the scheduler counts no failure. */
  NOTHING_THROWS,
  /** No round of Hadoop's preemption policy throws. */
  PREEMPTION_GOES_ON,
  /** A submission or refresh that stock accepts is accepted. */
  SAME_ANSWERS,
  /** Each queue's and node's amounts are the sums of their containers, and no node is overfull. */
  BOOKS_ADD_UP,
  BOOKS_END_AT_ZERO,
  METRICS_END_AT_ZERO,
  /** A queue that was created on demand is guaranteed something, if its parent is. */
  NEW_QUEUES_HAVE_GUARANTEES,
  /** A new container keeps its job's caps, and is on a node that its rules allow. */
  RULES_HOLD,
  GANG_IS_WHOLE,
  /** No gang holds room for longer than its queue's timeout. */
  GANG_TIMES_OUT,
  /** Grants and kills come to an end, if they do under stock. */
  IT_SETTLES,
  /** Each kill enforces a maximum, or someone whom preemption may serve then gets a container. */
  KILL_LEADS_TO_GRANT,
  /** No container dies while its like, of a less urgent job of its queue, stays on that node. */
  VICTIMS_IN_ORDER,
  /** No job is told of more room than its queues' maximums leave. */
  HEADROOM_IS_TRUE,
  /** A job that is at its cap on every node is told of no room for another container. */
  HEADROOM_SHOWS_CAP,
  WAIT_HAS_CAUSE,
  /**
   * Hadoop accepts the change that a wait advises, and the ask then moves or shows its next cause.
   */
  ADVICE_HOLDS,
  /** No job's explanation names another job, its user, or a queue that is not above its own. */
  EXPLANATIONS_KEEP_SECRETS,
  /** When asks that their own rules or gangs hold back are withdrawn, no other job gains. */
  HELD_BACK_COSTS_NOTHING,
  /** Stock, taking over the same containers and asks, finds no free room for an ask that waits. */
  STOCK_FINDS_NO_ROOM,
  /** Nor does its preemption serve an ask that waits within its queue's guarantee. */
  STOCK_PREEMPTS_NO_MORE,
  /**
   * While tasks come and go, stock brings no queue nearer to its guarantee at no cost to another.
   */
  GUARANTEES_HOLD_IN_TURNOVER,
  /** Nor does it keep the cluster much busier, where no rule stands in the way. */
  AS_BUSY_IN_TURNOVER,
  /** Nor does it give every job as much for a fraction of the kills. */
  FEW_KILLS_IN_TURNOVER,
  /** Stock does not serve a waiting gang, for all of which there is room. */
  GANG_STARTS,
  /** No ask waits beside free room only because others wait for GPUs. */
  GPUS_BLOCK_NO_ONE,
  /**
   * An ask within its guarantee is served, if queues well over theirs fill a node that it needs.
   */
  OWED_ROOM_IS_MADE,
  /**
   * Without preemption, no queue loses the share that stock gives it to another's sudden growth.
   */
  FIRST_ASKER_LEAVES_ROOM,
  /** Masters alone do not keep every job from running, if they do not under stock. */
  MASTERS_LEAVE_ROOM,
  /** No running container ends when Heddle is switched off or on. */
  SWITCH_LOSES_NOTHING,
  /** At most one job more than under stock gives up on a broken node, beside sound room. */
  JOBS_OUTLIVE_BROKEN_NODES,
  /** Once an autoscaler has followed the advice on hosts, further hosts serve no one. */
  SCALING_SERVES_ALL,

  /** It comes to rest, and wants nothing back that it gave up, unless a job has moved on. */
  SCALING_NEVER_FLAPS,

  /** A marked host gets no container, and none goes with its host. */
  SCALING_LOSES_NOTHING,

  SCALING_LEAVES_NO_IDLE_HOST,

  /** No event or round costs more asks' turns, or looks at nodes, than its changes explain. */
  WORK_IS_BOUNDED,
  /** The history lines give each job's MB-seconds in each queue, and its time waited, exactly. */
  HISTORY_ADDS_UP,
  /** Every job that has ended has one last line in the history, and no other job has any. */
  EACH_END_HAS_ONE_LINE,
  /** A job that has succeeded has no note of a wait in its diagnostics. */
  LAST_WORD_IS_ITS_OWN;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
