package io.heddle.am.internal.state;

import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.model.Refusal;
import io.heddle.am.internal.plan.Survey;
import org.jspecify.annotations.Nullable;

/** What the latest node reports mean for one waiting group. */
final class Outlook {
  private static final long NEVER = Long.MAX_VALUE;

  /** The longest that failing hosts stay excluded while the group cannot do without them. */
  private static final long LONGEST_WITHOUT_HOSTS_MILLIS = 10_000;

  private final GroupState group;
  private final GroupRules rules;
  private final AllocatorState allocator;
  private final NodeReportCache reports;
  private @Nullable Survey survey;
  private boolean everSuited;

  /** Whether the RM has refused the group's size, with no smaller cluster seen since. */
  private boolean sizeWasRefused;

  private int suitableHosts = Integer.MAX_VALUE;
  private long hopelessSince = NEVER;
  private long shortOfHostsSince = NEVER;

  Outlook(GroupState group, AllocatorState allocator) {
    this.allocator = allocator;
    this.group = group;
    this.rules = group.rules;
    this.reports = allocator.reports;
  }

  /** Returns the survey of this wait's latest reports, if there are any. */
  @Nullable Survey survey() {
    return survey;
  }

  /** Returns how many hosts suited the group at its last look, in this wait or an earlier one. */
  int suitableHosts() {
    return suitableHosts;
  }

  long attainable() {
    return survey == null ? 0 : survey.attainable;
  }

  /**
   * Returns whether the group could use room that the scheduler would not give it by itself.
   *
   * @param inDoubt the answer if it has not seen the cluster during this wait
   */
  boolean wantsRoom(boolean inDoubt) {
    return group.shownState() == State.WAITING
        && group.missing() > 0
        && !group.rounds.asksForAll()
        && couldUseRoom(inDoubt);
  }

  /** Returns whether its rules leave it a place for what it lacks, if the hosts had room. */
  boolean couldUseRoom(boolean inDoubt) {
    if (survey == null) {
      return inDoubt;
    }
    return group.gang() == null
        ? survey.usable > group.held()
        : survey.usable >= group.wanted() && !gangIsTooLarge();
  }

  /** Notes that the group has got a container, so its size is one that the cluster can have. */
  void onContainer() {
    everSuited = true;
    sizeWasRefused = false;
  }

  boolean sizeWasRefused() {
    return sizeWasRefused;
  }

  /**
   * Fails the group whose open round the RM has refused. A refused size may only mean that a node
   * has just left, so that takes a second refusal, of an ask that fresh reports had allowed.
   */
  void onRefusal(Refusal refusal) {
    boolean judged = reports.cluster() != null || reports.refused();
    if (refusal.isAboutSize() && !(sizeWasRefused && judged)) {
      sizeWasRefused = true;
      group.rounds.end();
    } else {
      group.failIfImpossible("the ResourceManager refuses its requests: " + refusal.text);
    }
  }

  void restartGrace() {
    hopelessSince = NEVER;
  }

  void reset() {
    survey = null;
    shortOfHostsSince = NEVER;
    sizeWasRefused = false;
    group.caps.spareSurvivors(true);
    restartGrace();
  }

  /** Takes in new node reports, and fails the group if they leave it no hope. */
  void look(long now) {
    Cluster cluster = reports.cluster();
    String oversize = allocator.maximum.objectionTo(rules.resource);
    boolean mayComeBack = everSuited || rules.keepTrying;
    boolean certain = cluster != null || allocator.maximum.wasExceededBy(rules.resource);
    if (group.failIfImpossible(allocator.maximum.lastingObjectionTo(rules.resource))
        || (certain && !mayComeBack && group.failIfImpossible(oversize))) {
      return;
    }
    sizeWasRefused &= oversize == null;
    boolean hopeless;
    if (cluster == null) {
      survey = null;
      hopeless =
          reports.refused() && group.rounds.open() == null && !group.rounds.worksWithoutReports();
    } else {
      boolean wasSparing = group.caps.sparesSurvivors();
      if (wasSparing && cannotSpareSurvivors(cluster)) {
        group.caps.spareSurvivors(false);
      }
      // ContainerAllocator sees no completions, so only this tells it of a lost node.
      group.heldBack.drop(
          grant -> group.admission.isRackKnown(grant) && !cluster.hosts.containsKey(grant.host));
      group.sizing.follow(cluster);
      Survey seen = Survey.of(group.demand(group.missing()), cluster);
      survey = seen;
      if (group.failIfImpossible(Diagnosis.impossible(rules, seen, mayComeBack))) {
        return;
      }
      everSuited |= seen.largeEnough > 0;
      suitableHosts = seen.largeEnough;
      hopeless = seen.possible < group.wanted() || (gangIsTooLarge() && !wasSparing);
    }
    hopeless &= group.mayGiveUp();
    hopelessSince = hopeless ? Math.min(hopelessSince, now) : NEVER;
    if (hopeless && now - hopelessSince >= rules.graceMillis) {
      group.giveUp("gave up after " + Diagnosis.duration(rules.graceMillis) + " of grace");
    } else if (survey != null) {
      pardonIfShortOfHosts(survey, now);
    }
  }

  /** Their groups may share no cap with this one, or never come, so they must not stop it. */
  private boolean cannotSpareSurvivors(Cluster cluster) {
    long waited = rules.onEveryHost ? allocator.sinceInheriting() : group.waited();
    return waited >= allocator.timeouts.sparing()
        || gangIsTooLarge()
        || Survey.of(group.demand(group.missing()), cluster).possible < group.wanted();
  }

  private void pardonIfShortOfHosts(Survey seen, long now) {
    boolean isShort =
        !seen.failingWithRoom.isEmpty() && (seen.usable < group.wanted() || gangIsTooLarge());
    shortOfHostsSince = isShort ? Math.min(shortOfHostsSince, now) : NEVER;
    if (isShort
        && now - shortOfHostsSince >= Math.min(rules.graceMillis, LONGEST_WITHOUT_HOSTS_MILLIS)) {
      group.failures.pardonOneOf(seen.failingWithRoom);
    }
  }

  private boolean gangIsTooLarge() {
    Gang gang = group.gang();
    return gang != null && gang.isTooLarge();
  }
}
