package io.heddle.am;

import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/** One group's containers and state. Events change the books; {@link #advance} acts on them. */
final class Group {
  private static final long NEVER = Long.MAX_VALUE;

  final GroupSpec spec;
  final long key;
  final Caps caps;
  final HostFailures failures;
  final Rounds rounds;

  private final Machine machine;
  private final Map<ContainerId, Grant> handedOver = new LinkedHashMap<>();
  private final Map<ContainerId, Grant> heldBack = new LinkedHashMap<>();

  /** For each container that the framework is still owed, since when. Oldest first. */
  private final Deque<Long> owedSince = new ArrayDeque<>();

  private State state = State.WAITING;
  private @Nullable GroupStatus failure;
  private Resource size;
  private long firstExpiry = NEVER;
  private long seenRead;
  private @Nullable Survey survey;
  private boolean everSuited;
  private long hopelessSince = NEVER;

  Group(GroupSpec spec, Caps caps, Machine machine) {
    this.spec = spec;
    this.key = RequestIds.keyOf(spec.name);
    this.caps = caps;
    this.machine = machine;
    this.size = spec.resource;
    this.failures = new HostFailures(spec.hostFailureLimit, spec.exclusionMillis);
    this.rounds = new Rounds(this, machine);
    owe(spec.count);
  }

  State state() {
    return state;
  }

  int wanted() {
    return handedOver.size() + owedSince.size();
  }

  int held() {
    return handedOver.size() + heldBack.size();
  }

  int missing() {
    return wanted() - held();
  }

  /** Returns the size that a container really takes: the scheduler rounds what is asked for. */
  Resource size() {
    return size;
  }

  long waited() {
    return owedSince.isEmpty() ? 0 : machine.now() - owedSince.getFirst();
  }

  long deadline() {
    return machine.now() - waited() + spec.deadlineMillis;
  }

  /** Returns how many missing containers may still wait for a preferred host. */
  int patient() {
    int patient = 0;
    Iterator<Long> newestFirst = owedSince.descendingIterator();
    while (!spec.preferred.isEmpty()
        && patient < missing()
        && machine.now() - newestFirst.next() < spec.preferenceMillis) {
      patient++;
    }
    return patient;
  }

  List<Container> containers() {
    List<Container> containers = new ArrayList<>(handedOver.size());
    handedOver.values().forEach(grant -> containers.add(grant.container));
    return Collections.unmodifiableList(containers);
  }

  GroupStatus status() {
    if (state == State.FAILED && failure != null) {
      return describe(failure.reason(), failure.toString());
    }
    if (state != State.WAITING) {
      return describe(Reason.NONE, headline(state == State.READY ? "is ready" : "was cancelled"));
    }
    Diagnosis diagnosis = Diagnosis.of(this, survey, machine);
    return describe(diagnosis.reason, headline("is waiting") + ": " + diagnosis.text);
  }

  private GroupStatus describe(Reason reason, String text) {
    return new GroupStatus(state, reason, wanted(), held(), rounds.total(), text);
  }

  private String headline(String verb) {
    return "Group \""
        + spec.name
        + "\" "
        + verb
        + " with "
        + held()
        + " of "
        + wanted()
        + " containers";
  }

  Survey survey(Cluster cluster) {
    Fit fit = machine.scheduler.fit;
    Survey result = new Survey(this, cluster, fit == null ? Fit.ALL_TYPES : fit, machine.now());
    // Not knowing what the scheduler counts, try hosts with room in every type first.
    return fit == null && result.attainable < wanted()
        ? new Survey(this, cluster, Fit.MEMORY, machine.now())
        : result;
  }

  /** Takes a grant if the group needs it and every rule allows it, or else releases it. */
  void onGrant(Grant grant, boolean alreadyEnded) {
    boolean accepted =
        !alreadyEnded
            && rounds.issued(grant.container.getAllocationRequestId())
            && machine.canLaunch(grant)
            && hasPlaceFor(grant)
            && !failures.excludes(grant.host, machine.now())
            && !rounds.bypassesPreference(grant);
    if (accepted) {
      hold(grant);
      size = grant.container.getResource();
      heldBack.put(grant.id, grant);
      firstExpiry = Math.min(firstExpiry, grant.usableUntil);
      if (!spec.allOrNothing) {
        handOver();
      }
    } else if (!alreadyEnded) {
      machine.release(grant.id);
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
      machine.release(grant.id);
    }
    return true;
  }

  private boolean isRackKnown(Grant grant) {
    return !machine.reports.rackOf(grant.host).isEmpty();
  }

  private boolean canJudge(Grant grant) {
    return isRackKnown(grant)
        || (caps.rackRoom("", false) == Cap.NONE
            && !spec.required.hasRacks()
            && !spec.excluded.hasRacks());
  }

  private boolean hasPlaceFor(Grant grant) {
    String rack = machine.reports.rackOf(grant.host);
    return isActive()
        && missing() > 0
        && canJudge(grant)
        && spec.allows(grant.host, rack)
        && caps.hostRoom(grant.host, false) > 0
        && caps.rackRoom(rack, false) > 0;
  }

  private boolean isActive() {
    return state == State.WAITING || state == State.READY;
  }

  private void hold(Grant grant) {
    caps.addHeld(grant.host, 1);
    machine.own(grant.id, this);
  }

  private void letGo(Grant grant) {
    caps.addHeld(grant.host, -1);
    machine.disown(grant.id);
  }

  private void handOver() {
    heldBack.values().forEach(grant -> handOver(grant, false));
    heldBack.clear();
    firstExpiry = NEVER;
  }

  private void handOver(Grant grant, boolean adopted) {
    owedSince.removeFirst();
    handedOver.put(grant.id, grant);
    machine.effects.handedOver(this, grant.container, adopted);
  }

  private void owe(int containers) {
    for (int i = 0; i < containers; i++) {
      owedSince.addLast(machine.now());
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
      if (lost && spec.replaceLost && state != State.CANCELLED) {
        owe(1);
      }
      machine.effects.ended(this, grant.container, status);
    }
    letGo(grant);
    if (HostFailures.blamesHost(status.getExitStatus())
        && failures.record(grant.host, machine.now())) {
      rounds.onHostExcluded(grant.host);
    }
  }

  boolean reportFailure(ContainerId id, String why) {
    if (!handedOver.containsKey(id)) {
      return false;
    }
    onCompleted(
        ContainerStatus.newInstance(id, ContainerState.COMPLETE, why, ContainerExitStatus.INVALID));
    machine.release(id);
    return true;
  }

  boolean release(ContainerId id) {
    Grant grant = handedOver.remove(id);
    if (grant == null) {
      return false;
    }
    letGo(grant);
    machine.release(id);
    machine.effects.givenBack(this, grant.container);
    return true;
  }

  void resize(int count) {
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

  void cancel() {
    if (state != State.CANCELLED) {
      stop(State.CANCELLED);
    }
  }

  /** Grants that were not launched die with the RM that made them, and no completion says so. */
  void onResourceManagerRestart() {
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
        machine.release(grant.id);
      } else {
        firstExpiry = Math.min(firstExpiry, grant.usableUntil);
      }
    }
  }

  /** Does whatever the time and the events so far call for. */
  void advance() {
    if (!isActive()) {
      return;
    }
    long now = machine.now();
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
    if (failIfImpossible(Diagnosis.aboveMaximum(spec, machine.scheduler.maximum))) {
      return;
    }
    boolean newReports = machine.reports.finished() > seenRead && !rounds.awaitsFirstReports();
    if (newReports) {
      seenRead = machine.reports.finished();
      look(now);
    }
    if (state == State.WAITING) {
      rounds.review(newReports);
      if (now >= deadline()) {
        giveUp("reached its deadline of " + Diagnosis.duration(spec.deadlineMillis));
      } else if (rounds.fruitless() >= spec.maxRounds) {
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
    seenRead = machine.reports.finished();
  }

  /** Takes in new node reports, and fails the group if they leave it no hope. */
  private void look(long now) {
    Cluster cluster = machine.reports.cluster();
    boolean hopeless;
    if (cluster == null) {
      survey = null;
      hopeless =
          machine.reports.refused() && rounds.open() == null && !rounds.worksWithoutReports();
    } else {
      // ContainerAllocator sees no completions, so only this tells it of a lost node.
      dropHeldBack(grant -> isRackKnown(grant) && !cluster.hosts.containsKey(grant.host));
      Survey seen = survey(cluster);
      survey = seen;
      if (failIfImpossible(Diagnosis.impossible(spec, seen, everSuited))) {
        return;
      }
      everSuited |= seen.largeEnough > 0;
      hopeless = seen.possible < wanted();
    }
    hopelessSince = hopeless ? Math.min(hopelessSince, now) : NEVER;
    if (hopeless && now - hopelessSince >= spec.graceMillis) {
      giveUp("gave up after " + Diagnosis.duration(spec.graceMillis) + " of grace");
    }
  }

  private boolean failIfImpossible(@Nullable String why) {
    if (why != null) {
      fail(Reason.IMPOSSIBLE, "Group \"" + spec.name + "\" can never succeed: " + why);
    }
    return why != null;
  }

  private void giveUp(String how) {
    Diagnosis diagnosis = Diagnosis.of(this, survey, machine);
    fail(diagnosis.reason, headline(how) + ": " + diagnosis.text);
  }

  private void fail(Reason reason, String text) {
    failure = describe(reason, text);
    stop(State.FAILED);
  }

  private void stop(State next) {
    state = next;
    rounds.reset();
    dropHeldBack(grant -> true);
    survey = null;
    hopelessSince = NEVER;
    machine.effects.settled(this);
  }
}
