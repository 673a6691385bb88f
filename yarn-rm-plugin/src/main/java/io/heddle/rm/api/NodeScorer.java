package io.heddle.rm.api;

import org.apache.hadoop.classification.InterfaceAudience;

/** A preference among nodes. It ranks after the load guard and before the policy. */
@InterfaceAudience.Public
public interface NodeScorer extends Plugin {
  /**
   * Scores a node when it changes or reports. The lowest sum over all scorers comes first, and the
   * policy orders the ties. A scorer that throws, or gives no finite number, has answered 0.
   */
  double score(NodeView node);
}
