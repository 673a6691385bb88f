package io.heddle.rm.filter;

import io.heddle.rm.api.NodeView;
import org.apache.hadoop.classification.InterfaceAudience;

/** A node as the built-in rules see it. */
@InterfaceAudience.Private
public interface Node extends NodeView {
  /** What asks and blacklists call the node: its host, with the port if the cluster says so. */
  String name();

  /** Whether preemption is clearing it for some ask. */
  boolean isKept();
}
