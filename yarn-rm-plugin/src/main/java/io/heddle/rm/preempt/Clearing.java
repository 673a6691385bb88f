package io.heddle.rm.preempt;

import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.PendingRequest;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;

/** One node that preemption is clearing for one container, and that is kept for it meanwhile. */
final class Clearing {
  final TrackedNode node;
  final PendingRequest request;

  /** Those that have been warned, and since when. */
  final Map<RMContainer, Long> warned = new LinkedHashMap<>();

  /** When it is given up, unless Hadoop's policy goes on ordering kills. */
  long expiry;

  Clearing(TrackedNode node, PendingRequest request) {
    this.node = node;
    this.request = request;
  }
}
