package io.heddle.am.internal.state;

import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.model.Cluster;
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
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/** One group's containers and state. Events change the books; {@link #update} acts on them. */
@InterfaceAudience.Private
public final class GroupState {
  private static final long NEVER = Long.MAX_VALUE;

  public final GroupRules rules;
  final long key;
  final Caps caps;
  final HostFailures failures;
  final RestartDelays restarts;
  final Outlook outlook;
  final Admission admission;
  public final RoundController rounds;

  private final AllocatorState allocator;
  private final Map<ContainerId, Grant> handedOver = new LinkedHashMap<>();
  private final Map<ContainerId, Grant> heldBack = new LinkedHashMap<>();

  /** For each container that the framework is still owed, since when. Oldest first. */
  private final Deque<Long> owedSince = new ArrayDeque<>();

  /** Hosts on which a group that is on every host has had its container, and wants no other. */
  private final Set<String> done = new HashSet<>();

  /** The gang whose start the missing containers wait for, or null if each goes as it comes. */
  private @Nullable Gang gang;

  /** The count up to which the group may grow by itself, by adoption or with the cluster. */
  private int limit;

  /** False until a group that is on every host has seen the cluster. */
  private boolean sized;

  private State state = State.WAITING;
  private @Nullable Diagnosis failure;
  private Resource size;
  private long firstExpiry = NEVER;
  private long seenRead;
  private boolean newReports;
  private boolean replacing;

  GroupState(GroupRules rules, Caps caps, AllocatorState allocator, @Nullable Gang together) {
    this.rules = rules;
    this.key = RequestIds.keyOf(rules.name);
    this.caps = caps;
    this.allocator = allocator;
    this.size = rules.resource;
    this.failures = new HostFailures(rules.hostFailureLimit, rules.exclusionMillis);
    this.rounds = new RoundController(this, allocator);
    this.restarts = new RestartDelays(rules);
    this.outlook = new Outlook(this, allocator);
    this.admission = new Admission(this, allocator);
    this.sized = !rules.onEveryHost;
    this.limit = rules.adoptAll || rules.onEveryHost ? GroupRules.MAX_COUNT : 0;
    join(together == null && rules.allOrNothing ? new Gang(allocator) : together);
    owe(sized ? rules.count : 0);
  }

  private void join(@Nullable Gang next) {
    if (gang != null) {
      gang.members.remove(this);
    }
    gang = next;
    if (next != null) {
      next.members.add(this);
    }
  }

  @Nullable Gang gang() {
    return gang;
  }

  List<GroupState> withItsGang() {
    return gang == null ? Collections.singletonList(this) : gang.members;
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

  int missing() {
    return wanted() - held();
  }

  /** Returns how many of the missing containers may be asked for now. */
  int askable() {
    return Math.max(0, missing() - restarts.delayed());
  }

  boolean isSized() {
    return sized;
  }

  boolean isComplete() {
    return sized && isActive() && missing() == 0;
  }

  boolean holdsBack() {
    return !heldBack.isEmpty();
  }

  boolean isReplacing() {
    return replacing;
  }

  boolean mayReserve() {
    return waited() >= rules.reserveAfterMillis;
  }

  /** Returns the size that a container really takes: the scheduler rounds what is asked for. */
  Resource size() {
    return size;
  }

  long waited() {
    return owedSince.isEmpty() ? 0 : allocator.now() - owedSince.getFirst();
  }

  public long deadline() {
    return rules.keepTrying ? NEVER : allocator.now() - waited() + rules.deadlineMillis;
  }

  /** Returns how many missing containers may still wait for a preferred host. */
  int patient() {
    int patient = 0;
    Iterator<Long> newestFirst = owedSince.descendingIterator();
    while (!rules.preferred.isEmpty()
        && patient < missing()
        && allocator.now() - newestFirst.next() < rules.preferenceMillis) {
      patient++;
    }
    return patient;
  }

  /** Returns the containers that were handed over and have not ended. */
  List<Grant> running() {
    return new ArrayList<>(handedOver.values());
  }

  @Nullable Grant running(ContainerId id) {
    return handedOver.get(id);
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
    Diagnosis cause = gang == null ? cause() : gang.explain(this);
    return new Diagnosis(cause.reason, headline(verb) + ": " + cause.text);
  }

  Diagnosis cause() {
    return Diagnosis.of(this, outlook.survey(), allocator);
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

  /** Returns a snapshot of the group, as one that lacks a number of containers. */
  Demand demand(int missing) {
    Demand demand = new Demand(rules, caps, failures, size);
    demand.fit = allocator.scheduler.fit;
    demand.held = held();
    demand.missing = missing;
    demand.patient = Math.min(missing, patient());
    demand.gang = gang != null;
    demand.now = allocator.now();
    demand.deadline = deadline();
    demand.silent = rounds.silent();
    demand.done = done;
    demand.oversize = allocator.maximum.objectionTo(rules.resource) != null;
    demand.doubtsHosts = rounds.hasMetSilence();
    if (rules.onEveryHost) {
      demand.resting = restarts::isResting;
    }
    demand.namedByOthers = allocator.namedByOthers(this);
    return demand;
  }

  /** Takes a grant if the group needs it and every rule allows it, or else releases it. */
  void onGrant(Grant grant, boolean alreadyEnded) {
    boolean accepted = !alreadyEnded && admission.accepts(grant);
    if (accepted) {
      hold(grant);
      size = grant.container.getResource();
      heldBack.put(grant.id, grant);
      firstExpiry = Math.min(firstExpiry, grant.usableUntil);
      if (gang == null) {
        handOver();
      }
    } else if (!alreadyEnded) {
      allocator.release(grant.id);
    }
    if (gang != null) {
      gang.onProgress();
    }
    rounds.onGrant(grant, accepted);
  }

  /** Takes a running container of an earlier attempt, for which there is a place. */
  void adopt(Grant grant) {
    if (missing() == 0) {
      owe(1);
    }
    hold(grant);
    handOver(grant, true);
    rounds.onAdoption();
    if (rules.keepTrying) {
      // Its gang has started, in an earlier attempt.
      join(null);
      handOver();
    }
  }

  boolean mayGrow() {
    return wanted() < limit;
  }

  /** Returns what a container's failures in a row are counted by. */
  String placeOf(Grant grant) {
    return rules.onEveryHost ? grant.host : RestartDelays.ANYWHERE;
  }

  boolean isActive() {
    return state == State.WAITING || state == State.READY;
  }

  private void hold(Grant grant) {
    caps.addHeld(grant.host, 1);
    allocator.own(grant.id, this);
    outlook.onContainer();
  }

  private void letGo(Grant grant) {
    caps.addHeld(grant.host, -1);
    allocator.disown(grant.id);
    restarts.forget(grant.id);
  }

  void handOver() {
    heldBack.values().forEach(grant -> handOver(grant, false));
    heldBack.clear();
    firstExpiry = NEVER;
  }

  private void handOver(Grant grant, boolean adopted) {
    owedSince.removeFirst();
    handedOver.put(grant.id, grant);
    restarts.onStart(grant.id, placeOf(grant), allocator.now());
    allocator.effects.handedOver(this, grant.container, adopted);
  }

  private void owe(int containers) {
    for (int i = 0; i < containers; i++) {
      owedSince.addLast(allocator.now());
    }
    rounds.hurry();
  }

  void onCompleted(ContainerStatus status) {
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
        replacing = true;
        restarts.onLoss(
            grant.id,
            placeOf(grant),
            !HostFailures.wasTakenAway(status.getExitStatus()),
            allocator.now());
      } else {
        noteDone(grant);
      }
      allocator.effects.ended(this, grant.container, status);
    }
    letGo(grant);
    if (HostFailures.blamesHost(status.getExitStatus())
        && failures.record(grant.host, allocator.now())) {
      rounds.onHostExcluded(grant.host);
    }
  }

  private void noteDone(Grant grant) {
    if (rules.onEveryHost) {
      done.add(grant.host);
    }
  }

  public boolean reportFailure(ContainerId id, String why) {
    if (!handedOver.containsKey(id)) {
      return false;
    }
    writeOff(id, ContainerExitStatus.INVALID, why);
    return true;
  }

  /** Takes a container for lost, and releases it in case it still runs. */
  void writeOff(ContainerId id, int exitStatus, String why) {
    onCompleted(ContainerStatus.newInstance(id, ContainerState.COMPLETE, why, exitStatus));
    allocator.release(id);
  }

  public boolean release(ContainerId id) {
    Grant grant = giveBack(id);
    if (grant != null) {
      noteDone(grant);
    }
    return grant != null;
  }

  /** Releases a container that was handed over, and returns it if the group had it. */
  @Nullable Grant giveBack(ContainerId id) {
    Grant grant = handedOver.remove(id);
    if (grant != null) {
      letGo(grant);
      allocator.release(id);
      allocator.effects.givenBack(this, grant.container);
    }
    return grant;
  }

  public void resize(int count) {
    limit = count;
    if (state == State.FAILED) {
      withItsGang().forEach(GroupState::tryAgain);
    }
    if (state != State.CANCELLED && !rules.onEveryHost) {
      owe(count - wanted());
    }
    oweAtMost(count);
    List<ContainerId> running = new ArrayList<>(handedOver.keySet());
    for (int i = running.size() - 1; i >= count; i--) {
      release(running.get(i));
    }
    if (rules.onEveryHost) {
      done.clear();
      sized = false;
      allocator.reports.demand();
    }
  }

  private void oweAtMost(int count) {
    while (wanted() > count && !owedSince.isEmpty()) {
      owedSince.removeLast();
      restarts.dropOne(owedSince.size());
    }
    // The oldest go, since they are the nearest to expiry.
    dropHeldBack(grant -> missing() < 0);
  }

  private void tryAgain() {
    int owed = owedSince.size();
    owedSince.clear();
    owe(owed);
    waitAgain();
  }

  public void cancel() {
    for (GroupState member : withItsGang()) {
      if (member.state != State.CANCELLED) {
        member.stop(State.CANCELLED);
      }
    }
  }

  /** Grants that were not launched die with the RM that made them, and no completion says so. */
  void onResourceManagerRestart() {
    dropHeldBack(grant -> true);
    rounds.onResourceManagerRestart();
    outlook.restartGrace();
  }

  void dropHeldBack(Predicate<Grant> unusable) {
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

  void dropExpired() {
    long now = allocator.now();
    if (now >= firstExpiry) {
      dropHeldBack(grant -> now >= grant.usableUntil);
    }
  }

  /** Brings the group's state up to date with the time, the events and the node reports. */
  void update() {
    newReports = false;
    if (!isActive()) {
      return;
    }
    dropExpired();
    if (restarts.advance(allocator.now())) {
      rounds.hurry();
    }
    if (state == State.READY && !isComplete()) {
      waitAgain();
    }
    if ((rules.onEveryHost || !withItsGang().stream().allMatch(GroupState::isComplete))
        && allocator.reports.finished() > seenRead
        && !rounds.awaitsFirstReports()) {
      newReports = true;
      seenRead = allocator.reports.finished();
      outlook.look(allocator.now());
    }
    if (isComplete() && (state == State.WAITING || holdsBack())) {
      if (gang == null) {
        start();
      } else {
        gang.startIfComplete();
      }
    }
  }

  /** Makes the group ready. From now on it answers only for itself. */
  void start() {
    join(rules.allOrNothing && !rules.keepTrying ? new Gang(allocator) : null);
    stop(State.READY);
  }

  /** Ends the open round if need be, and fails the group if its time or its rounds are up. */
  void review(Precedence precedence) {
    rounds.review(newReports, precedence);
    if (allocator.now() >= deadline()) {
      giveUp("reached its deadline of " + Diagnosis.duration(rules.deadlineMillis));
    } else if (rounds.fruitless() >= rules.maxRounds && !rules.keepTrying) {
      giveUp("gave up after " + Diagnosis.plural(rounds.fruitless(), "fruitless round"));
    }
  }

  private void waitAgain() {
    state = State.WAITING;
    failure = null;
    // Reports from before this wait may be hours old.
    seenRead = allocator.reports.finished();
  }

  /** Drops grants on hosts that are gone, and has a group on every host want what they can hold. */
  void follow(Cluster cluster) {
    // ContainerAllocator sees no completions, so only this tells it of a lost node.
    dropHeldBack(grant -> admission.isRackKnown(grant) && !cluster.hosts.containsKey(grant.host));
    sized = true;
    if (rules.onEveryHost) {
      done.retainAll(cluster.hosts.keySet());
      restarts.retain(cluster.hosts::containsKey);
      int count = (int) Math.min(limit, Survey.of(demand(missing() + 1), cluster).possible);
      oweAtMost(count);
      while (wanted() < count) {
        owedSince.addLast(allocator.now());
        state = State.WAITING;
      }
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

  void giveUp(String how) {
    fail(diagnose(how));
  }

  private void fail(Diagnosis why) {
    for (GroupState member : withItsGang()) {
      member.failure =
          member.equals(this)
              ? why
              : new Diagnosis(
                  why.reason, member.headline("gave up with its gang") + ": " + why.text);
      member.stop(State.FAILED);
    }
  }

  private void stop(State next) {
    state = next;
    rounds.reset();
    dropHeldBack(grant -> true);
    outlook.reset();
    replacing = false;
    if (gang != null) {
      gang.reset();
    }
    allocator.effects.settled(this);
  }
}
