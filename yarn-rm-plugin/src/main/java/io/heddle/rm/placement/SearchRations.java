package io.heddle.rm.placement;

import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one application's searches from holding the scheduler. An application whose fruitless
 * searches fill a pass rests, and others have their turns. It then goes on with the asks that it
 * has not searched for yet, so that its first asks cannot starve its last.
 *
 * @param <A> the caller's handle on an application
 */
@InterfaceAudience.Private
public final class SearchRations<A> {
  /** Searches of fewer nodes in all were slow only because the process was. */
  private static final long LEAST_NODES = 100_000;

  private static final int REST_PER_PASS = 5;

  /** One search counts for no more than this part of a pass, since it may have met a pause. */
  private static final int LEAST_SEARCHES = 10;

  private static final class Round {
    final Map<AskState, Wait.Kind> searched = new HashMap<>();
    long restsUntil;

    /** Unless the application has to rest again. */
    long endsAt;
  }

  private final Map<A, Round> rounds = new HashMap<>();

  // The run of fruitless searches in progress, which are all one application's.
  private final Map<AskState, Wait.Kind> run = new HashMap<>();
  private @Nullable A runner;
  private long lastSearchEnded;
  private long runMillis;
  private long runNodes;

  /** Comes before each walk through the queues. */
  public void beginWalk(long now) {
    endRun();
    if (!rounds.isEmpty()) {
      rounds.values().removeIf(round -> now >= round.endsAt);
    }
  }

  /** Until when an ask must put its search off; in the past if it need not. */
  public long putOffUntil(A app, AskState ask) {
    Round round = rounds.isEmpty() ? null : rounds.get(app);
    if (round == null) {
      return Long.MIN_VALUE;
    }
    return round.searched.containsKey(ask) ? round.endsAt : round.restsUntil;
  }

  /** An ask that is put off bears on the others as it did after its last search. */
  public Wait.Kind kindOf(A app, AskState ask) {
    Round round = rounds.get(app);
    return round == null
        ? Wait.Kind.HELD_BACK
        : round.searched.getOrDefault(ask, Wait.Kind.HELD_BACK);
  }

  /** A search among so many nodes has just found none. A pass may take {@code passMillis}. */
  public void searchedInVain(
      A app, AskState ask, Wait.Kind kind, int nodes, long passMillis, long now) {
    if (app.equals(runner)) {
      runMillis += Math.min(now - lastSearchEnded, Math.max(1, passMillis / LEAST_SEARCHES));
    } else {
      endRun();
      runner = app;
    }
    lastSearchEnded = now;
    runNodes += nodes;
    run.put(ask, kind);
    Round open = rounds.get(app);
    if (open != null) {
      open.searched.put(ask, kind);
    }
    if (runNodes >= LEAST_NODES && runMillis >= passMillis) {
      Round round = rounds.computeIfAbsent(app, none -> new Round());
      round.searched.putAll(run);
      round.restsUntil = now + REST_PER_PASS * passMillis;
      round.endsAt = round.restsUntil + REST_PER_PASS * passMillis;
      endRun();
    }
  }

  private void endRun() {
    runner = null;
    runMillis = 0;
    runNodes = 0;
    run.clear();
  }
}
