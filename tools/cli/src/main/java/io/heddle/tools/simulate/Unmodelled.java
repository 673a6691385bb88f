package io.heddle.tools.simulate;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.feature.lending.LendingSettings;
import io.heddle.tools.replay.Site;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Job;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What an operator's settings and a history's tags ask for, and a replay cannot do. */
final class Unmodelled {
  static final String OPTION = "--skip-unmodelled";

  static final String LENDING = SchedulerSettings.PREFIX + LendingSettings.ENABLED.key();
  private static final String ON_ATTRIBUTES = "heddle\\.(am\\.)?nodes\\.(require|prefer)";
  private static final Pattern TAG = Pattern.compile("(?i)" + ON_ATTRIBUTES + "=.*");
  private static final String NO_ATTRIBUTES = "nodes have no attributes in a replay";
  private static final int MOST_NAMED = 3;

  /** Keys that have no effect, by why. */
  private static final Map<String, Pattern> WITHOUT_EFFECT =
      new TreeMap<>(
          Map.of(
              "no queue preempts another",
              keys(
                  "yarn\\.resourcemanager\\.scheduler\\.monitor\\.enable|.*\\.steer-preemption"
                      + "|.*\\.intra-queue-preemption\\.enabled|.*\\.lazy-preemption-enabled"),
              "all nodes are one partition",
              keys(
                  "yarn\\.node-labels\\.enabled|.*\\.default-node-label-expression"
                      + "|.*\\.accessible-node-labels\\..*"),
              "no ask names a host or a rack",
              keys(".*\\.(locality-wait|(node|rack)-locality-(additional-)?delay)"),
              "every container is a guaranteed one",
              keys(
                  "yarn\\.resourcemanager\\.opportunistic-container-allocation\\.enabled"
                      + "|heddle\\.opportunistic\\..*"),
              "no ask has constraints, and nothing is reserved ahead",
              keys(".*\\.(placement-constraints\\.handler|reservation-system\\.enable)"),
              "a node's load does not sway the choice of node",
              keys(".*\\.load-guard\\..*-threshold"),
              "a dry run changes no placement",
              keys(".*\\.lending\\.dry-run"),
              "stock schedules on heartbeats, one a second from each node",
              keys(
                  SiteSettings.ASYNCHRONOUS
                      + "|yarn\\.resourcemanager\\.nodemanagers\\.heartbeat-interval.*"),
              "no job is turned away or timed out",
              keys(SiteSettings.TURNING_AWAY),
              "all schemes are the Capacity Scheduler's",
              keys("yarn\\.scheduler\\.fair\\..*")));

  private static final Set<String> OFF = Set.of("", "false", "none", "off", "disabled", "-1");

  private Unmodelled() {}

  private static Pattern keys(String pattern) {
    return Pattern.compile(pattern);
  }

  /** Names those of a folder's settings that a replay has no use for. */
  static void note(Map<String, String> settings, List<String> notes) {
    WITHOUT_EFFECT.forEach(
        (why, keys) -> {
          List<String> found = inForce(settings, keys);
          if (!found.isEmpty()) {
            notes.add(leftOut(found, why));
          }
        });
  }

  /**
   * Returns a site without the settings that decide what runs where, and that a replay cannot obey.
   *
   * @param refuseIn the folder to blame for them, or null to leave them out with a note
   */
  static Site without(Site site, History history, @Nullable Path refuseIn, List<String> notes)
      throws BadInputException {
    Map<String, List<String>> found = new TreeMap<>();
    found.put(NO_ATTRIBUTES, inForce(site.settings(), keys(".*\\." + ON_ATTRIBUTES)));
    if (site.lends() && !history.hasUse()) {
      found.put("the history has no measured use to lend by", List.of(LENDING));
    }
    found.values().removeIf(List::isEmpty);
    Map<String, String> kept = new TreeMap<>(site.settings());
    for (Map.Entry<String, List<String>> each : found.entrySet()) {
      String message = leftOut(each.getValue(), each.getKey());
      if (refuseIn != null) {
        throw new BadInputException(refuseIn, message + "; to replay without, add " + OPTION);
      }
      notes.add(message);
      each.getValue().forEach(kept::remove);
    }
    return site.withSettings(kept);
  }

  /** Returns a history without the tags that are rules on attributes. */
  static History withoutRules(History history, List<String> notes) {
    Set<String> found = new TreeSet<>();
    List<Job> jobs = new ArrayList<>();
    for (Job job : history.jobs()) {
      Map<Boolean, Set<String>> tags =
          job.owner().tags().stream()
              .collect(Collectors.partitioningBy(TAG.asMatchPredicate(), Collectors.toSet()));
      Set<String> rules = tags.getOrDefault(true, Set.of());
      rules.forEach(tag -> found.add("the tag " + BadInputException.quote(tag)));
      jobs.add(rules.isEmpty() ? job : job.withTags(tags.getOrDefault(false, Set.of())));
    }
    if (!found.isEmpty()) {
      notes.add(leftOut(List.copyOf(found), NO_ATTRIBUTES));
    }
    return new History(jobs);
  }

  private static List<String> inForce(Map<String, String> settings, Pattern keys) {
    return settings.entrySet().stream()
        .filter(setting -> keys.matcher(setting.getKey()).matches())
        .filter(setting -> !OFF.contains(setting.getValue().toLowerCase(Locale.ROOT)))
        .map(Map.Entry::getKey)
        .sorted()
        .toList();
  }

  private static String leftOut(List<String> names, String why) {
    int more = names.size() - MOST_NAMED;
    return "not modelled, since %s: %s%s"
        .formatted(
            why,
            names.stream().limit(MOST_NAMED).collect(Collectors.joining(", ")),
            more > 0 ? " and " + more + " more" : "");
  }
}
