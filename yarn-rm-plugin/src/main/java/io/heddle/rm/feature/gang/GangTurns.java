package io.heddle.rm.feature.gang;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Which gangs may hold room. A gang <i>accumulates</i> room bit by bit, for a limited time and then
 * after a rest. Only one does so on any nodes, so that no two wait for each other's room, and it
 * yields to a better {@link GangClaim}. Any other may be <i>placed at once</i>: it takes room that
 * is all there, within one pass.
 */
final class GangTurns {
  private static final long FIRST_REST_MILLIS = 1000;
  private static final long FIRST_PATIENCE_MILLIS = 30_000;
  private static final int MOST_DOUBLINGS = 5;
  private static final long NEVER = Long.MAX_VALUE;

  /** What a gang has. */
  enum Holding {
    NOTHING,
    SOME,
    ALL
  }

  /** What a review comes to. */
  enum Step {
    GO_ON,

    /** Its turn, if it had one, is over, and it has nothing to give back. */
    STOP,

    GIVE_BACK,

    /** It gives back, and rests for as long as its turn lasted. */
    TIME_OUT
  }

  private final Map<Turn, GangClaim> accumulating = new HashMap<>();
  private @Nullable Turn atOnce;

  /** One gang's standing. */
  final class Turn {

    private long since = NEVER;
    private long accumulatesFrom = Long.MIN_VALUE;
    private long atOnceFrom = Long.MIN_VALUE;
    private int falseStarts;
    private long gainedAt;
    private int yields;

    boolean isAccumulating() {
      return since != NEVER;
    }

    long lasted(long now) {
      return isAccumulating() ? now - since : 0;
    }

    boolean isPlacedAtOnce() {
      return equals(atOnce);
    }

    boolean mayAccumulate(GangClaim claim, long now) {
      return now >= accumulatesFrom
          && accumulating.entrySet().stream()
              .allMatch(other -> equals(other.getKey()) || claim.mayPass(other.getValue()));
    }

    /** It has been given a container. */
    void gained(long now) {
      gainedAt = now;
    }

    /** Whether it has gathered nothing for long. The time doubles with each {@link #giveWay}. */
    boolean isStalled(long now) {
      return isAccumulating()
          && now - Math.max(since, gainedAt)
              >= FIRST_PATIENCE_MILLIS << Math.min(yields, MOST_DOUBLINGS);
    }

    /** Ends its turn, and rests just long enough for another gang to take the room. */
    void giveWay(long now) {
      yields++;
      accumulatesFrom = now + FIRST_REST_MILLIS;
      end();
    }

    /** Starts placing the gang at once if it may be, and says whether. */
    boolean placeAtOnce(BooleanSupplier fitsNow, long now) {
      if (now >= atOnceFrom && atOnce == null && fitsNow.getAsBoolean()) {
        atOnce = this;
      }
      return isPlacedAtOnce();
    }

    /**
     * Decides about a gang that has been given something.
     *
     * @param claim null if it could never be whole
     * @param passFinished whether the queues have just placed all that they can
     */
    Step review(
        Holding holding,
        Supplier<@Nullable GangClaim> claim,
        boolean passFinished,
        long timeoutMillis,
        long now) {
      if (holding != Holding.ALL && isPlacedAtOnce()) {
        if (!passFinished) {
          return Step.GO_ON;
        }
        atOnceFrom = now + nextRest();
        return end(Step.GIVE_BACK);
      } else if (holding != Holding.SOME) {
        return end(Step.STOP);
      } else if (isAccumulating() && now - since >= timeoutMillis) {
        accumulatesFrom = now + timeoutMillis;
        return end(Step.TIME_OUT);
      }
      GangClaim latest = claim.get();
      if (latest == null || !mayAccumulate(latest, now)) {
        // Its own containers may have spoilt its claim, and would do so again at once.
        accumulatesFrom = now + (isAccumulating() ? FIRST_REST_MILLIS : nextRest());
        return end(Step.GIVE_BACK);
      }

      since = Math.min(since, now);
      accumulating.put(this, latest);
      return Step.GO_ON;
    }

    /** Ends its turn, if it has one. */
    void end() {
      since = NEVER;
      accumulating.remove(this);
      atOnce = isPlacedAtOnce() ? null : atOnce;
    }

    private long nextRest() {
      return FIRST_REST_MILLIS << Math.min(falseStarts++, MOST_DOUBLINGS);
    }

    private Step end(Step step) {
      end();
      return step;
    }
  }
}
