package io.heddle.opportunistic.placement;

import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Grant;
import io.heddle.opportunistic.model.Intent;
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

  public final Intent intent;

  Placement(AskKey key, Size size, Site site, Intent intent) {
    this.key = key;
    this.size = size;
    this.site = site;
    this.intent = intent;
  }

  /** What the ResourceManager answers if it accepts. */
  public Grant asGrant() {
    return new Grant(key, site.id, site.name, site.rack);
  }
}
