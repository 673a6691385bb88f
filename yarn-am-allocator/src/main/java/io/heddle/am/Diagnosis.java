package io.heddle.am;

import io.heddle.am.GroupStatus.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/** Says why a group waits or can never succeed. */
final class Diagnosis {
  private static final int MAX_NAMES = 5;

  final Reason reason;
  final String text;

  private Diagnosis(Reason reason, String text) {
    this.reason = reason;
    this.text = text;
  }

  /** One ask above the maximum makes every later heartbeat throw, even after it is removed. */
  static @Nullable String aboveMaximum(GroupSpec spec, @Nullable Resource maximum) {
    return maximum == null || Fit.ALL_TYPES.copies(spec.resource, maximum, null) > 0
        ? null
        : spec.resource + " is above the maximum allocation of " + maximum;
  }

  /**
   * Says why a group can never succeed, or returns null if it may.
   *
   * @param everSuited whether a large enough node was seen before, and so may come back
   */
  static @Nullable String impossible(GroupSpec spec, Survey survey, boolean everSuited) {
    String tooLarge = aboveMaximum(spec, survey.cluster.maximum);
    if (tooLarge != null) {
      return tooLarge;
    }
    QueueInfo queue = survey.cluster.queue;
    if (queue != null && spec.label != null && !spec.label.isEmpty()) {
      Set<String> labels = new TreeSet<>();
      if (queue.getAccessibleNodeLabels() != null) {
        labels.addAll(queue.getAccessibleNodeLabels());
      }
      if (!labels.contains("*") && !labels.contains(spec.label)) {
        return String.format(
            "queue \"%s\" may not use the node label \"%s\", only %s",
            queue.getQueueName(), spec.label, labels.isEmpty() ? "unlabelled nodes" : labels);
      }
    }
    if (!everSuited && survey.inPartition > 0 && survey.largeEnough == 0) {
      return spec.resource
          + " is larger than every node on the "
          + plural(survey.inPartition, "host")
          + " that it may use; the one with the most memory has "
          + survey.largest;
    }
    return null;
  }

  static Diagnosis of(Group group, @Nullable Survey survey, Machine machine) {
    Round round = group.rounds.open();
    long unanswered = machine.reports.unansweredFor(machine.now());
    if (round == null && unanswered >= machine.pace.settle()) {
      return new Diagnosis(
          Reason.NO_NODE_REPORTS,
          "waiting for node reports, with no answer for " + duration(unanswered));
    }
    if (survey == null) {
      if (round != null && round.offer.isPlain()) {
        return ofScheduler(group, machine);
      }
      Reports reports = machine.reports;
      return reports.cluster() == null
          ? new Diagnosis(Reason.NO_NODE_REPORTS, reports.problem())
          : new Diagnosis(Reason.PENDING, "waiting for fresh node reports");
    }
    Diagnosis main = ofHosts(group, survey, machine);
    List<String> parts = new ArrayList<>();
    parts.add(main.text);
    if (survey.failing > 0) {
      parts.add(plural(survey.failing, "host") + " excluded for failing containers");
    }
    noteUnknown(parts, "required", group.spec.required, survey.cluster);
    noteUnknown(parts, "preferred", group.spec.preferred, survey.cluster);
    noteUnknown(parts, "excluded", group.spec.excluded, survey.cluster);
    Offer offer = group.rounds.latestPlan();
    boolean relaxed = offer != null && offer.relaxed;
    if (offer != null && relaxed) {
      parts.add(racksDiffer(offer));
    }
    Reason reason = relaxed && main.reason == Reason.PENDING ? Reason.RACKS_DIFFER : main.reason;
    return new Diagnosis(reason, String.join("; ", parts));
  }

  private static Diagnosis ofHosts(Group group, Survey survey, Machine machine) {
    if (survey.possible < group.wanted()) {
      boolean unknown = !survey.cluster.unknownAmong(group.spec.required).isEmpty();
      return new Diagnosis(
          unknown ? Reason.UNKNOWN_HOST : Reason.TOO_FEW_HOSTS, shortfall(group, survey));
    }
    Offer offer = group.rounds.latestPlan();
    if (offer != null && offer.deferred > 0) {
      boolean unknown = !survey.cluster.unknownAmong(group.spec.preferred).isEmpty();
      return new Diagnosis(
          unknown ? Reason.UNKNOWN_HOST : Reason.NO_ROOM,
          "waiting up to "
              + duration(group.spec.preferenceMillis)
              + " for room on preferred hosts for "
              + plural(offer.deferred, "container"));
    }
    // Reports show the open round's own grants as used room before they arrive here.
    Round round = group.rounds.open();
    boolean placed =
        round != null
            && !round.offer.isPlain()
            && round.outstanding() - round.offer.busy >= group.missing();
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
    return ofScheduler(group, machine);
  }

  private static Diagnosis ofScheduler(Group group, Machine machine) {
    int fits = machine.headroomFor(group.size());
    if (group.spec.executionType == ExecutionType.GUARANTEED && fits < group.missing()) {
      return new Diagnosis(
          Reason.NO_HEADROOM,
          "the queue's headroom of "
              + machine.headroom()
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

  private static String shortfall(Group group, Survey survey) {
    String caps = group.caps.describe();
    StringBuilder text = new StringBuilder("too few hosts: ");
    text.append(plural(survey.largeEnough - survey.failing, "suitable host"))
        .append(" in ")
        .append(plural(survey.racks, "rack"))
        .append(" can hold ")
        .append(survey.possible)
        .append(" of ")
        .append(plural(group.wanted(), "container"))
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

  static String racksDiffer(Offer offer) {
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
