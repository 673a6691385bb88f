package io.heddle.rm.feature.autoscale;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.TrackedNode;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** What an autoscaler can order: a partition, a size and attributes. Immutable. */
final class HostKind {
  private static final String CENTRAL = NodeAttribute.PREFIX_CENTRALIZED + "/";

  /** Attributes with this start say what is being done with a host, and not what it is. */
  private static final String OWN = "heddle-";

  final String partition;
  final Resource size;

  /** A central attribute's name has no prefix. */
  final Map<String, String> attributes;

  /** Null where it does not matter. */
  final @Nullable String rack;

  final String key;

  HostKind(String partition, Resource size, Map<String, String> attributes, @Nullable String rack) {
    this.partition = partition;
    this.size = Resources.clone(size);
    this.attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
    this.rack = rack;
    this.key = partition + amounts() + this.attributes + StringUtils.defaultString(rack);
  }

  /** Needs the scheduler's lock. */
  static HostKind of(TrackedNode node) {
    Map<String, String> attributes = new TreeMap<>();
    for (NodeAttribute one : node.declaredAttributes()) {
      String name = one.getAttributeKey().getAttributeName();
      if (!name.toLowerCase(Locale.ROOT).startsWith(OWN)) {
        String full = one.getAttributeKey().getAttributePrefix() + "/" + name;
        attributes.put(
            StringUtils.removeStart(full, CENTRAL),
            StringUtils.defaultString(one.getAttributeValue()));
      }
    }
    return new HostKind(node.partition(), node.ownSize(), attributes, null);
  }

  /** Reads what {@link #toJson} gave. Null if this cluster can have no such host. */
  static @Nullable HostKind read(JsonNode json) {
    Resource size = Resource.newInstance(0, 0);
    int known = 0;
    for (ResourceInformation type : size.getResources()) {
      JsonNode amount = json.path("size").path(type.getName());
      if (amount.asLong() > 0) {
        size.setResourceValue(type.getName(), amount.asLong());
        known++;
      }
    }
    Map<String, String> attributes = new TreeMap<>();
    json.path("attributes")
        .fields()
        .forEachRemaining(one -> attributes.put(one.getKey(), one.getValue().asText()));
    return size.getMemorySize() > 0 && known == json.path("size").size()
        ? new HostKind(json.path("partition").asText(), size, attributes, null)
        : null;
  }

  Map<String, Object> toJson() {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("partition", partition);
    json.put("size", amounts());
    json.put("attributes", attributes);
    return json;
  }

  HostKind withOnly(Predicate<String> attribute) {
    Map<String, String> kept = new TreeMap<>(attributes);
    kept.keySet().removeIf(attribute.negate());
    return new HostKind(partition, size, kept, rack);
  }

  HostKind in(String someRack) {
    return new HostKind(partition, size, attributes, someRack);
  }

  long[] room(int types) {
    return Amounts.toArray(size, types);
  }

  Set<NodeAttribute> attributesForHadoop() {
    Set<NodeAttribute> all = new HashSet<>();
    attributes.forEach(
        (name, value) -> {
          String[] parts = (name.contains("/") ? name : CENTRAL + name).split("/", 2);
          all.add(NodeAttribute.newInstance(parts[0], parts[1], NodeAttributeType.STRING, value));
        });
    return all;
  }

  HostAdvice.Order order(long count) {
    return new HostAdvice.Order(key, count, partition, amounts(), attributes, rack);
  }

  private Map<String, Long> amounts() {
    Map<String, Long> amounts = new LinkedHashMap<>();
    for (ResourceInformation amount : size.getResources()) {
      if (amount.getValue() > 0) {
        amounts.put(amount.getName(), amount.getValue());
      }
    }
    return amounts;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof HostKind && key.equals(((HostKind) other).key);
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }
}
