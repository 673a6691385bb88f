package io.heddle.rm;

import java.util.Collections;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAttributesUpdateSchedulerEvent;

/**
 * Asks the scheduler's own thread for a pass, after the events that are already waiting. Hadoop has
 * no type for that, so to every other listener this is an update of no nodes' attributes.
 */
final class PassEvent extends NodeAttributesUpdateSchedulerEvent {
  PassEvent() {
    super(Collections.emptyMap());
  }
}
