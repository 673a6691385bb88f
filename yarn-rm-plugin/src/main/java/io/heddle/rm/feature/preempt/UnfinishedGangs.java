package io.heddle.rm.feature.preempt;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.placement.AskState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * The gangs for which containers of their own queue have been killed, and that are not yet whole.
 * Hadoop counts scattered free room as theirs, so its orders can stop short of the last member.
 */
final class UnfinishedGangs {
  /** A kill whose debt goes on. */
  static final class Begun {
    final Ask ask;
    final Partition partition;
    final FiCaSchedulerApp debtor;
    final RMContainer victim;
    private final long until;

    private Begun(
        Ask ask, Partition partition, FiCaSchedulerApp debtor, RMContainer victim, long until) {
      this.ask = ask;
      this.partition = partition;
      this.debtor = debtor;
      this.victim = victim;
      this.until = until;
    }
  }

  private final Features features;
  private final Map<AskState, Begun> byAsk = new LinkedHashMap<>();

  UnfinishedGangs(Features features) {
    this.features = features;
  }

  void killed(RMContainer victim, RoundPlan plan, Ask ask, long now) {
    FiCaSchedulerApp debtor = plan.debtor();
    if (debtor != null && features.needsAllTogether(ask)) {
      byAsk.put(
          ask.state(),
          new Begun(ask, plan.partition, debtor, victim, now + features.keepsRoomMillis(ask, now)));
    }
  }

  /** Those that still keep the room that they have been given. */
  Collection<Begun> standing(long now) {
    byAsk
        .values()
        .removeIf(
            one ->
                now >= one.until
                    || one.debtor.isStopped()
                    || !one.debtor.getQueue().equals(one.ask.app.getQueue())
                    || one.ask.readAgain() == null
                    || !features.needsAllTogether(one.ask));
    return new ArrayList<>(byAsk.values());
  }
}
