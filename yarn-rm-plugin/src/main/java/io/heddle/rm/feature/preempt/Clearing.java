package io.heddle.rm.feature.preempt;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.TrackedNode;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;

/** One node that preemption is clearing for one container, and that has a hold for it meanwhile. */
final class Clearing {
  final TrackedNode node;
  final Partition partition;
  final Ask ask;

  /** Whether its victims are of the ask's own queue. */
  final boolean withinQueue;

  /** Those that have been warned, and since when. */
  final Map<RMContainer, Long> warned = new LinkedHashMap<>();

  /** When it is given up, unless Hadoop's policy goes on ordering kills. */
  long expiry;

  Clearing(TrackedNode node, Ask ask, boolean withinQueue) {
    this.withinQueue = withinQueue;
    this.node = node;
    this.partition = node.home();
    this.ask = ask;
  }
}
