package io.heddle.tools.scaling;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * What the advice on hosts says to do.
 *
 * @param add how many more hosts of each kind, not allowing for any that are on their way
 * @param unmark marked hosts that waiting work needs, and on which {@code add} counts
 * @param mark hosts that the cluster can do without, the best first, with their idle seconds
 * @param remove marked hosts with which nothing would be lost
 */
public record Advice(
    Map<HostKind, Long> add,
    Map<String, HostKind> unmark,
    Map<String, Long> mark,
    Set<String> remove) {

  /** Reads the JSON of {@code /heddle/hosts}, which does not give the kinds of marked hosts. */
  public static Advice of(JsonNode json, Function<String, HostKind> kindOfHost) {
    Advice advice =
        new Advice(
            new LinkedHashMap<>(),
            new LinkedHashMap<>(),
            new LinkedHashMap<>(),
            new LinkedHashSet<>());
    for (JsonNode order : json.path("add")) {
      advice.add.merge(HostKind.of(order), order.path("count").asLong(), Long::sum);
    }
    for (JsonNode host : json.path("unmark")) {
      advice.unmark.put(host.asText(), kindOfHost.apply(host.asText()));
    }
    for (JsonNode spare : json.path("mark")) {
      advice.mark.put(spare.path("host").asText(), spare.path("idleSeconds").asLong());
    }
    json.path("remove").forEach(host -> advice.remove.add(host.asText()));
    return advice;
  }
}
