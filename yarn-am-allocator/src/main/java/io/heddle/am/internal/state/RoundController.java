package io.heddle.am.internal.state;

import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Fit;
import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.model.RequestIds;
import io.heddle.am.internal.plan.AskPlan;
import io.heddle.am.internal.plan.Candidate;
import io.heddle.am.internal.plan.Claims;
import io.heddle.am.internal.plan.Demand;
import io.heddle.am.internal.plan.Planner;
import io.heddle.am.internal.plan.Survey;
import io.heddle.am.internal.plan.Widening;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** Decides when one group's rounds begin and end. At most one is open at a time. */
@InterfaceAudience.Private
public final class RoundController {
  /** Grants of rounds older than this many are released unseen. */
  private static final int REMEMBERED = 32;

  /** The second heartbeat after a change is sure to have carried it, and to bring its answer. */
  static final int BEATS_TO_ANSWER = 2;

  private static final long NOT_ASKED = 0;

  private final GroupState group;
  private final AllocatorState allocator;
  private final Set<Long> recentIds = Recent.set(REMEMBERED);

  /** Hosts whose free room was asked for in vain, and when last. */
  private final Map<String, Long> silent = new HashMap<>();

  private long silentUntil;
  private int silences;
  private int unanswered;

  /** Whether a plain ask was granted on a node that is draining, as it would be again. */
  private boolean metDrainingNode;

  private @Nullable String roomKeptFor;
  private @Nullable Round open;
  private @Nullable Gathering gathering;
  private @Nullable AskPlan latestPlan;
  private int total;
  private int totalBeforeWait;
  private int fruitless;
  private long pausedUntil = Long.MIN_VALUE;
  private long drainedAtBeat;

  /** The first read of node reports that the next round may rest on. */
  private long neededRead;

  private long firstRead;

  RoundController(GroupState group, AllocatorState allocator) {
    this.group = group;
    this.allocator = allocator;
  }

  public int total() {
    return total;
  }

  /** Returns how many rounds in a row have brought nothing. */
  int fruitless() {
    return fruitless;
  }

  @Nullable Round open() {
    return open;
  }

  @Nullable AskPlan latestPlan() {
    return latestPlan;
  }

  /** Returns the group whose claim left the latest plan short, if any. */
  @Nullable String roomKeptFor() {
    return roomKeptFor;
  }

  Map<String, Long> silent() {
    return silent;
  }

  boolean hasMetSilence() {
    return silences > 0;
  }

  void forgetFruitless() {
    fruitless = 0;
  }

  void forgetSilence() {
    silent.clear();
  }

  boolean isFirstOfWait() {
    return total == totalBeforeWait;
  }

  /** Returns whether the scheduler has an ask for all that is missing, and room to grant it. */
  boolean asksForAll() {
    return open != null
        && open.outstanding() >= group.missing()
        && (open.offer.isPlain() || (open.offer.busy == 0 && !open.timedOut));
  }

  boolean issued(long requestId) {
    return recentIds.contains(requestId);
  }

  /** A withdrawal shrinks the round's size, and a heartbeat that is just leaving may carry that. */
  boolean isFullSize(Grant grant) {
    Fit counted = allocator.scheduler.fit;
    boolean late = open == null || grant.round != open.id;
    Fit fit = counted != null ? counted : late ? Fit.ALL_TYPES : Fit.MEMORY;
    return fit.copies(group.rules.resource, grant.container.getResource(), null) > 0;
  }

  void start() {
    firstRead =
        allocator.maximum.wasExceededBy(group.rules.resource)
            ? allocator.reports.demand()
            : allocator.reports.recentOrDemand(allocator.now());
    neededRead = firstRead;
  }

  /** Returns whether the only node reports so far are from well before the group was requested. */
  public boolean awaitsFirstReports() {
    return allocator.reports.finished() < firstRead;
  }

  /** Notes that more containers are missing, which is worth a fresh look at the cluster. */
  void hurry() {
    if (neededRead <= allocator.reports.finished() || neededRead == allocator.reports.next()) {
      neededRead = NOT_ASKED;
    }
  }

  /** Ends the open round and forgets the wait that it was part of. */
  void reset() {
    end();
    fruitless = 0;
    unanswered = 0;
    silences = 0;
    metDrainingNode = false;
    latestPlan = null;
    roomKeptFor = null;
    totalBeforeWait = total;
    forgetSilence();
  }

  /** Returns whether a grant took a place that is being kept for a preferred host. */
  boolean bypassesPreference(Grant grant) {
    return open != null
        && grant.round == open.id
        && open.offer.preferring + open.offer.deferred > 0
        && group.patient() > 0
        && !open.unused.containsKey(grant.host);
  }

  void onGrant(Grant grant, boolean accepted) {
    metDrainingNode |= allocator.isDraining(grant);
    if (accepted) {
      fruitless = 0;
      unanswered = 0;
      silent.remove(grant.host);
    }
    Round round = open;
    if (round == null) {
      return;
    }
    if (grant.round != round.id) {
      // A late grant of an earlier round has taken a place that this one also offers.
      if (accepted) {
        end();
      }
      return;
    }
    round.granted++;
    round.accepted += accepted ? 1 : 0;
    touch(round);
    if (round.unused.containsKey(grant.host)) {
      round.unused.merge(grant.host, -1, Integer::sum);
      round.unused.remove(grant.host, 0);
      group.caps.addOffered(grant.host, -1);
    }
    if (round.outstanding() == 0) {
      fruitless += round.accepted == 0 ? 1 : 0;
      end();
    }
  }

  /** An adopted container may have taken a place that the open round offers. */
  void onAdoption() {
    end();
  }

  /** After a restart the client sends a round's first counts again, granted or not. */
  void onResourceManagerRestart() {
    if (open != null && open.granted > 0) {
      end();
    }
  }

  void onHostExcluded(String host) {
    if (open != null && (open.offer.isPlain() || open.unused.containsKey(host))) {
      end();
    }
  }

  /** Ends the open round if it is outdated, is in another group's way or has timed out. */
  void review(boolean newReports, Precedence precedence) {
    Round round = open;
    if (allocator.now() >= silentUntil && !group.holdsBack() && (round == null || round.timedOut)) {
      silent.keySet().removeIf(host -> round == null || !round.unused.containsKey(host));
    }
    if (round == null) {
      return;
    }
    long quiet = allocator.now() - round.activeAt;
    boolean settled = quiet >= allocator.timeouts.settle();
    if (round.outstanding() > group.askable()
        || (newReports && (lostItsHosts(round) || isOversize()))
        || mustYield(round, newReports, precedence)) {
      end();
    } else if (round.standing && allocator.gathers()) {
      // A withdrawal would cost the gang the room that it has gathered.
      if (group.askable() > round.missingAtStart || (newReports && lacksHosts(round))) {
        end();
      }
    } else if (gathering != null && allocator.gathers()) {
      if (group.askable() > round.missingAtStart || (newReports && gathering.isInVain())) {
        end();
      }
    } else if (settled && round.granted > 0) {
      // Its first counts must not stay in the client, which would resend them after a restart.
      fruitless += round.accepted == 0 ? 1 : 0;
      end();
    } else if (settled && allocator.hasBeatSince(round.activeAtBeat + BEATS_TO_ANSWER)) {
      if (group.askable() > round.missingAtStart || (newReports && isOutdated(round, precedence))) {
        end();
      } else if (round.offer.preferring > 0 && group.patient() == 0 && !lacksHeadroom()) {
        noteSilence(round.unused.keySet());
        end();
      } else if (round.timedOut
          || quiet >= allocator.timeouts.timeout(Math.max(fruitless, unanswered))) {
        onTimeout(round);
      }
    }
  }

  /**
   * A round that may be waiting its turn in the scheduler is not held against the group. Headroom
   * only hints at that, so the hosts count as silent all the same, and others are tried if any.
   */
  private void onTimeout(Round round) {
    boolean first = !round.timedOut;
    List<String> withRoom = new ArrayList<>();
    if (first) {
      round.timedOut = true;
      unanswered++;
      for (Candidate candidate : round.offer.rooms.keySet()) {
        if (candidate.free > 0) {
          withRoom.add(candidate.host.key);
          round.mayBeReserved |= candidate.mayBeReserved();
        }
      }
      noteSilence(withRoom);
    }
    boolean plain = round.offer.isPlain();
    if (!plain && round.offer.busy == 0 && !round.mayBeReserved && !lacksHeadroom()) {
      fruitless += allocator.gathers() ? 0 : 1;
      end();
    } else if (round.offer.widened) {
      // It would keep all those hosts from the groups that share its caps.
      end();
    } else if (group.gang() != null
        && (plain ? allocator.reports.cluster() != null : !withRoom.isEmpty())) {
      // Left standing, it would be granted bit by bit.
      end();
    }
  }

  void noteSilence(Collection<String> hosts) {
    if (hosts.isEmpty()) {
      return;
    }
    long now = allocator.now();
    hosts.forEach(host -> silent.put(host, now));
    silentUntil = now + allocator.timeouts.silence(silences++);
    Gang gang = group.gang();
    if (gang != null) {
      gang.onSilence();
    }
  }

  private boolean lacksHeadroom() {
    return !group.rules.isOpportunistic() && allocator.headroomFor(group.size()) == 0;
  }

  private boolean isOversize() {
    return allocator.maximum.objectionTo(group.rules.resource) != null;
  }

  /** Returns whether hosts have joined that a standing round does not name. */
  private boolean lacksHosts(Round round) {
    Cluster cluster = allocator.reports.cluster();
    return cluster != null
        && !round.offer.isPlain()
        && hasOtherRoom(replan(cluster, Claims.NONE), round);
  }

  private boolean lostItsHosts(Round round) {
    Cluster cluster = allocator.reports.cluster();
    if (cluster == null || round.offer.isPlain()) {
      // No nodes at all is what an RM says just after a restart.
      return cluster == null && round.granted > 0;
    }
    long room = 0;
    for (Map.Entry<String, Integer> host : round.unused.entrySet()) {
      room += cluster.hosts.containsKey(host.getKey()) ? host.getValue() : 0;
    }
    return room < round.outstanding();
  }

  /** Returns whether the round could take a place that a group ahead of this one waits for. */
  private boolean mustYield(Round round, boolean newReports, Precedence precedence) {
    Cluster cluster = allocator.reports.cluster();
    if (cluster == null || round.offer.isPlain()) {
      return cluster != null && precedence.isOutranked(group, cluster, false);
    }
    Claims claims = newReports ? precedence.claimsOn(group, cluster, false) : Claims.NONE;
    return !claims.all.isEmpty()
        && exceeds(
            round,
            replan(cluster, claims),
            c -> round.offer.busy > 0 ? c.ceiling : c.free,
            claims::touch);
  }

  /** Returns whether a new round would do better, or this one names hosts that have filled up. */
  private boolean isOutdated(Round round, Precedence precedence) {
    Cluster cluster = allocator.reports.cluster();
    AskPlan offer = round.offer;
    if (cluster == null || offer.isPlain()) {
      return false;
    }
    AskPlan better = replan(cluster, precedence.claimsOn(group, cluster, false));
    if (offer.busy == 0 && exceeds(round, better, c -> c.free, host -> true)) {
      return true;
    }
    if (group.gang() != null) {
      // A member's own plan says nothing of what fits beside the other members.
      return offer.busy > 0 && group.outlook.attainable() > round.attainableAtStart;
    }
    return mayBePlain(precedence)
        || better.count > offer.count
        || better.count - better.busy > offer.count - offer.busy
        || (round.timedOut && (better.busy > offer.busy || hasOtherRoom(better, round)));
  }

  /** Returns whether a round names more room on some host than there is now. */
  private static boolean exceeds(
      Round round, AskPlan now, ToIntFunction<Candidate> room, Predicate<String> among) {
    Map<String, Integer> rooms = new HashMap<>();
    now.candidates.forEach(candidate -> rooms.put(candidate.host.key, room.applyAsInt(candidate)));
    return round.unused.entrySet().stream()
        .anyMatch(
            host ->
                rooms.getOrDefault(host.getKey(), 0) < host.getValue()
                    && among.test(host.getKey()));
  }

  /** Another silent host is worth a try, but not the loss of a reservation. */
  private boolean hasOtherRoom(AskPlan better, Round round) {
    return better.rooms.keySet().stream()
        .anyMatch(
            c ->
                c.free > 0
                    && !round.unused.containsKey(c.host.key)
                    && (round.offer.busy == 0 || !silent.containsKey(c.host.key)));
  }

  /** Begins a round if none is open, the pause is over and the node reports are fresh. */
  void beginIfDue(Precedence precedence) {
    if (!isDue() || group.askable() == 0) {
      return;
    }
    AskPlan plain = mayBePlain(precedence) ? AskPlan.plain(group.askable()) : null;
    if (plain != null
        && total > 0
        && !allocator.maximum.mayFallBelow(group.rules.resource)
        && !group.outlook.sizeWasRefused()) {
      begin(plain);
      return;
    }
    boolean fresh = demandReports();
    Cluster cluster = fresh ? allocator.reports.cluster() : null;
    if (cluster != null && plain == null) {
      Claims claims = precedence.claimsOn(group, cluster, false);
      AskPlan offer = replan(cluster, claims);
      begin(Widening.of(group.demand(group.askable()), offer));
      notePlan(offer, claims);
    } else if (cluster != null && plain != null) {
      begin(
          Survey.of(group.demand(plain.count), cluster).possible > 0 && !isOversize()
              ? plain
              : AskPlan.plain(0));
    } else if (mayAskBlindly(precedence)) {
      begin(AskPlan.plain(group.askable()));
    }
    if (fresh) {
      awaitNextReports();
    }
  }

  boolean isDue() {
    return open == null && allocator.now() >= pausedUntil && allocator.hasBeatSince(drainedAtBeat);
  }

  boolean mayBePlain(Precedence precedence) {
    return hasNoHostRules() && !isOutranked(precedence);
  }

  boolean isOutranked(Precedence precedence) {
    Cluster cluster = allocator.reports.cluster();
    return cluster != null && precedence.isOutranked(group, cluster, true);
  }

  private boolean hasNoHostRules() {
    return !group.rules.hasPlacementRules()
        && !group.ranks.hasHomes()
        && !group.sizing.hasEnough()
        && !metDrainingNode
        && !group.failures.excludesAny(allocator.now());
  }

  /**
   * Returns whether to ask for every host that could ever hold a container, and leave the choice
   * and the waiting to a scheduler that gathers a gang. Other groups must choose their hosts
   * themselves.
   */
  boolean mayStand() {
    return allocator.gathers()
        && group.withItsGang().stream()
            .map(member -> member.rules)
            .allMatch(RoundController::leavesTheChoice);
  }

  private static boolean leavesTheChoice(GroupRules rules) {
    return !rules.isOpportunistic()
        && rules.sharedCaps.isEmpty()
        && rules.preferred.isEmpty()
        && !(rules.ranked && rules.hasPlacementRules());
  }

  /** Has the node reports read if need be, and returns whether they are fresh enough already. */
  boolean demandReports() {
    if (neededRead == NOT_ASKED) {
      neededRead = allocator.reports.demand();
    }
    return allocator.reports.finished() >= neededRead;
  }

  void awaitNextReports() {
    neededRead = allocator.reports.finished() + 1;
  }

  /** Reports only serve to check a group with no rules. But a label is never sent unchecked. */
  boolean worksWithoutReports() {
    String label = group.rules.label;
    return !group.rules.hasPlacementRules()
        && !group.sizing.hasEnough()
        && (label == null || label.isEmpty() || total > 0);
  }

  /** Returns whether to send a plain ask, since the node reports have failed or are overdue. */
  boolean mayAskBlindly(Precedence precedence) {
    NodeReportCache reports = allocator.reports;
    long patience = allocator.timeouts.timeout(0);
    return worksWithoutReports()
        && !isOversize()
        && !isOutranked(precedence)
        && (reports.finished() >= neededRead || reports.unansweredFor(allocator.now()) >= patience);
  }

  /** Notes, for the group's status, what it could have asked for had its gang had room. */
  void onNoAsk(Demand demand, Cluster cluster, Claims claims) {
    notePlan(Planner.plan(demand, cluster, claims, Planner.Room.FREE, Planner.Style.WIDE), claims);
  }

  private void notePlan(AskPlan offer, Claims claims) {
    latestPlan = offer;
    boolean isShort = offer.count + offer.deferred < group.askable();
    roomKeptFor = isShort && !claims.all.isEmpty() ? claims.all.get(0).group : null;
  }

  /** Plans as if no round were open. What stands in for a plain ask may reserve, as that would. */
  AskPlan replan(Cluster cluster, Claims claims) {
    boolean busyToo = group.mayReserve() || hasNoHostRules() || allocator.gathers();
    Planner.Room room =
        mayStand() ? Planner.Room.IF_IDLE : busyToo ? Planner.Room.BUSY_TOO : Planner.Room.FREE;
    return Precedence.withoutOffers(
        Collections.singletonList(group),
        () ->
            Planner.plan(group.demand(group.askable()), cluster, claims, room, Planner.Style.WIDE));
  }

  /** Begins a round, unless the plan asks for nothing. */
  void begin(AskPlan offer) {
    latestPlan = offer;
    roomKeptFor = null;
    if (offer.count == 0) {
      return;
    }
    Round round =
        new Round(nextId(), group.rules, offer, group.ranks.assign(offer), group.askable());
    round.standing = mayStand();
    gathering = group.isGatheredFor() ? new Gathering(group, round, allocator) : null;
    round.attainableAtStart = group.outlook.attainable();
    open = round;
    total++;
    recentIds.add(round.id);
    touch(round);
    countOffer(1);
    allocator.effects.ask(round);
  }

  private long nextId() {
    long id;
    do {
      id = group.rules.ranked ? RequestIds.nextRanked(group.key) : RequestIds.next(group.key);
    } while (recentIds.contains(id));
    return id;
  }

  void end() {
    Round round = open;
    if (round == null) {
      return;
    }
    countOffer(-1);
    open = null;
    neededRead = NOT_ASKED;
    allocator.withdraw(round);
    if (round.timedOut) {
      silentUntil = Math.max(silentUntil, allocator.now() + allocator.timeouts.silence(0));
    }
    long pause = allocator.timeouts.backOff(fruitless);
    if (round.outstanding() > 0) {
      // Grants may be on their way. A new round that began now would ask for them again.
      pause = Math.max(pause, allocator.timeouts.drain());
      drainedAtBeat = allocator.beats() + BEATS_TO_ANSWER;
    }
    pausedUntil = allocator.now() + pause;
  }

  /**
   * Ends the open round. The next rests on reports from after the pause, and takes no late grant.
   */
  void pauseUntil(long time) {
    end();
    recentIds.clear();
    neededRead = NOT_ASKED;
    pausedUntil = Math.max(pausedUntil, time);
    drainedAtBeat = allocator.beats() + BEATS_TO_ANSWER;
  }

  private void touch(Round round) {
    round.activeAt = allocator.now();
    round.activeAtBeat = allocator.beats();
    round.timedOut = false;
  }

  /** Counts the open round's room against the shared caps, or takes it off again. */
  void countOffer(int sign) {
    if (open != null && !group.rules.sharedCaps.isEmpty()) {
      open.unused.forEach((host, room) -> group.caps.addOffered(host, sign * room));
    }
  }
}
