package io.heddle.rm.api;

import java.util.Collections;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * A placement rule that an operator names in {@code heddle.scheduler.plugins}.
 *
 * <p>It needs a public constructor that takes its settings as a {@code Map<String, String>}, or
 * nothing. An exception from there stops the ResourceManager's start or refuses the refresh.
 *
 * <p>Calls come one at a time, under the scheduler's lock, and must not block. A view is valid for
 * the one call that it is passed to.
 */
@InterfaceAudience.Public
public interface Plugin {
  /**
   * The node attributes that this plugin reads. Nodes that agree in them are kept together, so a
   * verdict that rests only on them and on the request passes over all such nodes in one step.
   */
  default Set<String> attributes() {
    return Collections.emptySet();
  }
}
