package io.heddle.am.internal.state;

import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.plan.Survey;
import org.jspecify.annotations.Nullable;

/** What the latest node reports mean for one waiting group. */
final class Outlook {
  private static final long NEVER = Long.MAX_VALUE;

  /** The longest that failing hosts stay excluded while the group cannot do without them. */
  private static final long LONGEST_WITHOUT_HOSTS_MILLIS = 10_000;

  private final GroupState group;
  private final GroupRules rules;
  private final NodeReportCache reports;
  private @Nullable Survey survey;
  private boolean everSuited;
  private int suitableHosts = Integer.MAX_VALUE;
  private long hopelessSince = NEVER;
  private long shortOfHostsSince = NEVER;

  Outlook(GroupState group, NodeReportCache reports) {
    this.group = group;
    this.rules = group.rules;
    this.reports = reports;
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
    if (group.state() != State.WAITING || group.missing() == 0 || group.rounds.asksForAll()) {
      return false;
    }
    if (survey == null) {
      return inDoubt;
    }
    return group.gang() == null
        ? survey.usable > group.held()
        : survey.usable >= group.wanted() && !gangIsTooLarge();
  }

  void restartGrace() {
    hopelessSince = NEVER;
  }

  void reset() {
    survey = null;
    shortOfHostsSince = NEVER;
    restartGrace();
  }

  /** Takes in new node reports, and fails the group if they leave it no hope. */
  void look(long now) {
    Cluster cluster = reports.cluster();
    boolean hopeless;
    if (cluster == null) {
      survey = null;
      hopeless =
          reports.refused() && group.rounds.open() == null && !group.rounds.worksWithoutReports();
    } else {
      group.follow(cluster);
      Survey seen = Survey.of(group.demand(group.missing()), cluster);
      survey = seen;
      if (group.failIfImpossible(
          Diagnosis.impossible(rules, seen, everSuited || rules.keepTrying))) {
        return;
      }
      everSuited |= seen.largeEnough > 0;
      suitableHosts = seen.largeEnough;
      hopeless = seen.possible < group.wanted() || gangIsTooLarge();
    }
    hopelessSince = hopeless ? Math.min(hopelessSince, now) : NEVER;
    if (hopeless && now - hopelessSince >= rules.graceMillis && !rules.keepTrying) {
      group.giveUp("gave up after " + Diagnosis.duration(rules.graceMillis) + " of grace");
    } else if (survey != null) {
      pardonIfShortOfHosts(survey, now);
    }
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
