package io.heddle.am.internal.state;

import io.heddle.am.GroupStatus.Reason;
import io.heddle.am.GroupStatus.State;
import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.GroupRules;
import io.heddle.am.internal.model.Host;
import io.heddle.am.internal.model.Places;
import io.heddle.am.internal.plan.AskPlan;
import io.heddle.am.internal.plan.Candidate;
import io.heddle.am.internal.plan.Survey;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.jspecify.annotations.Nullable;

/** Why a group waits or can never succeed, in a reason and in words. */
@InterfaceAudience.Private
public final class Diagnosis {
  private static final int MAX_NAMES = 5;

  public final Reason reason;
  public final String text;

  Diagnosis(Reason reason, String text) {
    this.reason = reason;
    this.text = text;
  }

  /**
   * Says why a group can never succeed, or returns null if it may.
   *
   * @param everSuited whether a large enough node was seen before, and so may come back
   */
  static @Nullable String impossible(GroupRules rules, Survey survey, boolean everSuited) {

    QueueInfo queue = survey.cluster.queue;
    if (queue != null && rules.label != null && !rules.label.isEmpty()) {
      Set<String> labels = new TreeSet<>();
      if (queue.getAccessibleNodeLabels() != null) {
        labels.addAll(queue.getAccessibleNodeLabels());
      }
      if (!labels.contains("*") && !labels.contains(rules.label)) {
        return String.format(
            "queue \"%s\" may not use the node label \"%s\", only %s",
            queue.getQueueName(), rules.label, labels.isEmpty() ? "unlabelled nodes" : labels);
      }
    }
    if (!everSuited && survey.inPartition > 0 && survey.largeEnough == 0) {
      return rules.resource
          + " is larger than every node on the "
          + plural(survey.inPartition, "host")
          + " that it may use; the one with the most memory has "
          + survey.largest;
    }
    return null;
  }

  /** Says how a group stands that has not failed, in one line. */
  static Diagnosis ofState(GroupState group) {
    State state = group.shownState();
    return state == State.WAITING
        ? ofWait(group, "is waiting")
        : new Diagnosis(
            Reason.NONE, headline(group, state == State.READY ? "is ready" : "was cancelled"));
  }

  static Diagnosis ofWait(GroupState group, String verb) {
    Gang gang = group.gang();
    Diagnosis cause = gang == null ? group.cause() : gang.explain(group);
    return new Diagnosis(cause.reason, headline(group, verb) + ": " + cause.text);
  }

  static String headline(GroupState group, String verb) {
    return String.format(
        Locale.ROOT,
        "Group \"%s\" %s with %d of %d containers",
        group.rules.name,
        verb,
        group.held(),
        group.wanted());
  }

  public static Diagnosis of(GroupState group, @Nullable Survey survey, AllocatorState allocator) {
    if (group.restarts.delayed() > 0 && (group.askable() == 0 || group.gang() != null)) {
      return new Diagnosis(Reason.BACKING_OFF, group.restarts.describe(allocator.now()));
    }
    Round round = group.rounds.open();
    long unanswered = allocator.reports.unansweredFor(allocator.now());
    if (round == null && unanswered >= allocator.timeouts.settle()) {
      return new Diagnosis(
          Reason.NO_NODE_REPORTS,
          "waiting for node reports, with no answer for " + duration(unanswered));
    }
    if (round != null && ((round.standing && allocator.gathers()) || group.isGatheredFor())) {
      return new Diagnosis(
          Reason.NO_ROOM, "the scheduler gathers room for all at once, under the tag heddle.gang");
    }
    if (survey == null) {
      if (round != null && round.offer.isPlain()) {
        return ofScheduler(group, allocator);
      }
      NodeReportCache reports = allocator.reports;
      return reports.cluster() == null
          ? new Diagnosis(Reason.NO_NODE_REPORTS, reports.problem())
          : new Diagnosis(Reason.PENDING, "waiting for fresh node reports");
    }
    Diagnosis main = ofHosts(group, survey, allocator);
    List<String> parts = new ArrayList<>();
    parts.add(main.text);
    String oversize = allocator.maximum.objectionTo(group.rules.resource);
    if (oversize != null) {
      parts.add(oversize);
    }
    if (survey.failing > 0) {
      parts.add(plural(survey.failing, "host") + " excluded for failing containers");
    }
    if (survey.silent > 0 && main.reason != Reason.NO_HEADROOM) {
      parts.add(
          plural(survey.silent, "host")
              + " with free room did not answer, being down or reserved for others");
    }
    noteUnknown(parts, "required", group.rules.required, survey.cluster);
    noteUnknown(parts, "preferred", group.rules.preferred, survey.cluster);
    noteUnknown(parts, "excluded", group.rules.excluded, survey.cluster);
    AskPlan offer = group.rounds.latestPlan();
    boolean relaxed = offer != null && offer.relaxed;
    if (offer != null && relaxed) {
      parts.add(racksDiffer(offer));
    }
    Reason reason = relaxed && main.reason == Reason.PENDING ? Reason.RACKS_DIFFER : main.reason;
    return new Diagnosis(reason, String.join("; ", parts));
  }

  private static Diagnosis ofHosts(GroupState group, Survey survey, AllocatorState allocator) {
    if (survey.possible < group.wanted()) {
      boolean unknown = !survey.cluster.unknownAmong(group.rules.required).isEmpty();
      return new Diagnosis(
          unknown ? Reason.UNKNOWN_HOST : Reason.TOO_FEW_HOSTS, shortfall(group, survey));
    }
    AskPlan offer = group.rounds.latestPlan();
    if (offer != null && offer.deferred > 0) {
      boolean unknown = !survey.cluster.unknownAmong(group.rules.preferred).isEmpty();
      return new Diagnosis(
          unknown ? Reason.UNKNOWN_HOST : Reason.NO_ROOM,
          "waiting up to "
              + duration(group.rules.preferenceMillis)
              + " for room on preferred hosts for "
              + plural(offer.deferred, "container"));
    }
    // Reports show the open round's own grants as used room before they arrive here.
    Round round = group.rounds.open();
    boolean placed =
        round != null
            && !round.offer.isPlain()
            && round.outstanding() - round.offer.busy >= group.missing();
    Diagnosis scheduler = ofScheduler(group, allocator);
    if (survey.silent > 0 && scheduler.reason == Reason.NO_HEADROOM) {
      return scheduler;
    }
    if (survey.attainable < group.wanted() && !placed) {
      long room = Math.max(0, survey.attainable - group.held());
      return new Diagnosis(
          Reason.NO_ROOM,
          (room == 0 ? "no host has room" : "hosts have room for only " + room)
              + " for the "
              + group.missing()
              + " missing of "
              + group.size()
              + ", among "
              + plural(survey.largeEnough - survey.failing, "suitable host"));
    }
    String other = group.rounds.roomKeptFor();
    if (other != null) {
      return new Diagnosis(Reason.NO_ROOM, "the free room is kept for group \"" + other + "\"");
    }
    return round != null && round.mayBeReserved && scheduler.reason == Reason.PENDING
        ? new Diagnosis(Reason.NO_ROOM, scheduler.text)
        : scheduler;
  }

  private static Diagnosis ofScheduler(GroupState group, AllocatorState allocator) {
    int fits = allocator.headroomFor(group.size());
    if (!group.rules.isOpportunistic() && fits < group.missing()) {
      return new Diagnosis(
          Reason.NO_HEADROOM,
          "the queue's headroom of "
              + allocator.headroom()
              + " has room for "
              + fits
              + " of the "
              + group.missing()
              + " missing of "
              + group.size());
    }
    return new Diagnosis(
        Reason.PENDING,
        "the scheduler has not granted the "
            + group.missing()
            + " missing in "
            + plural(group.rounds.total(), "round"));
  }

  private static String shortfall(GroupState group, Survey survey) {
    String caps = group.caps.describe();
    StringBuilder text = new StringBuilder("too few hosts: ");
    text.append(plural(survey.largeEnough - survey.failing, "suitable host"))
        .append(" in ")
        .append(plural(survey.racks, "rack"))
        .append(" can hold ")
        .append(survey.possible)
        .append(" of ")
        .append(plural(group.wanted(), "container"))
        .append(survey.limitedBySize ? " of " + group.size() : "")
        .append(caps.isEmpty() ? "" : " at " + caps);
    int hosts = survey.cluster.hosts.size();
    if (survey.largeEnough < hosts) {
      text.append("; of the cluster's ").append(plural(hosts, "host"));
      noteLeftOut(text, hosts - survey.allowed, "ruled out by name");
      noteLeftOut(
          text,
          survey.allowed - survey.inPartition,
          survey.partition.isEmpty()
              ? "labelled"
              : "without the label \"" + survey.partition + "\"");
      noteLeftOut(text, survey.inPartition - survey.largeEnough, "too small");
    }
    return text.toString();
  }

  private static void noteLeftOut(StringBuilder text, int hosts, String why) {
    if (hosts > 0) {
      text.append(", ").append(hosts).append(hosts == 1 ? " is " : " are ").append(why);
    }
  }

  private static void noteUnknown(List<String> parts, String kind, Places places, Cluster cluster) {
    List<String> unknown = cluster.unknownAmong(places);
    if (unknown.isEmpty()) {
      return;
    }
    List<String> shown = new ArrayList<>();
    for (String name : unknown.subList(0, Math.min(MAX_NAMES, unknown.size()))) {
      shown.add(name + suggestion(name, cluster));
    }
    int more = unknown.size() - shown.size();
    parts.add(
        "the ResourceManager lists no running node for the "
            + kind
            + " "
            + String.join(", ", shown)
            + (more > 0 ? " and " + more + " more" : ""));
  }

  /** The usual slips are a short name for a full one, the reverse, and a port. */
  private static String suggestion(String name, Cluster cluster) {
    for (String host : cluster.hosts.keySet()) {
      if (host.startsWith(name + ".")
          || name.startsWith(host + ".")
          || name.startsWith(host + ":")) {
        return " (did you mean " + host + "?)";
      }
    }
    return "";
  }

  public static String racksDiffer(AskPlan offer) {
    for (Candidate candidate : offer.rooms.keySet()) {
      Host host = candidate.host;
      if (!host.rack.equals(host.localRack)) {
        return String.format(
            "racks differ from the ResourceManager's (%s is in %s there and in %s here), so asks are"
                + " relaxed; give this process the cluster's net.topology settings",
            host.name, host.rack, host.localRack);
      }
    }
    throw new IllegalArgumentException("the offer is not relaxed");
  }

  static String plural(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  static String duration(long millis) {
    return millis % 1000 == 0 || millis > 10_000 ? millis / 1000 + " s" : millis + " ms";
  }
}
