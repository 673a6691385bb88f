package io.heddle.rm.feature.autoscale;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.Fit;
import org.jspecify.annotations.Nullable;

/** What a plan has left of the room on one node of a sound host. */
final class NodeRoom {
  final TrackedNode node;
  final HostLoad host;
  long[] free;

  /** Null until it is first needed. */
  @Nullable Turnover turnover;

  NodeRoom(TrackedNode node, HostLoad host, int types) {
    this.node = node;
    this.host = host;
    this.free = Amounts.toArray(node.node.getUnallocatedResource(), types);
  }

  /** Its mark apart. A plugin's "not now" may last, so that node cannot be counted on. */
  boolean suits(Ask ask) {
    Fit fit = ask.fitInService(node);
    return fit.isUsable() || (fit.mayComeToSuit() && fit.hurdle != Fit.Hurdle.PLUGIN);
  }

  /** Whether its free room is being saved up for another ask. */
  boolean isKeptFrom(Ask ask) {
    return (node.node.getReservedContainer() != null && !ask.hasReserved(node))
        || (node.hold() != null && !ask.holds(node));
  }
}
