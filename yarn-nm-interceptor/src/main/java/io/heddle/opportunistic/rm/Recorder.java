package io.heddle.opportunistic.rm;

import io.heddle.opportunistic.hadoop.Conversions;
import io.heddle.opportunistic.hadoop.Reporter;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Grant;
import io.heddle.opportunistic.model.Intent;
import io.heddle.opportunistic.model.NodeLoad;
import io.heddle.opportunistic.model.Size;
import io.heddle.opportunistic.rm.NodeAddresses.Address;
import io.heddle.opportunistic.wire.Proposal;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos.ContainerTokenIdentifierProto;
import org.apache.hadoop.yarn.server.metrics.OpportunisticSchedulerMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/**
 * Has the last word on each proposed container, and enters it in the scheduler's records.
 * Thread-safe: a user's lock holds the caps, and inside it a node's lock holds the room.
 */
final class Recorder {
  private static final int LOCKS = 64;
  private static final Set<RMAppAttemptState> ENDING =
      Collections.unmodifiableSet(
          EnumSet.of(
              RMAppAttemptState.FINAL_SAVING,
              RMAppAttemptState.FINISHING,
              RMAppAttemptState.FINISHED,
              RMAppAttemptState.FAILED,
              RMAppAttemptState.KILLED));

  private final RMContext context;
  private final CapacityScheduler scheduler;
  private final Attempts attempts;
  private final NodeLoads loads;
  private final ProcessorMetrics metrics;
  private final Reporter reporter;
  private final Object[] userLocks = Stream.generate(Object::new).limit(LOCKS).toArray();
  private final Object[] nodeLocks = Stream.generate(Object::new).limit(LOCKS).toArray();
  private final NodeAddresses addresses;

  Recorder(
      RMContext context,
      CapacityScheduler scheduler,
      Attempts attempts,
      NodeLoads loads,
      ProcessorMetrics metrics,
      Reporter reporter) {
    this.context = context;
    this.scheduler = scheduler;
    this.attempts = attempts;
    this.loads = loads;
    this.addresses = new NodeAddresses(context.getRMNodes());
    this.metrics = metrics;
    this.reporter = reporter;
  }

  /** Records or refuses each proposal, in order, adding to the outcome as it goes. */
  void record(
      List<Proposal> proposals,
      Attempt attempt,
      TokenVerifier verifier,
      QueueRules rules,
      Outcome outcome) {
    if (proposals.isEmpty()) {
      return;
    }
    synchronized (userLocks[Math.floorMod(attempt.user.hashCode(), LOCKS)]) {
      Batch batch = new Batch(attempt, verifier, rules, outcome);
      proposals.forEach(batch::consider);
    }
  }

  /** The proposals of one call. */
  private final class Batch {
    private final Attempt attempt;
    private final TokenVerifier verifier;
    private final QueueRules rules;
    private final Outcome outcome;
    private final int allowance;

    /** By request, the refused containers for which no stand-in has been recorded yet. */
    private final Map<AskKey, Integer> vacancies = new HashMap<>();

    Batch(Attempt attempt, TokenVerifier verifier, QueueRules rules, Outcome outcome) {
      this.attempt = attempt;
      this.verifier = verifier;
      this.rules = rules;
      this.outcome = outcome;
      this.allowance = attempts.allowance(attempt);
    }

    void consider(Proposal proposal) {
      boolean standIn = proposal.intent == Intent.STAND_IN;
      if (standIn
          && (vacancies.getOrDefault(proposal.key, 0) == 0
              || outcome.containers.size() >= allowance)) {
        return;
      }
      Optional<Refusal> refusal;
      try {
        refusal = offer(proposal);
      } catch (IOException | IllegalArgumentException e) {
        // Hadoop throws the latter for a host name that does not resolve.
        reporter.warn("Refused an opportunistic container", attempt.id + ": " + e);
        refusal = Optional.of(Refusal.OUTDATED);
      }
      if (refusal.isPresent()) {
        outcome.refused++;
        metrics.refused(refusal.get());
        vacancies.merge(proposal.key, standIn ? 0 : 1, Integer::sum);
      } else if (standIn) {
        vacancies.merge(proposal.key, -1, Integer::sum);
      }
    }

    private Optional<Refusal> offer(Proposal proposal) throws IOException {
      ContainerTokenIdentifierProto token = verifier.verify(proposal);
      if (token == null) {
        reporter.warn(
            "Refused an opportunistic container, because " + Refusal.NOT_GENUINE.meaning,
            attempt.id);
        return Optional.of(Refusal.NOT_GENUINE);
      }
      Address address = addresses.of(token.getNmHostAddr());
      if (address == null) {
        return Optional.of(Refusal.OUTDATED);
      }

      synchronized (nodeLocks[Math.floorMod(address.id.hashCode(), LOCKS)]) {
        return admit(proposal, token, address);
      }
    }

    private Optional<Refusal> admit(
        Proposal proposal, ContainerTokenIdentifierProto token, Address address)
        throws IOException {
      SchedulerApplicationAttempt application = scheduler.getApplicationAttempt(attempt.id);
      SchedulerNode node = scheduler.getSchedulerNode(address.id);
      NodeLoad load = node == null ? null : loads.loadOf(node);
      outcome.nodes.compute(address.id, (id, earlier) -> load);
      if (outcome.containers.size() >= allowance) {
        return Optional.of(Refusal.OVER_CAP);
      }
      Size size = Conversions.toSize(token.getResource());
      if (application == null
          || node == null
          || load == null
          || isEnding()
          || !load.site.partition.equals(token.getNodeLabelExpression())
          || !rules.allows(proposal.key.size, size, load.site)) {
        return Optional.of(Refusal.OUTDATED);
      }
      for (String place : Arrays.asList(load.site.name, load.site.rack)) {
        if (application.isPlaceBlacklisted(place)) {
          outcome.blacklisted.add(place);
          return Optional.of(Refusal.BLACKLISTED);
        }
      }
      int queue = load.queueWith(size);
      if (queue == NodeLoad.NO_ROOM || (queue > 0 && proposal.intent != Intent.QUEUE)) {
        return Optional.of(Refusal.NO_ROOM);
      }
      Container container =
          Container.newInstance(
              ContainerId.newContainerId(attempt.id, token.getContainerId().getId()),
              address.id,
              node.getHttpAddress(),
              Conversions.toResource(size),
              Priority.newInstance(proposal.key.priority),
              verifier.toLaunchToken(token.getMasterKeyId(), proposal, address),
              ExecutionType.OPPORTUNISTIC);
      container.setAllocationRequestId(token.getAllocationRequestId());
      if (!enter(container, node)) {
        return Optional.of(Refusal.OUTDATED);
      }
      outcome.containers.add(container);
      outcome.nodes.put(address.id, load.plus(size));
      outcome.grants.add(new Grant(proposal.key, load.site.id, load.site.name, load.site.rack));
      metrics.granted.incr();
      metrics.grantedToQueue.incr(queue > 0 ? 1 : 0);
      return Optional.empty();
    }

    private boolean enter(Container container, SchedulerNode node) {
      // The same bookkeeping as for guaranteed containers: once for each node and master key.
      NMToken nmToken =
          context
              .getNMTokenSecretManager()
              .createAndGetNMToken(attempt.user, attempt.id, container);
      if (nmToken != null) {
        outcome.nmTokens.add(nmToken);
      }
      RMContainer recorded =
          SchedulerUtils.createOpportunisticRmContainer(context, container, false);
      if (recorded == null) {
        return false;
      }
      loads.onGranted(recorded);
      attempt.nextContainerId = container.getId().getContainerId() + 1;
      recorded.handle(new RMContainerEvent(container.getId(), RMContainerEventType.ACQUIRED));
      OpportunisticSchedulerMetrics.getMetrics().incrAllocatedOppContainers(1);
      // If the attempt or the node has ended meanwhile, its clean-up may have missed this one.
      NodeState state = node.getRMNode().getState();
      if (isEnding() || state.isUnusable()) {
        scheduler.completedContainer(
            recorded,
            SchedulerUtils.createAbnormalContainerStatus(
                container.getId(), "Its node or its attempt ended while it was being granted"),
            RMContainerEventType.KILL);
      }
      return true;
    }

    private boolean isEnding() {
      RMApp application = context.getRMApps().get(attempt.id.getApplicationId());
      RMAppAttempt current = application == null ? null : application.getCurrentAppAttempt();
      return current == null
          || !current.getAppAttemptId().equals(attempt.id)
          || ENDING.contains(current.getAppAttemptState());
    }
  }
}
