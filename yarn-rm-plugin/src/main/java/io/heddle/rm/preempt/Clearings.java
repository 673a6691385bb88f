package io.heddle.rm.preempt;

import io.heddle.rm.api.Verdict;
import io.heddle.rm.filter.FilterChain;
import io.heddle.rm.gang.Gangs;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.PendingRequest;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.seam.PreemptionGuard;
import io.heddle.rm.seam.PreemptionRound;
import io.heddle.rm.select.VictimChoice;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/**
 * The clearings that stand, and what they do to nodes and containers. Needs the scheduler's lock.
 */
@InterfaceAudience.Private
public final class Clearings {
  /** Beyond the kill wait, how many of Hadoop's rounds may pass with no order. */
  private static final int QUIET_ROUNDS = 4;

  /** And then, how long NodeManagers may take to stop the victims. */
  private static final long STOPPING_MILLIS = 10_000;

  final Gangs gangs;
  private final SchedulerParts parts;
  private final List<Clearing> standing = new ArrayList<>();

  public Clearings(SchedulerParts parts, Gangs gangs) {
    this.gangs = gangs;
    this.parts = parts;
  }

  /** Ends those that have served their ask, or no longer can. */
  public void review(long now) {
    for (int i = standing.size() - 1; i >= 0; i--) {
      Clearing clearing = standing.get(i);
      PendingRequest request = clearing.request.now();
      if (request == null
          || !request.isKeptFor(clearing.node)
          || !request.resource.equals(clearing.request.resource)
          || countFor(request) > request.wanted()
          || now > clearing.expiry
          || gangs.isBarred(request.app)
          || !parts.settings().steersPreemption
          || !mayUse(request, clearing.node, now)) {
        end(clearing);
      }
    }
  }

  private boolean mayUse(PendingRequest request, TrackedNode node, long now) {
    FilterChain filters = parts.manager.config().rulesOf(request.app).filters;
    return node.home().has(node)
        && node.partition().equals(request.partition())
        && !node.isGone(now)
        && filters.filter(request, node).kind() != Verdict.Kind.NEVER;
  }

  List<Clearing> in(Partition partition) {
    return standing.stream()
        .filter(one -> one.node.home().equals(partition))
        .collect(Collectors.toList());
  }

  int countFor(PendingRequest request) {
    return request.state().keptNodes;
  }

  boolean hasWarned(RMContainer container) {
    return standing.stream().anyMatch(one -> one.warned.containsKey(container));
  }

  Clearing start(TrackedNode node, PendingRequest request) {
    Clearing clearing = new Clearing(node, request);
    standing.add(clearing);
    node.keepFor(request.state());
    parts.metrics.nodesCleared.incr();
    gangs.took(request.app, parts.clock.millis());
    return clearing;
  }

  void end(Clearing clearing) {
    standing.remove(clearing);
    if (clearing.request.isKeptFor(clearing.node)) {
      clearing.node.keepFor(null);
    }
  }

  /** Makes these the clearing's victims. */
  void warn(Clearing clearing, VictimChoice<RMContainer> choice, PreemptionRound round, long now) {
    clearing.expiry =
        now + round.killWaitMillis + QUIET_ROUNDS * round.intervalMillis + STOPPING_MILLIS;
    Set<RMContainer> victims =
        choice.victims.stream().map(one -> one.container).collect(Collectors.toSet());
    clearing.warned.keySet().retainAll(victims);
    for (RMContainer victim : victims) {
      if (clearing.warned.putIfAbsent(victim, now) == null) {
        parts.scheduler.markContainerForPreemption(victim.getApplicationAttemptId(), victim);
      }
    }
  }

  /** Under lazy preemption this only marks it, and the ask's grant kills it. */
  void kill(RMContainer victim) {
    PreemptionGuard.handle(
        parts.scheduler,
        new ContainerPreemptEvent(
            victim.getApplicationAttemptId(),
            victim,
            SchedulerEventType.MARK_CONTAINER_FOR_KILLABLE),
        () -> parts.scheduler.markContainerForKillable(victim));
    parts.changes.nodeChanged(parts.nodes.get(victim.getNodeId()));
    parts.changes.everythingChanged();
  }
}
