package io.heddle.tools.autoscale;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.tools.scaling.Advice;
import io.heddle.tools.scaling.HostKind;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The cluster's hosts at one look.
 *
 * @param activeSince changes with each restart or failover of the ResourceManager
 * @param present the hosts that have a NodeManager registered, with what they are
 * @param inService those of them that take work
 * @param busy those of them that have a container
 * @param gone absent hosts that the ResourceManager has decommissioned, or given up as lost
 * @param marks of present and absent hosts, without {@link Mark#NONE}
 */
record Hosts(
    long activeSince,
    Map<String, HostKind> present,
    Set<String> inService,
    Set<String> busy,
    Set<String> gone,
    Map<String, Mark> marks,
    Advice advice) {
  /** Who has marked a host. */
  enum Mark {
    NONE,
    AUTOSCALE,
    OPERATOR,
    /** The loop marked it, and an operator has put it back in use. */
    WITHDRAWN
  }

  private static final Set<String> REGISTERED = Set.of("RUNNING", "UNHEALTHY", "DECOMMISSIONING");

  /**
   * Joins the JSON of {@code /heddle/marks} and that of {@code /heddle/hosts}, which came later.
   */
  static Hosts of(JsonNode list, JsonNode advice) {
    Map<String, HostKind> present = new TreeMap<>();
    Map<String, Mark> marks = new TreeMap<>();
    Set<String> gone = new HashSet<>();
    Set<String> busy = new HashSet<>();
    for (JsonNode row : list.path("hosts")) {
      String host = row.path("host").asText();
      String state = row.path("state").asText();
      if (REGISTERED.contains(state)) {
        present.put(host, HostKind.of(row));
      } else if (state.equals("DECOMMISSIONED") || state.equals("LOST")) {
        gone.add(host);
      }
      if (row.path("containers").asInt() > 0) {
        busy.add(host);
      }
      marks.put(host, Mark.valueOf(row.path("mark").asText().toUpperCase(Locale.ROOT)));
    }
    marks.values().removeIf(Mark.NONE::equals);
    Set<String> inService = new TreeSet<>();
    advice.path("inService").forEach(host -> inService.add(host.asText()));
    Set<String> seen = new HashSet<>(inService);
    seen.addAll(advice.path("draining").findValuesAsText("host"));
    for (JsonNode broken : advice.path("broken")) {
      String host = broken.path("host").asText();

      (broken.path("state").asText().equals("lost") ? gone : seen).add(host);
    }
    // A host that has registered counts only once the advice allows for its room.
    present.keySet().retainAll(seen);
    inService.retainAll(present.keySet());
    // A host that comes back on another port stays listed as lost too.
    gone.removeAll(seen);
    return new Hosts(
        list.path("activeSince").asLong(),
        present,
        inService,
        busy,
        gone,
        marks,
        Advice.of(advice, host -> present.getOrDefault(host, HostKind.ANY).inAnyRack()));
  }

  Mark markOf(String host) {
    return marks.getOrDefault(host, Mark.NONE);
  }

  Set<String> marked(Mark mark) {
    Set<String> hosts = new TreeSet<>(marks.keySet());
    hosts.removeIf(host -> markOf(host) != mark);
    return hosts;
  }

  boolean has(String host) {
    return present.containsKey(host);
  }
}
