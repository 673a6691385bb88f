package io.heddle.rm.hadoop;

import java.util.Collections;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAttributesUpdateSchedulerEvent;

/**
 * Asks the scheduler's own thread for a pass, after the events that are already waiting. Hadoop has
 * no type for that, so to every other listener this is an update of no nodes' attributes.
 */
@InterfaceAudience.Private
public final class PassEvent extends NodeAttributesUpdateSchedulerEvent {
  public PassEvent() {
    super(Collections.emptyMap());
  }
}
