package io.heddle.rm.placement;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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

  private static final class Round {
    final Set<AskState> searched = Collections.newSetFromMap(new IdentityHashMap<>());
    long restsUntil;

    /** Unless the application has to rest again. */
    long endsAt;
  }

  private final Map<A, Round> rounds = new HashMap<>();

  // The run of fruitless searches in progress, which are all one application's.
  private final List<AskState> run = new ArrayList<>();
  private @Nullable A runner;
  private long runBegan;
  private long runNodes;

  /** Comes before each walk through the queues. */
  public void beginWalk(long now) {
    runner = null;
    run.clear();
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
    return round.searched.contains(ask) ? round.endsAt : round.restsUntil;
  }

  /** A search of so many nodes has just ended with none. A pass may take {@code passMillis}. */
  public void searchedInVain(A app, AskState ask, int nodes, long passMillis, long now) {
    if (!app.equals(runner)) {
      runner = app;
      runBegan = now;
      runNodes = 0;
      run.clear();
    }
    Round open = rounds.get(app);
    (open == null ? run : open.searched).add(ask);
    runNodes += nodes;
    if (runNodes >= LEAST_NODES && now - runBegan >= passMillis) {
      Round round = rounds.computeIfAbsent(app, none -> new Round());
      round.searched.addAll(run);
      round.restsUntil = now + REST_PER_PASS * passMillis;
      round.endsAt = round.restsUntil + REST_PER_PASS * passMillis;
      runner = null;
    }
  }
}
