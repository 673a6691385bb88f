package io.heddle.rm.api;

import org.apache.hadoop.classification.InterfaceAudience;

/** A rule about which nodes a container may go to. */
@InterfaceAudience.Public
public interface NodeFilter extends Plugin {
  /**
   * Judges one node for one container. A refusal stands until the node gains room, one of the
   * application's containers ends, or a second has passed. A filter that throws has answered {@link
   * Verdict#notNow}.
   */
  Verdict filter(RequestView request, NodeView node);
}
