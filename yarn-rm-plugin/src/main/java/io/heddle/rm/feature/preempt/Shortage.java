package io.heddle.rm.feature.preempt;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * What one container would lack under each maximum above it, in its partition and under its user's
 * limit, once the other clearings had ended. Only a victim that counts against a limit gives that
 * back.
 */
final class Shortage {
  /** Debtors' reservations, which are charged like containers, and go before any of those. */
  final List<RMContainer> reservations = new ArrayList<>();

  /** What each limit lacks, by who counts against it. */
  private final Map<Predicate<FiCaSchedulerApp>, long[]> byLimit = new LinkedHashMap<>();

  void add(Predicate<FiCaSchedulerApp> counts, long[] lacking) {
    byLimit.put(counts, lacking);
  }

  boolean isNone() {
    return byLimit.isEmpty();
  }

  /** Whether the end of a container would give back some of what each limit lacks. */
  boolean isEasedBy(FiCaSchedulerApp app, long[] size) {
    return byLimit.entrySet().stream()
        .allMatch(
            limit -> limit.getKey().test(app) && VictimChoice.reduces(size, limit.getValue()));
  }

  /** What the limit that lacks most of each type does, or else {@code least}. */
  long[] atLeast(long[] least) {
    return byLimit.values().stream()
        .reduce(least, (one, other) -> PreemptionBudget.each(one, other, Math::max));
  }

  /** What a node lacks, followed by what each limit does. */
  long[] after(long[] onNode) {
    long[] all = onNode;
    for (long[] lacking : byLimit.values()) {
      all = ArrayUtils.addAll(all, lacking);
    }
    return all;
  }

  /** What the end of a container gives of each, in the same order. */
  long[] freedBy(FiCaSchedulerApp app, long[] size, boolean onNode) {
    long[] nothing = new long[size.length];
    long[] all = onNode ? size : nothing;
    for (Predicate<FiCaSchedulerApp> counts : byLimit.keySet()) {
      all = ArrayUtils.addAll(all, counts.test(app) ? size : nothing);
    }
    return all;
  }

  static boolean isBelow(FiCaSchedulerApp app, CSQueue queue) {
    return (((CSQueue) app.getQueue()).getQueuePath() + ".").startsWith(queue.getQueuePath() + ".");
  }
}
