package io.heddle.opportunistic.placement;

import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Grant;
import io.heddle.opportunistic.model.Site;
import io.heddle.opportunistic.model.Size;
import org.apache.hadoop.classification.InterfaceAudience;

/** The choice of a node for one container. */
@InterfaceAudience.Private
public final class Placement {
  public final AskKey key;

  /** The normalised size. */
  public final Size size;

  public final Site site;

  /** Whether the container is expected to wait in the node's queue. */
  public final boolean queues;

  Placement(AskKey key, Size size, Site site, boolean queues) {
    this.key = key;
    this.size = size;
    this.site = site;
    this.queues = queues;
  }

  /** What the ResourceManager answers if it accepts. */
  public Grant asGrant() {
    return new Grant(key, site.id, site.name, site.rack);
  }
}
