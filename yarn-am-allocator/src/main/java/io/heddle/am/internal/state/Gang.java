package io.heddle.am.internal.state;

import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.plan.AskPlan;
import io.heddle.am.internal.plan.Claims;
import io.heddle.am.internal.plan.Demand;
import io.heddle.am.internal.plan.GangPlanner;
import io.heddle.am.internal.plan.Planner;
import io.heddle.am.internal.plan.Widening;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Groups whose missing containers are handed over all at once, or not at all.
 *
 * <p>The cluster knows nothing of gangs, so two can each get half of what they need. Hence a gang
 * asks only when the reports show room for all of it, lets go when the rest does not come, and then
 * pauses for a random time. After {@code reserveAfter} it asks for busy hosts too, now and then.
 *
 * <p>Under the tag {@code heddle.gang} the scheduler does know, and is left to gather the room.
 */
final class Gang {
  /** Grants cannot stop coming before this many heartbeats could have brought them. */
  private static final int BEATS_TO_STALL = 4;

  private static final long NEVER = Long.MAX_VALUE;

  final List<GroupState> members = new ArrayList<>();

  private final AllocatorState allocator;

  /** Whether it has asked for free room, and has neither let go nor found that room gone. */
  private boolean racing;

  /** Since when, with no grant in between, the reports have shown too little room for the rest. */
  private long roomGoneAt = NEVER;

  private long roomGoneAtBeat;
  private long seenRead;

  /** How often others took the room that it had asked for. */
  private int collisions;

  /** Whether it has waited its random time since room last appeared. */
  private boolean hadItsTurn;

  private int vainReservations;
  private boolean reserving;
  private long reserveAgainAt = Long.MIN_VALUE;

  /** The hosts that had room at some time. If most of them keep it, nobody is queueing for it. */
  private Set<String> hadRoom = Collections.emptySet();

  private long hadRoomAt;
  private boolean sawIdleRoom;
  private long letGoAt;
  private long letGoAtBeat;

  /** Whether the last plan found no room for all members, and none even in an idle cluster. */
  private boolean noRoom;

  private boolean tooLarge;

  /** Whether the queue's limit may be why hosts did not answer. */
  private boolean lackedHeadroom;

  /** Whether hosts that it had chosen did not answer, or did not come free under the tag. */
  private boolean choiceFailed;

  Gang(AllocatorState allocator) {
    this.allocator = allocator;
  }

  /** Returns whether the members cannot run together, though perhaps each could alone. */
  boolean isTooLarge() {
    return tooLarge;
  }

  /** Returns whether the room that it asked for may go to others at any moment. */
  boolean isRacing() {
    return racing;
  }

  /**
   * Returns whether the scheduler gathers room on hosts that the gang has chosen. No grant shows
   * its progress, and a withdrawal gives all that room up.
   */
  boolean isGatheredFor() {
    return (reserving || racing) && isTagged();
  }

  private boolean isTagged() {
    return allocator.gathers()
        && members.stream().noneMatch(member -> member.rules.isOpportunistic());
  }

  void startIfComplete() {
    members.forEach(member -> member.heldBack.dropExpired(allocator.now()));
    if (members.stream().allMatch(GroupState::isComplete)) {
      List<GroupState> starting = new ArrayList<>(members);
      // Every listener call is queued before any member's future.
      starting.forEach(GroupState::handOver);
      starting.forEach(GroupState::start);
    }
  }

  /** Forgets a wait that has ended without a start. */
  void reset() {
    racing = false;
    collisions = 0;
    vainReservations = 0;
    reserving = false;
    reserveAgainAt = Long.MIN_VALUE;
    hadRoom = Collections.emptySet();
    sawIdleRoom = false;
    noRoom = false;
    tooLarge = false;
    choiceFailed = false;
  }

  void onProgress() {
    Timeouts timeouts = allocator.timeouts;
    letGoAt =
        allocator.now()
            + (isGatheredFor()
                ? timeouts.gathering(allocator.random)
                : reserving
                    ? timeouts.reservation(vainReservations, allocator.random)
                    : timeouts.partialHold(allocator.random));
    letGoAtBeat = allocator.beats() + BEATS_TO_STALL;
    roomGoneAt = NEVER;
  }

  void onSilence() {
    lackedHeadroom = !hasHeadroom();
    choiceFailed = true;
  }

  private boolean hasHeadroom() {
    Resource need = Resource.newInstance(0, 0);
    for (GroupState member : members) {
      Resources.multiplyAndAddTo(need, member.size(), member.missing());
    }
    return allocator.headroomFor(need) > 0;
  }

  private boolean isHolding() {
    return members.stream().anyMatch(GroupState::holdsBack);
  }

  /** Ends and begins the members' rounds, which are planned together. */
  void act(Precedence precedence) {
    for (GroupState member : members) {
      member.review(precedence);
      if (member.state() != State.WAITING) {
        return;
      }
    }
    if ((reserving || isHolding())
        && allocator.now() >= letGoAt
        && allocator.hasBeatSince(letGoAtBeat)) {
      choiceFailed |= isGatheredFor();
      letGo();
    }
    List<GroupState> lacking = new ArrayList<>(members);
    lacking.removeIf(member -> member.missing() == 0);
    if (racing && isHolding() && isAnswered() && hasLostItsRoom(lacking)) {
      onCollision();
      letGo();
    }
    if (lacking.stream().allMatch(member -> member.rounds.open() != null)) {
      return;
    }
    lacking.forEach(member -> member.rounds.end());
    if (members.stream()
            .allMatch(member -> member.sizing.isSized() && member.askable() == member.missing())
        && isDue()) {
      ask(lacking, precedence);
    }
  }

  /**
   * Reports count the gang's own grants before a heartbeat has brought them. So room is lost to
   * others only if the heartbeats after such a report bring nothing.
   */
  private boolean hasLostItsRoom(List<GroupState> lacking) {
    Cluster cluster = allocator.reports.cluster();
    if (cluster != null && seenRead < allocator.reports.finished()) {
      seenRead = allocator.reports.finished();
      List<Demand> demands = new ArrayList<>();
      lacking.forEach(member -> demands.add(member.demand(member.missing())));
      if (Precedence.withoutOffers(
          members,
          () -> GangPlanner.plan(demands, cluster, Claims.NONE, Planner.Room.FREE) != null)) {
        roomGoneAt = NEVER;
      } else if (roomGoneAt == NEVER) {
        roomGoneAt = allocator.now();
        roomGoneAtBeat = allocator.beats();
      }
    }
    return roomGoneAt <= allocator.now() - allocator.timeouts.drain()
        && allocator.hasBeatSince(roomGoneAtBeat + RoundController.BEATS_TO_ANSWER);
  }

  private boolean isAnswered() {
    return members.stream().allMatch(member -> member.rounds.silent().isEmpty());
  }

  private void onCollision() {
    collisions++;
    reserveAgainAt =
        allocator.now() + allocator.timeouts.betweenReservations(collisions, allocator.random);
  }

  /** Returns whether the pause is over, and with it the time in which late grants may come. */
  private boolean isDue() {
    return members.stream().allMatch(member -> member.rounds.isDue());
  }

  private void ask(List<GroupState> lacking, Precedence precedence) {
    boolean fresh = true;
    for (GroupState member : lacking) {
      fresh &= member.rounds.demandReports();
    }
    Cluster cluster = fresh ? allocator.reports.cluster() : null;
    boolean blindly = lacking.stream().allMatch(member -> member.rounds.mayAskBlindly(precedence));
    if (fresh) {
      lacking.forEach(member -> member.rounds.awaitNextReports());
    }
    if (cluster != null) {
      plan(lacking, cluster, precedence);
    } else if (blindly) {
      lacking.forEach(member -> member.rounds.begin(AskPlan.plain(member.missing())));
    }
  }

  private void plan(List<GroupState> lacking, Cluster cluster, Precedence precedence) {
    if (lackedHeadroom && hasHeadroom()) {
      lackedHeadroom = false;
      members.forEach(member -> member.rounds.forgetSilence());
    }
    Map<Demand, GroupState> groups = new LinkedHashMap<>();
    lacking.forEach(member -> groups.put(member.demand(member.missing()), member));
    List<Demand> demands = new ArrayList<>(groups.keySet());
    Claims claims = precedence.claimsOn(members.get(0), cluster, true);
    if ((members.get(0).rounds.mayStand() || takesAnyHosts(precedence))
        && GangPlanner.plan(demands, cluster, claims, Planner.Room.IF_IDLE) != null) {
      leaveToTheScheduler(lacking, cluster, precedence);
      return;
    }
    Map<Demand, AskPlan> plans = GangPlanner.plan(demands, cluster, claims, Planner.Room.FREE);
    if (plans == null) {
      groups.forEach((demand, member) -> member.rounds.onNoAsk(demand, cluster, claims));
      watchRoom(lacking);
    }
    if (plans == null && racing && isAnswered()) {
      onCollision();
    }
    if (plans == null
        && (allocator.now() >= reserveAgainAt || isTagged())
        && lacking.stream().anyMatch(this::mayReserve)) {
      plans = GangPlanner.plan(demands, cluster, claims, Planner.Room.BUSY_TOO);
      if (plans != null && !reserving) {
        reserving = true;
        racing = false;
        onProgress();
      }
    }
    noRoom = plans == null;
    tooLarge =
        noRoom
            && members.size() > 1
            && Precedence.withoutOffers(
                precedence.order,
                () ->
                    GangPlanner.plan(demands, cluster, Claims.NONE, Planner.Room.IF_IDLE) == null);
    if (plans == null) {
      hadItsTurn = false;
      if (racing || reserving || isHolding()) {
        letGo();
      }
      return;
    }
    if (collisions > 0 && !hadItsTurn && !racing && !reserving) {
      hadItsTurn = true;
      pause(allocator.timeouts.turn(collisions, allocator.random));
      return;
    }
    racing = !reserving;
    plans = Widening.of(plans);
    for (Map.Entry<Demand, GroupState> each : groups.entrySet()) {
      RoundController rounds = each.getValue().rounds;
      AskPlan plan = Objects.requireNonNull(plans.get(each.getKey()));
      // Only an ask that names its hosts shows which of them do not answer.
      boolean plain =
          members.size() == 1
              && rounds.isFirstOfWait()
              && plan.busy == 0
              && rounds.mayBePlain(precedence);
      rounds.begin(plain ? AskPlan.plain(plan.count) : plan);
    }
  }

  /**
   * A scheduler that grants all or nothing never shows which chosen host is in the way. So it gets
   * the choice. What breaks a rule is released, and is then asked for as without the tag. With
   * required hosts that would be nearly all, and the scheduler might have preempted for it.
   */
  private boolean takesAnyHosts(Precedence precedence) {
    return choiceFailed
        && isTagged()
        && members.stream().allMatch(member -> member.rules.required.isEmpty())
        && members.stream().noneMatch(member -> member.rounds.isOutranked(precedence));
  }

  private void leaveToTheScheduler(
      List<GroupState> lacking, Cluster cluster, Precedence precedence) {
    noRoom = false;
    tooLarge = false;
    racing = false;
    reserving = false;
    for (GroupState member : lacking) {
      RoundController rounds = member.rounds;
      if (!rounds.mayStand()) {
        rounds.begin(AskPlan.plain(member.missing()));
        Objects.requireNonNull(rounds.open()).standing = true;
      } else if (rounds.mayBePlain(precedence)) {
        rounds.begin(AskPlan.plain(member.missing()));
      } else {
        rounds.begin(rounds.replan(cluster, Claims.NONE));
      }
    }
  }

  private void watchRoom(List<GroupState> lacking) {
    Set<String> hasRoom = new HashSet<>();
    for (GroupState member : lacking) {
      Objects.requireNonNull(member.rounds.latestPlan()).candidates.stream()
          .filter(candidate -> candidate.free > 0)
          .forEach(candidate -> hasRoom.add(candidate.host.key));
    }
    if (2 * hadRoom.stream().filter(hasRoom::contains).count() <= hadRoom.size()) {
      hadRoom = hasRoom;
      hadRoomAt = allocator.now();
    } else if (allocator.now() - hadRoomAt >= allocator.timeouts.idleRoom()) {
      sawIdleRoom = true;
    }
  }

  /**
   * Where room stays free, more will gather by itself. Reserving then mostly takes it from other
   * gangs, so it is left until preemption is the last hope. Under the tag, gangs take turns.
   */
  private boolean mayReserve(GroupState member) {
    GroupRules rules = member.rules;
    if (isTagged() && !rules.reserveAfterIsSet) {
      return true;
    }
    return member.mayReserve()
        && (reserving
            || rules.reserveAfterIsSet
            || (!sawIdleRoom && vainReservations == 0)
            || member.waited() >= rules.deadlineMillis / 2);
  }

  private void letGo() {
    if (reserving) {
      reserveAgainAt =
          allocator.now()
              + allocator.timeouts.betweenReservations(vainReservations++, allocator.random);
    }
    reserving = false;
    racing = false;
    hadItsTurn = false;
    pause(allocator.timeouts.drain());
    members.forEach(member -> member.heldBack.drop(grant -> true));
  }

  private void pause(long millis) {
    members.forEach(member -> member.rounds.pauseUntil(allocator.now() + millis));
  }

  /** Says why a member waits: for want of hosts, if that holds for any member, or else of room. */
  Diagnosis explain(GroupState group) {
    List<Diagnosis> causes = new ArrayList<>();
    for (GroupState member : members) {
      if (member.equals(group) && !member.isComplete()) {
        causes.add(0, member.cause());
      } else if (!member.isComplete()) {
        Diagnosis cause = member.cause();
        causes.add(
            new Diagnosis(
                cause.reason, "group \"" + member.rules.name + "\" of its gang: " + cause.text));
      }
    }
    for (Diagnosis cause : causes) {
      if (cause.reason == Reason.TOO_FEW_HOSTS || cause.reason == Reason.UNKNOWN_HOST) {
        return cause;
      }
    }
    String all = "the " + Diagnosis.plural(members.size(), "group") + " of its gang at once";
    if (tooLarge) {
      return new Diagnosis(
          Reason.TOO_FEW_HOSTS, "too few hosts: even idle, they cannot hold " + all);
    }
    for (Diagnosis cause : causes) {
      if (cause.reason != Reason.PENDING) {
        return cause;
      }
    }
    return noRoom || causes.isEmpty()
        ? new Diagnosis(Reason.NO_ROOM, "hosts have no room for " + all)
        : causes.get(0);
  }
}
