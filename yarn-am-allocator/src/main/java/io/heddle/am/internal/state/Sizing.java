package io.heddle.am.internal.state;

import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.plan.Survey;
import java.util.HashSet;
import java.util.Set;

/** Sets the count of a group that follows the cluster: one on every host, or an elastic one. */
final class Sizing {
  /** Hosts on which a group that is on every host has had its container, and wants no other. */
  final Set<String> done = new HashSet<>();

  private final GroupState group;
  private final GroupRules rules;
  private final AllocatorState allocator;

  /** The count up to which the group may grow by itself, by adoption or with the cluster. */
  private int limit;

  /** False until a group that is on every host has seen the cluster. */
  private boolean sized;

  /** How many containers have ended for good since the count was set. Any stops the growth. */
  private int retired;

  private boolean hadEnough;
  private boolean ranItsMinimum;

  Sizing(GroupState group, AllocatorState allocator) {
    this.group = group;
    this.rules = group.rules;
    this.allocator = allocator;
    this.sized = !rules.onEveryHost;
    boolean unbounded = !rules.isElastic() && (rules.adoptAll || rules.onEveryHost);
    this.limit = unbounded ? GroupRules.MAX_COUNT : rules.growTo;
  }

  boolean isSized() {
    return sized;
  }

  int limit() {
    return limit;
  }

  /** Returns whether the group needs node reports even while nothing is missing. */
  boolean watchesCluster() {
    return rules.onEveryHost || (hasEnough() && retired == 0 && group.wanted() < limit);
  }

  /** Returns whether an elastic group has its minimum, so that what it asks for is a bonus. */
  boolean hasEnough() {
    return rules.isElastic() && group.gang() == null && group.counted().size() >= minimum();
  }

  /** Returns whether an elastic group has its minimum, with the containers that are being moved. */
  boolean runsItsMinimum() {
    return rules.isElastic()
        && group.gang() == null
        && group.counted().size() + group.replacements.all().size() >= minimum();
  }

  private int minimum() {
    return Math.max(0, Math.min(rules.count, limit) - retired);
  }

  /** Notes a container that is not to be replaced. */
  void onRetired(String host) {
    if (rules.onEveryHost) {
      done.add(host);
    }
    retired += rules.isElastic() ? 1 : 0;
  }

  /** Notes that the group starts afresh, with the count that it was last given. */
  void startOver() {
    retired = 0;
    done.clear();
    if (rules.onEveryHost) {
      sized = false;
      allocator.reports.demand();
    }
  }

  /** Returns the count for a new run, in which the containers that had finished run again. */
  int countToStartWith(int finished) {
    int all = group.wanted() + finished;
    return rules.isElastic() ? minimum() : limit == 0 ? all : Math.min(limit, all);
  }

  /** Takes in the framework's new count, and returns how many containers the group must have. */
  int resize(int count) {
    limit = count;
    startOver();
    return rules.onEveryHost ? 0 : rules.isElastic() ? minimum() : count;
  }

  /** Follows an elastic group across its minimum. */
  void update() {
    if (ranItsMinimum && !runsItsMinimum()) {
      group.restartWait();
    }
    ranItsMinimum = runsItsMinimum();
    boolean enough = hasEnough();
    if (enough) {
      group.growth.giveWay();
    }
    if (enough == hadEnough) {
      return;
    }
    hadEnough = enough;
    if (!enough) {
      group.oweAtMost(Math.max(minimum(), promised()));
      group.restartWait();
    } else if (group.state() == State.WAITING) {
      group.rounds.end();
      allocator.effects.settled(group);
    }
  }

  /** Returns the count with the replacements that are under way. */
  int promised() {
    return group.held() + group.restarts.delayed() + group.replacements.all().size();
  }

  /** Has the group want what the hosts can hold. */
  void follow(Cluster cluster) {
    sized = true;
    Round open = group.rounds.open();
    if (rules.onEveryHost) {
      done.retainAll(cluster.hosts.keySet());
      group.restarts.retain(cluster.hosts::containsKey);
      group.want(
          (int) Math.min(limit, Survey.of(group.demand(group.missing() + 1), cluster).possible));
    } else if (hasEnough() && (open == null || open.timedOut)) {
      int most = retired == 0 ? limit : group.wanted();
      long room = Survey.of(group.demand(most - group.held()), cluster).attainable;
      int count = group.growth.nextCount((int) Math.min(most, room));
      group.want(Math.min(most, Math.max(count, Math.min(promised(), group.wanted()))));
    }
  }
}
