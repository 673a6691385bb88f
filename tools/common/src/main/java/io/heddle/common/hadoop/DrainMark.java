package io.heddle.common.hadoop;

import java.util.Collections;
import java.util.ConcurrentModificationException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.nodelabels.AttributeValue;
import org.apache.hadoop.yarn.nodelabels.NodeAttributesManager;
import org.jspecify.annotations.Nullable;

/**
 * The node attribute that takes a host out of use. It is read from the ResourceManager's store,
 * because the scheduler gets a node's attributes only some events after the node.
 */
@InterfaceAudience.Private
public final class DrainMark {
  public static final String ATTRIBUTE = "heddle-drain";

  private DrainMark() {}

  public static boolean isOn(String host, @Nullable NodeAttributesManager store) {
    return store != null && undisturbed(() -> isAmong(store.getAttributesForNode(host)));
  }

  /** The hosts that have the mark, in a set of the caller's own. */
  public static Set<String> hosts(NodeAttributesManager store) {
    Set<String> hosts = undisturbed(() -> hostsWithAttribute(store));
    hosts.removeIf(host -> !isOn(host, store));
    return hosts;
  }

  private static Set<String> hostsWithAttribute(NodeAttributesManager store) {
    Set<String> hosts = new HashSet<>();
    store
        .getAttributesToNodes(Collections.emptySet())
        .forEach(
            (key, values) -> {
              if (ATTRIBUTE.equalsIgnoreCase(key.getAttributeName())) {
                hosts.addAll(values.keySet());
              }
            });
    return hosts;
  }

  private static <T> T undisturbed(Supplier<T> reading) {
    while (true) {
      try {
        return reading.get();
      } catch (ConcurrentModificationException changedMeanwhile) {
        // Hadoop gives out the very maps that an admin's call changes.
      }
    }
  }

  /** Where an attribute is added again, only the map's value is the new one. */
  private static boolean isAmong(Map<NodeAttribute, AttributeValue> attributes) {
    for (Map.Entry<NodeAttribute, AttributeValue> one : attributes.entrySet()) {
      if (ATTRIBUTE.equalsIgnoreCase(one.getKey().getAttributeKey().getAttributeName())
          && "true".equalsIgnoreCase(one.getValue().getValue())) {
        return true;
      }
    }
    return false;
  }
}
