package io.heddle.rm.feature.autoscale;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Some of a partition's nodes, those of the hosts that cost most to lose first. Those that are used
 * up are left out, so a long backlog does not cost asks times nodes.
 */
final class NodeRooms {
  final List<NodeRoom> all = new ArrayList<>();

  private final Map<TrackedNode, NodeRoom> byNode = new HashMap<>();
  private final Set<NodeRoom> roomy = new LinkedHashSet<>();
  private final Set<NodeRoom> turningOver = new LinkedHashSet<>();
  private final Set<NodeRoom> spare = new LinkedHashSet<>();

  void add(NodeRoom room) {
    all.add(room);
    byNode.put(room.node, room);
    roomy.add(room);
    turningOver.add(room);
    spare.add(room);
  }

  Iterator<NodeRoom> withFreeRoom(Ask ask) {
    return among(roomy, room -> room.free[0] < room.node.home().minimumAllocation()[0], ask);
  }

  Iterator<NodeRoom> withTurnover(Ask ask) {
    return among(turningOver, room -> room.turnover != null && room.turnover.isUsedUp(), ask);
  }

  Iterator<NodeRoom> notNeeded(Ask ask) {
    return among(spare, room -> room.host.needed, ask);
  }

  private Iterator<NodeRoom> among(Set<NodeRoom> rooms, Predicate<NodeRoom> usedUp, Ask ask) {
    if (!all.isEmpty() && !ask.relaxesTo(Request.ANYWHERE)) {
      return all.get(0).node.home().candidatesFor(ask).stream()
          .map(byNode::get)
          .filter(Objects::nonNull)
          .iterator();
    }
    rooms.removeIf(usedUp);
    return rooms.iterator();
  }
}
