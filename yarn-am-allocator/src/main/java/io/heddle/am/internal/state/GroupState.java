package io.heddle.am.internal.state;

import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.model.RequestIds;
import io.heddle.am.internal.plan.Caps;
import io.heddle.am.internal.plan.Demand;
import io.heddle.am.internal.plan.HostFailures;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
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
  final Endings endings;
  final Sizing sizing;
  final Growth growth;
  final Ranks ranks;
  final Replacements replacements;
  final HeldBack heldBack;
  public final RoundController rounds;

  private final AllocatorState allocator;
  private final Map<ContainerId, Grant> handedOver = new LinkedHashMap<>();

  /** For each container that the framework is still owed, since when. Oldest first. */
  private final Deque<Long> owedSince = new ArrayDeque<>();

  /** The gang whose start the missing containers wait for, or null if each goes as it comes. */
  private @Nullable Gang gang;

  private State state = State.WAITING;
  private @Nullable Diagnosis failure;
  private Resource size;

  private long seenRead;
  private boolean newReports;
  private boolean replacing;

  GroupState(
      GroupRules rules,
      Caps caps,
      AllocatorState allocator,
      @Nullable Gang together,
      List<GroupState> peers) {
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
    this.endings = new Endings(this, allocator, peers);
    this.sizing = new Sizing(this, allocator);
    this.growth = new Growth(this, allocator);
    this.ranks = new Ranks(this, allocator);
    this.replacements = new Replacements(this, allocator);
    this.heldBack = new HeldBack(this::letGoAndRelease);
    join(together == null && rules.allOrNothing ? new Gang(allocator) : together);
    owe(rules.count);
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

  boolean isGatheredFor() {
    return gang != null && gang.isGatheredFor();
  }

  List<GroupState> withItsGang() {
    return gang == null ? Collections.singletonList(this) : gang.members;
  }

  public State state() {
    return state;
  }

  /** Returns the state as the framework sees it: an elastic group is ready while it grows. */
  public State shownState() {
    return state == State.WAITING && sizing.hasEnough() ? State.READY : state;
  }

  public int wanted() {
    return handedOver.size() + owedSince.size();
  }

  public int held() {
    return handedOver.size() + heldBack.size();
  }

  /** Returns whether it has no container at all, not even one that is leaving. */
  public boolean isEmpty() {
    return held() == 0 && replacements.all().isEmpty();
  }

  int missing() {
    return wanted() - held();
  }

  /** Returns how many of the missing containers may be asked for now. */
  int askable() {
    return Math.max(0, missing() - restarts.delayed());
  }

  boolean isComplete() {
    return sizing.isSized() && isActive() && missing() == 0;
  }

  boolean holdsBack() {
    return heldBack.size() > 0;
  }

  boolean isReplacing() {
    return replacing;
  }

  boolean mayReserve() {
    return waited() >= rules.reserveAfterMillis && !sizing.hasEnough();
  }

  /** Returns the size that a container really takes: the scheduler rounds what is asked for. */
  Resource size() {
    return size;
  }

  long waited() {
    return owedSince.isEmpty() ? 0 : allocator.now() - owedSince.getFirst();
  }

  public long deadline() {
    return mayGiveUp() ? allocator.now() - waited() + rules.deadlineMillis : NEVER;
  }

  boolean mayGiveUp() {
    return !rules.keepTrying && !sizing.runsItsMinimum();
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
    List<Grant> running = new ArrayList<>(replacements.all());
    running.addAll(handedOver.values());
    return running;
  }

  /** Returns those of them that are not being replaced. */
  Collection<Grant> counted() {
    return handedOver.values();
  }

  @Nullable Grant running(ContainerId id) {
    return handedOver.containsKey(id) ? handedOver.get(id) : replacements.get(id);
  }

  public List<Container> containers() {
    return Collections.unmodifiableList(
        running().stream().map(grant -> grant.container).collect(Collectors.toList()));
  }

  /** Says how the group stands, in one line. */
  public Diagnosis explain() {
    return failure != null && state == State.FAILED ? failure : Diagnosis.ofState(this);
  }

  Diagnosis cause() {
    return Diagnosis.of(this, outlook.survey(), allocator);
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
    demand.done = sizing.done;
    demand.homes = ranks.homes(Math.min(missing, askable()));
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
      heldBack.add(grant);
      if (gang == null && !endings.inheritsABrokenGang()) {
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
    // A rank shows how far the group had grown.
    while (missing() == 0 || (rules.ranked && !ranks.isWanted(grant.rank))) {
      owe(1);
    }
    hold(grant);
    handOver(grant, true);
    rounds.onAdoption();
    if (healsOneByOne()) {
      // Its gang has started, in an earlier attempt.
      join(null);
      if (!endings.inheritsABrokenGang()) {
        handOver();
      }
    }
  }

  private boolean healsOneByOne() {
    return rules.keepTrying || rules.isElastic();
  }

  /** Returns what a container's failures in a row are counted by. */
  String placeOf(Grant grant) {
    return rules.onEveryHost
        ? grant.host
        : rules.ranked ? Integer.toString(grant.rank) : RestartDelays.ANYWHERE;
  }

  boolean isActive() {
    return state == State.WAITING || state == State.READY;
  }

  private void hold(Grant grant) {
    caps.addHeld(grant.host, 1);
    allocator.own(grant.id, this);
    outlook.onContainer();
    ranks.take(grant);
  }

  private void letGo(Grant grant) {
    caps.addHeld(grant.host, -1);
    allocator.disown(grant.id);
    restarts.forget(grant.id);
    ranks.vacate(grant);
  }

  private void letGoAndRelease(Grant grant) {
    letGo(grant);
    allocator.release(grant.id);
  }

  void handOver() {
    heldBack.handAllTo(grant -> handOver(grant, false));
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

  void oweReplacement() {
    owe(1);
    replacing = true;
  }

  void onCompleted(ContainerStatus status) {
    ContainerId id = status.getContainerId();
    boolean leaving = replacements.get(id) != null;
    Grant running = leaving ? replacements.remove(id) : handedOver.remove(id);
    Grant grant = running == null ? heldBack.remove(id) : running;
    if (grant == null) {
      return;
    }
    ranks.vacate(grant);
    if (running != null) {
      endings.onEnd(grant, status, leaving);
    }
    letGo(grant);
    if (HostFailures.blamesHost(status.getExitStatus())
        && failures.record(grant.host, allocator.now())) {
      rounds.onHostExcluded(grant.host);
    }
  }

  /** Gives up the place of a container that has gone, and with it any successor that is owed. */
  void retire(Grant grant, boolean successorIsOwed) {
    if (successorIsOwed) {
      heldBack.drop(other -> rules.ranked && other.rank == grant.rank);
      oweAtMost(wanted() - 1);
    }
    ranks.retire(grant);
    sizing.onRetired(grant.host);
    if (sizing.hasEnough()) {
      oweAtMost(sizing.promised());
    }
  }

  /** Gives all containers back, to start again in a gang with those that had finished. */
  void startOver(Gang next, List<Integer> finished) {
    sizing.startOver();
    int count = sizing.countToStartWith(finished.size());
    rounds.reset();
    outlook.reset();
    heldBack.drop(grant -> true);
    counted().forEach(ranks::noteHost);
    running().forEach(grant -> giveBack(grant.id));
    ranks.startOver(finished);
    join(next);
    want(count);
    restartWait();
  }

  public boolean replace(ContainerId id) {
    Grant grant = isActive() && !rules.onEveryHost ? handedOver.remove(id) : null;
    if (grant != null) {
      replacements.add(grant);
      ranks.vacate(grant);
      owe(1);
    }
    return replacements.get(id) != null;
  }

  public boolean reportFailure(ContainerId id, String why) {
    if (running(id) == null) {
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
    boolean leaving = replacements.get(id) != null;
    Grant grant = giveBack(id);
    if (grant != null && !leaving) {
      retire(grant, false);
    }
    return grant != null;
  }

  /** Releases a container that was handed over, and returns it if the group had it. */
  @Nullable Grant giveBack(ContainerId id) {
    Grant grant = handedOver.containsKey(id) ? handedOver.remove(id) : replacements.remove(id);
    if (grant != null) {
      letGoAndRelease(grant);
      allocator.effects.givenBack(this, grant.container);
    }
    return grant;
  }

  public void resize(int count) {
    int needed = sizing.resize(count);
    int growth = state == State.CANCELLED ? 0 : needed - wanted();
    endings.reset();
    if (state == State.FAILED) {
      withItsGang().forEach(GroupState::restartWait);
    }
    if (rules.ranked) {
      ranks.revive(rules.isElastic() ? GroupRules.MAX_COUNT : growth);
      int end = ranks.keep(count);
      heldBack.drop(grant -> grant.rank >= end);
      running().stream().filter(grant -> grant.rank >= end).forEach(grant -> giveBack(grant.id));
    }
    owe(state == State.CANCELLED ? 0 : needed - wanted());
    oweAtMost(count);
    List<ContainerId> running = new ArrayList<>(handedOver.keySet());
    for (int i = running.size() - 1; i >= count; i--) {
      giveBack(running.get(i));
    }
  }

  /** Sets the count, as far as that takes no release of a running container. */
  void want(int count) {
    oweAtMost(count);
    while (wanted() < count) {
      owedSince.addLast(allocator.now());
      state = State.WAITING;
    }
  }

  void oweAtMost(int count) {
    while (wanted() > count && !owedSince.isEmpty()) {
      owedSince.removeLast();
      restarts.dropOne(owedSince.size());
    }
    // The oldest go, since they are the nearest to expiry.
    heldBack.drop(grant -> missing() < 0);
  }

  /** Has what is missing wait from now on. */
  void restartWait() {
    int owed = owedSince.size();
    owedSince.clear();
    owe(owed);
    rounds.forgetFruitless();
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
    heldBack.drop(grant -> true);
    rounds.onResourceManagerRestart();
    outlook.restartGrace();
  }

  /** Brings the group's state up to date with the time, the events and the node reports. */
  void update() {
    newReports = false;
    replacements.relieved().forEach(grant -> giveBack(grant.id));
    if (!isActive()) {
      return;
    }
    heldBack.dropExpired(allocator.now());
    sizing.update();
    replacements.keepPlaces();
    if (restarts.advance(allocator.now())) {
      rounds.hurry();
    }
    if (state == State.READY && !isComplete()) {
      waitAgain();
    }
    if ((sizing.watchesCluster() || !withItsGang().stream().allMatch(GroupState::isComplete))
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
    join(rules.allOrNothing && !healsOneByOne() ? new Gang(allocator) : null);
    endings.onStart();
    stop(State.READY);
  }

  /** Ends the open round if need be, and fails the group if its time or its rounds are up. */
  void review(Precedence precedence) {
    rounds.review(newReports, precedence);
    if (allocator.now() >= deadline()) {
      giveUp("reached its deadline of " + Diagnosis.duration(rules.deadlineMillis));
    } else if (rounds.fruitless() >= rules.maxRounds && mayGiveUp()) {
      giveUp("gave up after " + Diagnosis.plural(rounds.fruitless(), "fruitless round"));
    }
  }

  private void waitAgain() {
    state = State.WAITING;
    failure = null;
    // Reports from before this wait may be hours old.
    seenRead = allocator.reports.finished();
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
    fail(Diagnosis.ofWait(this, how));
  }

  void giveUp(Reason reason, String when, String why) {
    fail(new Diagnosis(reason, Diagnosis.headline(this, "gave up " + when) + ": " + why));
  }

  private void fail(Diagnosis why) {
    for (GroupState member : withItsGang()) {
      member.failure =
          member.equals(this)
              ? why
              : new Diagnosis(
                  why.reason,
                  Diagnosis.headline(member, "gave up with its gang") + ": " + why.text);
      member.stop(State.FAILED);
    }
  }

  private void stop(State next) {
    state = next;
    rounds.reset();
    heldBack.drop(grant -> true);
    outlook.reset();
    replacing = false;
    if (gang != null) {
      gang.reset();
    }
    allocator.effects.settled(this);
  }
}
