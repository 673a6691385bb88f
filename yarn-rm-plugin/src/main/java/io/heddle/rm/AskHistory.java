package io.heddle.rm;

import org.jspecify.annotations.Nullable;

/** What lookups remember of one ask from one to the next. */
final class AskHistory {
  static final String NO_POLICY = "unknown";

  final HoldOut holdOut = new HoldOut();

  /** The policy that made the latest offer. */
  String policyName = NO_POLICY;

  /** How often in a row the policy has thrown for this ask. */
  int policyFailures;

  /** Room only shrinks within an era, so a lookup that found nothing need not be repeated in it. */
  private long fruitlessEra = -1;

  private @Nullable Partition fruitlessPartition;

  /** After a long search for nothing, the ask sits out until this time. Reset without the lock. */
  private volatile long restUntil = Long.MIN_VALUE;

  void foundNothing(long era, Partition partition) {
    fruitlessEra = era;
    fruitlessPartition = partition;
  }

  void rest(long until) {
    restUntil = until;
  }

  void askChanged() {
    restUntil = Long.MIN_VALUE;
  }

  boolean isWorthLooking(long era, Partition partition, long now) {
    return (era != fruitlessEra || !partition.equals(fruitlessPartition)) && now >= restUntil;
  }

  void placed(int stillWanted) {
    holdOut.placed(stillWanted);
    policyFailures = 0;
  }
}
