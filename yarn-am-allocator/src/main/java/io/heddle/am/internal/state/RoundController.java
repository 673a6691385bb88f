package io.heddle.am.internal.state;

import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.RequestIds;
import io.heddle.am.internal.plan.AskPlan;
import io.heddle.am.internal.plan.Planner;
import io.heddle.am.internal.plan.Survey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** Decides when one group's rounds begin and end. At most one is open at a time. */
@InterfaceAudience.Private
public final class RoundController {
  /** Grants of rounds older than this many are released unseen. */
  private static final int REMEMBERED = 64;

  /** The second heartbeat after a change is sure to have carried it, and to bring its answer. */
  private static final int BEATS_TO_ANSWER = 2;

  private static final long NOT_ASKED = 0;

  private final GroupState group;
  private final AllocatorState allocator;
  private final Set<Long> recentIds = Recent.set(REMEMBERED);
  private final Set<String> passedOver = new HashSet<>();
  private @Nullable Round open;
  private @Nullable AskPlan latestPlan;
  private int total;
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

  boolean issued(long requestId) {
    return recentIds.contains(requestId);
  }

  public void start() {
    firstRead = allocator.reports.recentOrDemand(allocator.now());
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
    latestPlan = null;
    passedOver.clear();
  }

  /** Returns whether a grant took a place that is being kept for a preferred host. */
  boolean bypassesPreference(Grant grant) {
    return open != null
        && grant.container.getAllocationRequestId() == open.id
        && open.offer.preferring + open.offer.deferred > 0
        && group.patient() > 0
        && !open.unused.containsKey(grant.host);
  }

  public void onGrant(Grant grant, boolean accepted) {
    if (accepted) {
      fruitless = 0;
    }
    Round round = open;
    if (round == null) {
      return;
    }
    if (grant.container.getAllocationRequestId() != round.id) {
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
  public void onResourceManagerRestart() {
    if (open != null && open.granted > 0) {
      end();
    }
  }

  void onHostExcluded(String host) {
    if (open != null && (open.offer.isPlain() || open.unused.containsKey(host))) {
      end();
    }
  }

  /** Ends the open round if it is outdated or has timed out. */
  void review(boolean newReports) {
    Round round = open;
    if (round == null) {
      return;
    }
    long quiet = allocator.now() - round.activeAt;
    boolean settled = quiet >= allocator.timeouts.settle();
    if (round.outstanding() > group.missing() || (newReports && lostItsHosts(round))) {
      end();
    } else if (settled && round.granted > 0) {
      // Its first counts must not stay in the client, which would resend them after a restart.
      fruitless += round.accepted == 0 ? 1 : 0;
      end();
    } else if (settled && allocator.hasBeatSince(round.activeAtBeat + BEATS_TO_ANSWER)) {
      if (group.missing() > round.missingAtStart || (newReports && isOutdated(round))) {
        end();
      } else if (round.offer.preferring > 0 && group.patient() == 0 && !lacksHeadroom()) {
        passedOver.addAll(round.unused.keySet());
        end();
      } else if (quiet >= allocator.timeouts.timeout(fruitless) && !isQueueing(round)) {
        passedOver.addAll(round.unused.keySet());
        fruitless++;
        end();
      }
    }
  }

  /** Returns whether the round waits its turn in the scheduler, which a new one would not help. */
  private boolean isQueueing(Round round) {
    return round.offer.isPlain() || round.offer.busy > 0 || lacksHeadroom();
  }

  private boolean lacksHeadroom() {
    return !group.rules.isOpportunistic() && allocator.headroomFor(group.size()) == 0;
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

  /** Returns whether a new round would do better, or this one names hosts that have filled up. */
  private boolean isOutdated(Round round) {
    Cluster cluster = allocator.reports.cluster();
    if (cluster == null || round.offer.isPlain()) {
      return false;
    }
    claim(round, -1);
    Survey survey = group.survey(cluster);
    AskPlan better = plan(survey);
    claim(round, 1);
    AskPlan offer = round.offer;
    if (better.count > offer.count || better.count - better.busy > offer.count - offer.busy) {
      return true;
    }
    Map<String, Integer> free = new HashMap<>();
    survey.candidates.forEach(candidate -> free.put(candidate.host.key, candidate.free));
    return offer.busy == 0
        && round.unused.entrySet().stream()
            .anyMatch(host -> free.getOrDefault(host.getKey(), 0) < host.getValue());
  }

  /** Begins a round if none is open, the pause is over and the node reports are fresh. */
  void beginIfDue() {
    if (open != null || allocator.now() < pausedUntil || !allocator.hasBeatSince(drainedAtBeat)) {
      return;
    }
    NodeReportCache reports = allocator.reports;
    boolean plain =
        !group.rules.hasPlacementRules() && !group.failures.excludesAny(allocator.now());
    if (plain && total > 0) {
      begin(AskPlan.plain(group.missing()));
      return;
    }
    if (neededRead == NOT_ASKED) {
      neededRead = reports.demand();
    }
    boolean fresh = reports.finished() >= neededRead;
    Cluster cluster = fresh ? reports.cluster() : null;
    if (cluster != null) {
      Survey survey = group.survey(cluster);
      // An all-or-nothing group that cannot be completed would only keep others waiting.
      boolean futile = survey.possible < (group.rules.allOrNothing ? group.wanted() : 1);
      AskPlan offer =
          futile ? AskPlan.plain(0) : plain ? AskPlan.plain(group.missing()) : plan(survey);
      latestPlan = offer;
      if (offer.count > 0) {
        begin(offer);
        return;
      }
    } else if (worksWithoutReports()
        && (fresh || group.waited() >= allocator.timeouts.timeout(0))) {
      begin(AskPlan.plain(group.missing()));
      return;
    }
    if (fresh) {
      neededRead = reports.finished() + 1;
    }
  }

  /** Reports only serve to check a group with no rules. But a label is never sent unchecked. */
  boolean worksWithoutReports() {
    String label = group.rules.label;
    return !group.rules.hasPlacementRules() && (label == null || label.isEmpty() || total > 0);
  }

  private AskPlan plan(Survey survey) {
    return new Planner(
            survey,
            group.patient(),
            group.waited() >= group.rules.reserveAfterMillis,
            host -> passedOver.contains(host.key),
            allocator.namedByOthers(group))
        .plan();
  }

  private void begin(AskPlan offer) {
    Round round = new Round(RequestIds.next(group.key), group.rules, offer, group.missing());
    open = round;
    latestPlan = offer;
    total++;
    recentIds.add(round.id);
    touch(round);
    claim(round, 1);
    allocator.effects.ask(round);
  }

  private void end() {
    Round round = open;
    if (round == null) {
      return;
    }
    open = null;
    neededRead = NOT_ASKED;
    claim(round, -1);
    allocator.effects.withdraw(round);
    long pause = allocator.timeouts.backOff(fruitless);
    if (round.outstanding() > 0) {
      // Grants may be on their way. A new round that began now would ask for them again.
      pause = Math.max(pause, allocator.timeouts.drain());
      drainedAtBeat = allocator.beats() + BEATS_TO_ANSWER;
    }
    pausedUntil = allocator.now() + pause;
  }

  private void touch(Round round) {
    round.activeAt = allocator.now();
    round.activeAtBeat = allocator.beats();
  }

  private void claim(Round round, int sign) {
    round.unused.forEach((host, room) -> group.caps.addOffered(host, sign * room));
  }
}
