package io.heddle.opportunistic.model;

import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/** The load of some nodes, as the ResourceManager knew it at the end of one call. */
@InterfaceAudience.Private
public final class Sample {
  public final List<NodeLoad> nodes;

  /** Whether these are all the nodes that can take opportunistic containers. */
  public final boolean complete;

  public Sample(List<NodeLoad> nodes, boolean complete) {
    this.nodes = nodes;
    this.complete = complete;
  }
}
