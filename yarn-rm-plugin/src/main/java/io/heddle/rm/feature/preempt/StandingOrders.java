package io.heddle.rm.feature.preempt;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Wait;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;

/** Those of Hadoop's orders that stand, and the asks that the victims' room is meant for. */
final class StandingOrders {
  private static final class Order {
    final long since;
    final long expiry;
    final List<Ask> served;

    Order(long since, long expiry, List<Ask> served) {
      this.since = since;
      this.expiry = expiry;
      this.served = served;
    }

    boolean serves(Ask ask) {
      return served.stream().anyMatch(one -> one.state().equals(ask.state()));
    }
  }

  private final Map<TrackedNode, Map<RMContainer, Order>> byNode = new HashMap<>();

  /** Those on which a victim may have stopped. */
  private final Set<TrackedNode> changed = new HashSet<>();

  private long nextSweep = Long.MIN_VALUE;

  void nodeChanged(TrackedNode node) {
    if (!byNode.isEmpty() && byNode.containsKey(node)) {
      changed.add(node);
    }
  }

  void add(RMContainer victim, TrackedNode node, List<Ask> served, long now, long expiry) {
    byNode
        .computeIfAbsent(node, none -> new HashMap<>())
        .put(victim, new Order(now, expiry, served));
  }

  void remove(RMContainer victim, TrackedNode node) {
    byNode.computeIfPresent(
        node,
        (same, orders) -> {
          orders.remove(victim);
          return orders.isEmpty() ? null : orders;
        });
  }

  /** Whether an order against a container has stood since that time. */
  boolean hasStoodSince(long time, RMContainer victim, TrackedNode node) {
    Order order = byNode.getOrDefault(node, Collections.emptyMap()).get(victim);
    return order != null && order.since <= time;
  }

  /** Whether a victim is stopping on the node, and none does so for this ask. */
  boolean freeRoomForOthers(TrackedNode node, Ask ask) {
    Map<RMContainer, Order> orders = byNode.get(node);
    return orders != null
        && orders.keySet().stream().anyMatch(RMContainer::completed)
        && orders.values().stream().noneMatch(order -> order.serves(ask));
  }

  /** Whether a victim there was warned for another ask before this one began to wait. */
  boolean cameFirst(TrackedNode node, Ask ask) {
    Map<RMContainer, Order> orders = byNode.get(node);
    return orders != null
        && orders.values().stream()
            .anyMatch(order -> order.since < ask.waitingSince() && !order.serves(ask));
  }

  /** Follows a pass, as {@link Losers#forget} does. */
  void forget(long now, boolean offered) {
    if (now >= nextSweep) {
      nextSweep = now + Wait.REFUSAL_MILLIS;
      changed.addAll(byNode.keySet());
    }
    for (TrackedNode node : changed) {
      byNode.computeIfPresent(
          node,
          (same, orders) -> {
            orders
                .entrySet()
                .removeIf(
                    one ->
                        one.getValue().expiry <= now
                            || (offered
                                && !node.node.isValidContainer(one.getKey().getContainerId())));
            return orders.isEmpty() ? null : orders;
          });
    }
    if (offered) {
      changed.clear();
    }
  }
}
