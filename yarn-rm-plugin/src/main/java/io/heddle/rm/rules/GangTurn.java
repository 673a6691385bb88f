package io.heddle.rm.rules;

import org.apache.hadoop.classification.InterfaceAudience;

/**
 * When one gang may hold room. It <i>gathers</i> room bit by bit, for a limited time and then after
 * a rest. Or it <i>rushes</i>: it takes room that is all there, within one pass.
 */
@InterfaceAudience.Private
public final class GangTurn {
  private static final long FIRST_RUSH_REST_MILLIS = 1000;
  private static final int MOST_DOUBLINGS = 5;
  private static final long NOT_GATHERING = Long.MAX_VALUE;

  private long gatheringSince = NOT_GATHERING;
  private long gathersFrom = Long.MIN_VALUE;
  private long rushesFrom = Long.MIN_VALUE;
  private int failedRushes;
  private boolean rushing;

  public boolean isGathering() {
    return gatheringSince != NOT_GATHERING;
  }

  public boolean isRushing() {
    return rushing;
  }

  public boolean mayGather(long now) {
    return now >= gathersFrom;
  }

  public boolean mayRush(long now) {
    return now >= rushesFrom;
  }

  public void gather(long now) {
    gatheringSince = Math.min(gatheringSince, now);
  }

  public void rush() {
    rushing = true;
  }

  /** It is whole, or holds nothing. */
  public void end() {
    gatheringSince = NOT_GATHERING;
    rushing = false;
  }

  /** Ends a turn whose time is up, and says whether it did. The rest is as long as the turn was. */
  public boolean timeOut(long now, long timeoutMillis) {
    if (!isGathering() || now - gatheringSince < timeoutMillis) {
      return false;
    }
    end();
    gathersFrom = now + timeoutMillis;
    return true;
  }

  /** The pass is over, and the gang is not whole after all. */
  public void rushFailed(long now) {
    end();
    rushesFrom = now + (FIRST_RUSH_REST_MILLIS << Math.min(failedRushes++, MOST_DOUBLINGS));
  }
}
