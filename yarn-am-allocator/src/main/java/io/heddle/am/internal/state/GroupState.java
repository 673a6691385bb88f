package io.heddle.am.internal.state;

import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.model.CapLimit;
import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Fit;
import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.model.RequestIds;
import io.heddle.am.internal.plan.Caps;
import io.heddle.am.internal.plan.Demand;
import io.heddle.am.internal.plan.HostFailures;
import io.heddle.am.internal.plan.Survey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/** One group's containers and state. Events change the books; {@link #advance} acts on them. */
@InterfaceAudience.Private
public final class GroupState {
  private static final long NEVER = Long.MAX_VALUE;

  public final GroupRules rules;
  public final long key;
  public final Caps caps;
  public final HostFailures failures;
  public final RoundController rounds;

  private final AllocatorState allocator;
  private final Map<ContainerId, Grant> handedOver = new LinkedHashMap<>();
  private final Map<ContainerId, Grant> heldBack = new LinkedHashMap<>();

  /** For each container that the framework is still owed, since when. Oldest first. */
  private final Deque<Long> owedSince = new ArrayDeque<>();

  private State state = State.WAITING;
  private @Nullable Diagnosis failure;
  private Resource size;
  private long firstExpiry = NEVER;
  private long seenRead;
  private @Nullable Survey survey;
  private boolean everSuited;
  private long hopelessSince = NEVER;

  GroupState(GroupRules rules, Caps caps, AllocatorState allocator) {
    this.rules = rules;
    this.key = RequestIds.keyOf(rules.name);
    this.caps = caps;
    this.allocator = allocator;
    this.size = rules.resource;
    this.failures = new HostFailures(rules.hostFailureLimit, rules.exclusionMillis);
    this.rounds = new RoundController(this, allocator);
    owe(rules.count);
  }

  public State state() {
    return state;
  }

  public int wanted() {
    return handedOver.size() + owedSince.size();
  }

  public int held() {
    return handedOver.size() + heldBack.size();
  }

  public int missing() {
    return wanted() - held();
  }

  /** Returns the size that a container really takes: the scheduler rounds what is asked for. */
  public Resource size() {
    return size;
  }

  long waited() {
    return owedSince.isEmpty() ? 0 : allocator.now() - owedSince.getFirst();
  }

  public long deadline() {
    return allocator.now() - waited() + rules.deadlineMillis;
  }

  /** Returns how many missing containers may still wait for a preferred host. */
  public int patient() {
    int patient = 0;
    Iterator<Long> newestFirst = owedSince.descendingIterator();
    while (!rules.preferred.isEmpty()
        && patient < missing()
        && allocator.now() - newestFirst.next() < rules.preferenceMillis) {
      patient++;
    }
    return patient;
  }

  public List<Container> containers() {
    List<Container> containers = new ArrayList<>(handedOver.size());
    handedOver.values().forEach(grant -> containers.add(grant.container));
    return Collections.unmodifiableList(containers);
  }

  /** Says how the group stands, in one line. */
  public Diagnosis explain() {
    if (failure != null && state == State.FAILED) {
      return failure;
    }
    if (state != State.WAITING) {
      return new Diagnosis(
          Reason.NONE, headline(state == State.READY ? "is ready" : "was cancelled"));
    }
    return diagnose("is waiting");
  }

  private Diagnosis diagnose(String verb) {
    Diagnosis cause = Diagnosis.of(this, survey, allocator);
    return new Diagnosis(cause.reason, headline(verb) + ": " + cause.text);
  }

  private String headline(String verb) {
    return "Group \""
        + rules.name
        + "\" "
        + verb
        + " with "
        + held()
        + " of "
        + wanted()
        + " containers";
  }

  public Survey survey(Cluster cluster) {
    Fit fit = allocator.scheduler.fit;
    Demand demand = new Demand(rules, caps, failures, size, held(), missing(), deadline());
    Survey result = new Survey(demand, cluster, fit == null ? Fit.ALL_TYPES : fit, allocator.now());
    // Not knowing what the scheduler counts, try hosts with room in every type first.
    return fit == null && result.attainable < wanted()
        ? new Survey(demand, cluster, Fit.MEMORY, allocator.now())
        : result;
  }

  /** Takes a grant if the group needs it and every rule allows it, or else releases it. */
  public void onGrant(Grant grant, boolean alreadyEnded) {
    boolean accepted =
        !alreadyEnded
            && rounds.issued(grant.container.getAllocationRequestId())
            && allocator.canLaunch(grant)
            && hasPlaceFor(grant)
            && !failures.excludes(grant.host, allocator.now())
            && !rounds.bypassesPreference(grant);
    if (accepted) {
      hold(grant);
      size = grant.container.getResource();
      heldBack.put(grant.id, grant);
      firstExpiry = Math.min(firstExpiry, grant.usableUntil);
      if (!rules.allOrNothing) {
        handOver();
      }
    } else if (!alreadyEnded) {
      allocator.release(grant.id);
    }
    rounds.onGrant(grant, accepted);
  }

  /**
   * Takes a running container of an earlier attempt, or releases it if there is no place.
   *
   * @return false if that cannot be decided until node reports give the container's rack
   */
  boolean adopt(Grant grant) {
    if (hasPlaceFor(grant)) {
      hold(grant);
      handOver(grant, true);
      rounds.onAdoption();
    } else if (isActive() && missing() > 0 && !canJudge(grant)) {
      return false;
    } else {
      allocator.release(grant.id);
    }
    return true;
  }

  private boolean isRackKnown(Grant grant) {
    return !allocator.reports.racks.of(grant.host).isEmpty();
  }

  private boolean canJudge(Grant grant) {
    return isRackKnown(grant)
        || (caps.rackRoom("", false) == CapLimit.NONE
            && !rules.required.hasRacks()
            && !rules.excluded.hasRacks());
  }

  private boolean hasPlaceFor(Grant grant) {
    String rack = allocator.reports.racks.of(grant.host);
    return isActive()
        && missing() > 0
        && canJudge(grant)
        && rules.allows(grant.host, rack)
        && caps.hostRoom(grant.host, false) > 0
        && caps.rackRoom(rack, false) > 0;
  }

  private boolean isActive() {
    return state == State.WAITING || state == State.READY;
  }

  private void hold(Grant grant) {
    caps.addHeld(grant.host, 1);
    allocator.own(grant.id, this);
  }

  private void letGo(Grant grant) {
    caps.addHeld(grant.host, -1);
    allocator.disown(grant.id);
  }

  private void handOver() {
    heldBack.values().forEach(grant -> handOver(grant, false));
    heldBack.clear();
    firstExpiry = NEVER;
  }

  private void handOver(Grant grant, boolean adopted) {
    owedSince.removeFirst();
    handedOver.put(grant.id, grant);
    allocator.effects.handedOver(this, grant.container, adopted);
  }

  private void owe(int containers) {
    for (int i = 0; i < containers; i++) {
      owedSince.addLast(allocator.now());
    }
    rounds.hurry();
  }

  public void onCompleted(ContainerStatus status) {
    Grant grant = heldBack.remove(status.getContainerId());
    if (grant == null) {
      grant = handedOver.remove(status.getContainerId());
      if (grant == null) {
        return;
      }
      boolean lost = status.getExitStatus() != ContainerExitStatus.SUCCESS;
      // A grant that was taken away before the framework heard of it is owed still.
      boolean neverHad =
          HostFailures.wasTakenAway(status.getExitStatus())
              && allocator.effects.isUnheard(this, grant.id);
      if (lost && (rules.replaceLost || neverHad) && state != State.CANCELLED) {
        owe(1);
      }
      allocator.effects.ended(this, grant.container, status);
    }
    letGo(grant);
    if (HostFailures.blamesHost(status.getExitStatus())
        && failures.record(grant.host, allocator.now())) {
      rounds.onHostExcluded(grant.host);
    }
  }

  public boolean reportFailure(ContainerId id, String why) {
    if (!handedOver.containsKey(id)) {
      return false;
    }
    onCompleted(
        ContainerStatus.newInstance(id, ContainerState.COMPLETE, why, ContainerExitStatus.INVALID));
    allocator.release(id);
    return true;
  }

  public boolean release(ContainerId id) {
    Grant grant = handedOver.remove(id);
    if (grant == null) {
      return false;
    }
    letGo(grant);
    allocator.release(id);
    allocator.effects.givenBack(this, grant.container);
    return true;
  }

  public void resize(int count) {
    if (state == State.FAILED) {
      owedSince.clear();
      waitAgain();
    }
    if (state != State.CANCELLED) {
      owe(count - wanted());
    }
    while (wanted() > count && !owedSince.isEmpty()) {
      owedSince.removeLast();
    }
    // The oldest go, since they are the nearest to expiry.
    dropHeldBack(grant -> missing() < 0);
    List<ContainerId> running = new ArrayList<>(handedOver.keySet());
    for (int i = running.size() - 1; i >= count; i--) {
      release(running.get(i));
    }
  }

  public void cancel() {
    if (state != State.CANCELLED) {
      stop(State.CANCELLED);
    }
  }

  /** Grants that were not launched die with the RM that made them, and no completion says so. */
  public void onResourceManagerRestart() {
    dropHeldBack(grant -> true);
    rounds.onResourceManagerRestart();
    hopelessSince = NEVER;
  }

  private void dropHeldBack(Predicate<Grant> unusable) {
    firstExpiry = NEVER;
    for (Iterator<Grant> grants = heldBack.values().iterator(); grants.hasNext(); ) {
      Grant grant = grants.next();
      if (unusable.test(grant)) {
        grants.remove();
        letGo(grant);
        allocator.release(grant.id);
      } else {
        firstExpiry = Math.min(firstExpiry, grant.usableUntil);
      }
    }
  }

  /** Does whatever the time and the events so far call for. */
  public void advance() {
    if (!isActive()) {
      return;
    }
    long now = allocator.now();
    if (now >= firstExpiry) {
      dropHeldBack(grant -> now >= grant.usableUntil);
    }
    if (missing() == 0) {
      if (state == State.WAITING || !heldBack.isEmpty()) {
        handOver();
        stop(State.READY);
      }
      return;
    }
    if (state == State.READY) {
      waitAgain();
    }
    if (failIfImpossible(Diagnosis.aboveMaximum(rules, allocator.scheduler.maximum))) {
      return;
    }
    boolean newReports = allocator.reports.finished() > seenRead && !rounds.awaitsFirstReports();
    if (newReports) {
      seenRead = allocator.reports.finished();
      look(now);
    }
    if (state == State.WAITING) {
      rounds.review(newReports);
      if (now >= deadline()) {
        giveUp("reached its deadline of " + Diagnosis.duration(rules.deadlineMillis));
      } else if (rounds.fruitless() >= rules.maxRounds) {
        giveUp("gave up after " + Diagnosis.plural(rounds.fruitless(), "fruitless round"));
      } else {
        rounds.beginIfDue();
      }
    }
  }

  private void waitAgain() {
    state = State.WAITING;
    failure = null;
    // Reports from before this wait may be hours old.
    seenRead = allocator.reports.finished();
  }

  /** Takes in new node reports, and fails the group if they leave it no hope. */
  private void look(long now) {
    Cluster cluster = allocator.reports.cluster();
    boolean hopeless;
    if (cluster == null) {
      survey = null;
      hopeless =
          allocator.reports.refused() && rounds.open() == null && !rounds.worksWithoutReports();
    } else {
      // ContainerAllocator sees no completions, so only this tells it of a lost node.
      dropHeldBack(grant -> isRackKnown(grant) && !cluster.hosts.containsKey(grant.host));
      Survey seen = survey(cluster);
      survey = seen;
      if (failIfImpossible(Diagnosis.impossible(rules, seen, everSuited))) {
        return;
      }
      everSuited |= seen.largeEnough > 0;
      hopeless = seen.possible < wanted();
    }
    hopelessSince = hopeless ? Math.min(hopelessSince, now) : NEVER;
    if (hopeless && now - hopelessSince >= rules.graceMillis) {
      giveUp("gave up after " + Diagnosis.duration(rules.graceMillis) + " of grace");
    }
  }

  boolean failIfImpossible(@Nullable String why) {
    if (why != null) {
      fail(
          new Diagnosis(
              Reason.IMPOSSIBLE, "Group \"" + rules.name + "\" can never succeed: " + why));
    }
    return why != null;
  }

  private void giveUp(String how) {
    fail(diagnose(how));
  }

  private void fail(Diagnosis why) {
    failure = why;
    stop(State.FAILED);
  }

  private void stop(State next) {
    state = next;
    rounds.reset();
    dropHeldBack(grant -> true);
    survey = null;
    hopelessSince = NEVER;
    allocator.effects.settled(this);
  }
}
