package io.heddle.tools.scaling;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.Map;

/**
 * What a host to be added must have.
 *
 * @param partition empty for the default one
 * @param size the least amounts, by YARN's names for the resource types
 * @param rack empty where any will do
 */
public record HostKind(
    String partition, Map<String, Long> size, Map<String, String> attributes, String rack) {
  /** The operator's usual host, for the default partition. */
  public static final HostKind ANY = new HostKind("", Map.of(), Map.of(), "");

  public HostKind {
    size = Map.copyOf(size);
    attributes = Map.copyOf(attributes);
  }

  /** Reads the fields of these names. */
  public static HostKind of(JsonNode json) {
    Map<String, Long> size = new HashMap<>();
    json.path("size")
        .fields()
        .forEachRemaining(one -> size.put(one.getKey(), one.getValue().asLong()));
    size.values().removeIf(amount -> amount == 0);
    Map<String, String> attributes = new HashMap<>();
    json.path("attributes")
        .fields()
        .forEachRemaining(one -> attributes.put(one.getKey(), one.getValue().asText()));
    return new HostKind(
        json.path("partition").asText(""), size, attributes, json.path("rack").asText(""));
  }

  /**
   * Whether a host that was ordered as this kind is worth waiting for, in place of ordering the
   * other. Amounts are left out, since the size that is advised changes with the hosts that run.
   */
  public boolean standsInFor(HostKind wanted) {
    return partition.equals(wanted.partition)
        && (wanted.rack.isEmpty() || wanted.rack.equals(rack))
        && attributes.entrySet().containsAll(wanted.attributes.entrySet())
        && wanted.size.keySet().stream().allMatch(this::has);
  }

  public HostKind inAnyRack() {
    return new HostKind(partition, size, attributes, "");
  }

  private boolean has(String type) {
    return type.equals("memory-mb") || type.equals("vcores") || size.containsKey(type);
  }
}
