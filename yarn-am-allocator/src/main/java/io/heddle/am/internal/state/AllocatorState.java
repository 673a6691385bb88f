package io.heddle.am.internal.state;

import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.model.CapLimit;
import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Fit;
import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.model.Refusal;
import io.heddle.am.internal.model.RequestIds;
import io.heddle.am.internal.model.SchedulerLimits;
import io.heddle.am.internal.plan.Cap;
import io.heddle.am.internal.plan.Caps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * The allocator's state machine: events go in, {@link Effects} come out. It routes each event to
 * its group and keeps what groups have in common.
 *
 * <p>It is not thread-safe. The owner passes in any number of events, then calls {@link #advance}.
 */
@InterfaceAudience.Private
public final class AllocatorState {
  private static final int REMEMBERED_CONTAINERS = 100_000;
  private static final int REMEMBERED_STRANGERS = 10_000;

  final SchedulerLimits scheduler;
  public final Timeouts timeouts;
  final Effects effects;
  public final NodeReportCache reports;

  final Random random;
  final MaximumAllocation maximum;

  private final LongSupplier clock;
  private final Map<Long, GroupState> groups = new LinkedHashMap<>();
  private final Map<CapLimit, Cap> sharedCaps = new HashMap<>();
  private final Map<ContainerId, GroupState> owners = new HashMap<>();

  /** Keys of groups that are gone, whose late grants are still to be released. */
  private final Set<Long> retiredKeys = Recent.set(REMEMBERED_STRANGERS);

  private final Survivors survivors;
  private final Reconciler reconciler = new Reconciler(this);
  private final Notices notices = new Notices(this);

  /** When each group last withdrew a round, for as long as a heartbeat may still fail for it. */
  private final Map<GroupRules, Long> withdrawnAt = new HashMap<>();

  /** Containers that were released or have ended. News of them is of no use to anyone. */
  private final Set<ContainerId> gone = Recent.set(REMEMBERED_CONTAINERS);

  /** Completions of unknown containers. One can come just ahead of its own grant. */
  private final Set<ContainerId> endedUnseen = Recent.set(REMEMBERED_STRANGERS);

  /** Runs of the RM that are over. They are told apart by arrival, since clocks differ. */
  private final Set<Long> pastIssuers = new HashSet<>();

  private @Nullable Resource headroom;
  private long beats;
  private long issuer;
  private long readAfterInheriting;
  private long inheritedAt;

  /** Whether this attempt has had a guaranteed container, after which no tag holds any back. */
  private boolean served;

  public AllocatorState(
      SchedulerLimits scheduler,
      Timeouts timeouts,
      LongSupplier clock,
      Random random,
      Effects effects) {
    this.random = random;
    this.scheduler = scheduler;
    this.timeouts = timeouts;
    this.clock = clock;
    this.effects = effects;
    this.reports = new NodeReportCache(timeouts);
    this.maximum = new MaximumAllocation(scheduler.maximum, reports);
    this.survivors = new Survivors(reports.racks);
  }

  /** Has the nodes read as they are at the registration. No group's first ask rests on that. */
  public void readFirstReports() {
    reports.demandAnyway();
    reports.noteEventAfterNextRead();
  }

  /** Returns whether the next read must ask the RM for its maximum allocation. */
  public boolean needsMaximum() {
    return groups.values().stream()
        .anyMatch(group -> group.isActive() && maximum.mustBeReadFor(group.rules.resource));
  }

  public long now() {
    return clock.getAsLong();
  }

  /** Adds one group, or several that start together. If a name is taken, it adds none. */
  public List<GroupState> add(List<GroupRules> all, boolean together) {
    Map<Long, String> names = new HashMap<>();
    for (GroupRules rules : all) {
      long key = RequestIds.keyOf(rules.name);
      GroupState namesake = groups.get(key);
      String taken = namesake == null ? names.put(key, rules.name) : namesake.rules.name;
      if (taken != null) {
        throw new IllegalArgumentException(
            taken.equals(rules.name)
                ? "there is a group named \"" + rules.name + "\" already"
                : String.format(
                    "the names \"%s\" and \"%s\" have the same checksum; change one",
                    rules.name, taken));
      }
    }
    Gang gang = together ? new Gang(this) : null;
    List<GroupState> added = new ArrayList<>();
    for (GroupRules rules : all) {
      List<Cap> shared = new ArrayList<>();
      for (CapLimit cap : rules.sharedCaps) {
        shared.add(sharedCaps.computeIfAbsent(cap, c -> new Cap(c, reports.racks)));
      }
      Cap own = new Cap(new CapLimit(rules.maxPerHost, rules.maxPerRack), reports.racks);
      GroupState group =
          new GroupState(rules, new Caps(own, shared, survivors.places), this, gang, added);
      groups.put(group.key, group);
      group.rounds.start();
      added.add(group);
    }
    return added;
  }

  /** Returns the running containers of an earlier attempt that wait for a group of some name. */
  public List<Container> adoptable(String name) {
    long key = RequestIds.keyOf(name);
    return survivors.all().stream()
        .filter(grant -> keyOf(grant) == key)
        .map(grant -> grant.container)
        .collect(Collectors.toList());
  }

  /** Notes any container of this application, the framework's own too. */
  public void noteContainer(Container container) {
    served |= container.getExecutionType() != ExecutionType.OPPORTUNISTIC;
  }

  /** Returns whether HeddleScheduler may be holding all grants back until a gang is whole. */
  boolean gathers() {
    Cluster cluster = reports.lastWithNodes();
    return !served && cluster != null && cluster.hasGangTag;
  }

  /** Takes in a grant, and returns whether it is the allocator's. */
  public boolean onGrant(Grant grant) {
    GroupState group = groups.get(keyOf(grant));
    if (group == null && !retiredKeys.contains(keyOf(grant))) {
      return false;
    }
    if (isKnown(grant.id)) {
      return true;
    }
    reports.noteEvent();
    if (grant.issuer != issuer && grant.issuer != 0 && !pastIssuers.contains(grant.issuer)) {
      if (issuer != 0) {
        pastIssuers.add(issuer);
        onResourceManagerRestart();
      }
      issuer = grant.issuer;
    }
    boolean ended = endedUnseen.remove(grant.id);
    if (ended) {
      gone.add(grant.id);
    }
    if (group != null) {
      group.onGrant(grant, ended);
    } else if (!ended) {
      release(grant.id);
    }
    return true;
  }

  /** Takes in a container of an earlier attempt, and returns whether an allocator asked for it. */
  public boolean onInherited(Grant grant) {
    if (!RequestIds.isMarked(grant.container.getAllocationRequestId())) {
      return false;
    }
    readAfterInheriting = reports.next();
    inheritedAt = now();
    if (!isKnown(grant.id) && !endedUnseen.contains(grant.id) && !adopt(grant)) {
      survivors.add(grant);
    }
    return true;
  }

  long sinceInheriting() {
    return now() - inheritedAt;
  }

  boolean hasReportsSinceInheriting() {
    return reports.cluster() != null && reports.finished() >= readAfterInheriting;
  }

  /** Offers a container to its group, and returns whether that settled its fate. */
  private boolean adopt(Grant grant) {
    GroupState group = groups.get(keyOf(grant));
    if (group != null) {
      return group.admission.offerSurvivor(grant);
    }
    boolean unwanted = retiredKeys.contains(keyOf(grant));
    if (unwanted) {
      release(grant.id);
    }
    return unwanted;
  }

  /** Takes in a completion, and returns whether the container was the allocator's. */
  public boolean onCompleted(ContainerStatus status) {
    ContainerId id = status.getContainerId();
    reports.noteEvent();
    GroupState group = owners.get(id);
    if (group != null) {
      group.onCompleted(status);
    } else if (survivors.remove(id)) {
      gone.add(id);
    } else if (!gone.contains(id)) {
      endedUnseen.add(id);
      return false;
    }
    return true;
  }

  /** Counts a heartbeat. The asynchronous client's cannot be seen, and then time alone decides. */
  public void onBeat() {
    beats++;
  }

  /** Fails the group whose requests the client would not take. */
  public void onRefused(Round round, String why) {
    GroupState group = groups.get(RequestIds.keyIn(round.id));
    if (group != null && group.state() == State.WAITING) {
      group.failIfImpossible("the client refuses its requests: " + why);
    }
  }

  /**
   * Takes in the RM's refusal of a heartbeat, and returns whether a round of the allocator's caused
   * it. Such a round is withdrawn, so the next heartbeat passes.
   */
  public boolean onRefusal(Refusal refusal) {
    Cluster cluster = reports.lastWithNodes();
    Predicate<GroupRules> blamed =
        rules ->
            refusal.concerns(
                rules,
                cluster == null ? Objects.toString(rules.label, "") : cluster.partitionOf(rules));
    for (GroupState group : groups.values()) {
      Round round = group.rounds.open();
      if (round != null && blamed.test(group.rules)) {
        round.refused = true;
        group.outlook.onRefusal(refusal);
      }
    }
    forgetOldWithdrawals();
    return withdrawnAt.keySet().stream().anyMatch(blamed);
  }

  void withdraw(Round round) {
    forgetOldWithdrawals();
    withdrawnAt.put(round.rules, now());
    effects.withdraw(round);
  }

  private void forgetOldWithdrawals() {
    withdrawnAt.values().removeIf(time -> now() - time > timeouts.echo());
  }

  /** Takes in the nodes that the RM has begun to decommission. */
  public void onDraining(Set<NodeId> nodes) {
    if (!nodes.isEmpty()) {
      reports.noteEvent();
      reports.demand();
    }
    notices.onDraining(groups.values(), nodes);
  }

  public void onPreemptionWarning(ContainerId id) {
    GroupState group = owners.get(id);
    Grant grant = group == null ? null : group.running(id);
    if (group != null && grant != null) {
      notices.onPreemptionWarning(group, grant);
    }
  }

  public void onHeadroom(@Nullable Resource headroom) {
    this.headroom = headroom;
  }

  public void onResourceManagerRestart() {
    groups.values().forEach(GroupState::onResourceManagerRestart);
    reconciler.onResourceManagerRestart(owners.keySet());
  }

  public List<Container> releaseUnadopted() {
    List<Container> released = new ArrayList<>();
    for (Grant grant : survivors.all()) {
      if (!groups.containsKey(keyOf(grant))) {
        survivors.remove(grant.id);
        release(grant.id);
        released.add(grant.container);
      }
    }
    return released;
  }

  public void cancelAll() {
    groups.values().forEach(GroupState::cancel);
  }

  /** Does whatever is due, and returns whether the owner should now read the node reports. */
  public boolean advance() {
    for (Grant grant : survivors.all()) {
      if (adopt(grant)) {
        survivors.remove(grant.id);
      }
    }
    reconciler.advance(groups.values(), owners.size());
    notices.advance(groups.values());
    groups.values().forEach(group -> group.endings.advance());
    groups.values().forEach(GroupState::update);
    List<GroupState> waiting = new ArrayList<>(groups.values());
    waiting.removeIf(group -> group.state() != State.WAITING);
    Precedence precedence = new Precedence(waiting);
    for (GroupState group : precedence.order) {
      Gang gang = group.gang();
      if (gang == null) {
        group.review(precedence);
        if (group.state() == State.WAITING) {
          group.rounds.beginIfDue(precedence);
        }
      } else if (gang.members.get(0).equals(group)) {
        gang.act(precedence);
      }
    }
    // An adoption can wait for a rack while its group is ready.
    boolean watching =
        reports.isNeeded()
            || survivors.all().stream().anyMatch(grant -> groups.containsKey(keyOf(grant)));
    long shortestWait = Long.MAX_VALUE;
    for (GroupState group : new ArrayList<>(groups.values())) {
      if (group.state() == State.WAITING) {
        watching = true;
        shortestWait =
            Math.min(
                shortestWait, group.gang() != null && group.gang().isRacing() ? 0 : group.waited());
      } else if (group.state() == State.READY) {
        watching |= group.sizing.watchesCluster();
      } else if (group.state() == State.CANCELLED && group.isEmpty()) {
        groups.remove(group.key);
        retiredKeys.add(group.key);
      }
    }
    return watching && reports.begin(now(), shortestWait);
  }

  boolean isDraining(Grant grant) {
    Cluster cluster = reports.latest();
    return cluster != null && cluster.draining.contains(grant.container.getNodeId());
  }

  boolean canLaunch(Grant grant) {
    return now() < grant.usableUntil && !pastIssuers.contains(grant.issuer);
  }

  long beats() {
    return beats;
  }

  boolean hasBeatSince(long beat) {
    return beats == 0 || beats >= beat;
  }

  public @Nullable Resource headroom() {
    return headroom;
  }

  /** Returns how many containers of a size the queue has room for, as far as is known. */
  int headroomFor(Resource size) {
    return headroomFor(size, Resources.none());
  }

  /** The same, once some of the headroom is taken. */
  int headroomFor(Resource size, Resource taken) {
    Fit fit = scheduler.fit == null ? Fit.MEMORY : scheduler.fit;
    return headroom == null ? Integer.MAX_VALUE : fit.copies(size, headroom, taken);
  }

  Collection<GroupState> groups() {
    return groups.values();
  }

  boolean shareAPartition(GroupState one, GroupState other) {
    Cluster cluster = reports.lastWithNodes();
    return cluster == null
        || cluster.partitionOf(one.rules).equals(cluster.partitionOf(other.rules));
  }

  /** Returns what others of the same gang or shared cap require, prefer or may yet adopt. */
  Set<String> namedByOthers(GroupState group) {
    Set<String> names = new HashSet<>();
    if (!group.rules.sharedCaps.isEmpty()) {
      names.addAll(survivors.places.hosts());
    }
    for (GroupState other :
        group.rules.sharedCaps.isEmpty() ? group.withItsGang() : groups.values()) {
      if (!other.equals(group)
          && other.state() == State.WAITING
          && (other.rules.sharesACapWith(group.rules) || group.withItsGang().contains(other))) {
        names.addAll(other.rules.required.names());
        names.addAll(other.rules.preferred.names());
      }
    }
    return names;
  }

  void own(ContainerId id, GroupState group) {
    owners.put(id, group);
  }

  void disown(ContainerId id) {
    owners.remove(id);
    reconciler.forget(id);
    notices.forget(id);
    gone.add(id);
  }

  public void release(ContainerId id) {
    gone.add(id);
    effects.release(id);
  }

  private boolean isKnown(ContainerId id) {
    return owners.containsKey(id) || survivors.contains(id) || gone.contains(id);
  }

  private static long keyOf(Grant grant) {
    return RequestIds.keyIn(grant.container.getAllocationRequestId());
  }
}
