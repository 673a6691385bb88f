package io.heddle.tools.autoscale;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.heddle.tools.scaling.HostKind;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;

/**
 * What the loop must still know after its restart, beside the marks, which are on the
 * ResourceManager. Times are milliseconds since 1970.
 */
final class State {
  static final int FORMAT = 1;

  /** In place of a time that has not come. */
  static final long NOT_YET = -1;

  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * One host that the add command was, or is about to be, asked for.
   *
   * @param failed whether the command said so. It may have started the host all the same.
   */
  record Order(HostKind kind, long at, boolean failed) {}

  /** Tells this loop from any other on the same cluster. */
  String id = UUID.randomUUID().toString();

  /** The web addresses of the cluster's ResourceManagers. */
  final Set<String> addresses = new TreeSet<>();

  /** By the name that the add command got. */
  final Map<String, Order> orders = new TreeMap<>();

  /** The hosts that joined for an order, each with the name that it was ordered under. */
  final Map<String, String> ordered = new TreeMap<>();

  /** The hosts that are not new, each with the time since which it has been absent. */
  final Map<String, Long> known = new TreeMap<>();

  /** Decommissioned hosts, each with the time at which the remove command succeeded. */
  final Map<String, Long> leaving = new TreeMap<>();

  /** The ResourceManager's list of the kinds of host that have gone, kept for the next one. */
  JsonNode kinds = JSON.createArrayNode();

  /** As in {@link Hosts}, and when the loop first saw it change. */
  long activeSince = NOT_YET;

  long takeoverAt = NOT_YET;

  static State of(JsonNode json) {
    State state = new State();
    state.id = json.path("id").asText(state.id);
    json.path("addresses").forEach(address -> state.addresses.add(address.asText()));
    for (JsonNode order : json.path("orders")) {
      state.orders.put(
          order.path("name").asText(),
          new Order(
              HostKind.of(order), order.path("at").asLong(), order.path("failed").asBoolean()));
    }
    json.path("ordered")
        .fields()
        .forEachRemaining(one -> state.ordered.put(one.getKey(), one.getValue().asText()));
    readTimes(json.path("known"), state.known);
    readTimes(json.path("leaving"), state.leaving);
    state.kinds = json.path("kinds").isArray() ? json.path("kinds") : state.kinds;
    state.activeSince = json.path("activeSince").asLong(NOT_YET);
    state.takeoverAt = json.path("takeoverAt").asLong(NOT_YET);
    return state;
  }

  private static void readTimes(JsonNode json, Map<String, Long> times) {
    json.fields().forEachRemaining(one -> times.put(one.getKey(), one.getValue().asLong()));
  }

  JsonNode toJson() {
    ObjectNode json = JSON.createObjectNode().put("format", FORMAT).put("id", id);
    json.put("activeSince", activeSince).put("takeoverAt", takeoverAt);
    json.set("addresses", JSON.valueToTree(addresses));
    orders.forEach(
        (name, order) -> {
          ObjectNode one = json.withArray("orders").addObject();
          one.put("name", name).put("at", order.at()).put("failed", order.failed());
          one.put("partition", order.kind().partition()).put("rack", order.kind().rack());
          one.set("size", JSON.valueToTree(order.kind().size()));
          one.set("attributes", JSON.valueToTree(order.kind().attributes()));
        });
    json.set("ordered", JSON.valueToTree(ordered));
    json.set("known", JSON.valueToTree(known));
    json.set("leaving", JSON.valueToTree(leaving));
    json.set("kinds", kinds);
    return json;
  }
}
