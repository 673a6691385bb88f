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
 * <p>Likewise for all applications together: a walk that is cut short is carried on by the next.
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

  // The fruitless searches of the walk in progress, and of those that it carries on.
  private Map<AskState, Wait.Kind> walk = new HashMap<>();
  private long walkNodes;
  private boolean cutShort;
  private boolean carriesOn;

  /** Comes before each walk through the queues, and says whether that carries on the last. */
  public boolean beginWalk(long now) {
    carriesOn = cutShort;
    cutShort = false;
    if (!carriesOn) {
      endRun();
      walk = walk.isEmpty() ? walk : new HashMap<>();
      walkNodes = 0;
    }
    if (!rounds.isEmpty()) {
      rounds.values().removeIf(round -> now >= round.endsAt);
    }
    return carriesOn;
  }

  /** The pass is out of time. Says whether searches are to blame, so that the walk must end. */
  public boolean cutWalkShort() {
    cutShort = walkNodes >= LEAST_NODES;
    return cutShort;
  }

  /** Whether an ask has had its search in this walk, before that was cut short. */
  public boolean passesOver(AskState ask) {
    return carriesOn && walk.containsKey(ask);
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
    Wait.Kind inWalk = walk.getOrDefault(ask, Wait.Kind.HELD_BACK);
    return round == null ? inWalk : round.searched.getOrDefault(ask, inWalk);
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
    walkNodes += nodes;
    walk.put(ask, kind);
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
