package io.heddle.tools.replay;

import io.heddle.rm.nodes.Lifetimes;
import io.heddle.tools.cluster.sim.Metrics;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * HeddleScheduler places without heartbeats, and needs them only to notice that time has passed:
 * for asks that wait, and for nodes whose containers have come of age.
 */
final class HeddleHeartbeats implements Heartbeats {
  private static final long FIRST_PAUSE = 1000;
  private static final long LAST_PAUSE = Duration.ofDays(1).toMillis();

  private final Fleet fleet;

  /** When each node that has changed is next to report, the earliest first. */
  private final Map<Integer, Long> ageing = new LinkedHashMap<>();

  private long rampRefusals;
  private long changedAt;
  private long pause = FIRST_PAUSE;

  HeddleHeartbeats(Fleet fleet) {
    this.fleet = fleet;
  }

  @Override
  public void changed(long now) {
    changedAt = now;
    pause = FIRST_PAUSE;
  }

  @Override
  public void changed(long now, int node) {
    changed(now);
    ageing.remove(node);
    ageing.put(node, now + Lifetimes.BRIEF_MILLIS);
  }

  @Override
  public long next(boolean anyoneWaits) {
    return Math.min(nextOfAge(), anyoneWaits && pause <= LAST_PAUSE ? changedAt + pause : NEVER);
  }

  private long nextOfAge() {
    return ageing.isEmpty() ? NEVER : ageing.values().iterator().next();
  }

  @Override
  public void send(long now) {
    if (nextOfAge() <= now) {
      int node = ageing.keySet().iterator().next();
      ageing.remove(node);
      fleet.at(node).heartbeat();
    } else {
      fleet.up().findFirst().ifPresent(node -> fleet.at(node).heartbeat());
      // The ramp lifts by time alone, so whoever it holds back is looked at every second.
      long refusals = Metrics.read("HeddleScheduler", "RampRefusals");
      pause += refusals > rampRefusals ? FIRST_PAUSE : pause;
      rampRefusals = refusals;
    }
  }
}
