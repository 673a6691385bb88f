package io.heddle.rm.nodes;

import java.util.concurrent.TimeUnit;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;

/** The plugin's only source of time. */
@InterfaceAudience.Private
public interface Clock {
  Clock SYSTEM = System::nanoTime;

  long nanos();

  /** On the scale of Hadoop's monotonic time, with which it stamps heartbeats. */
  default long millis() {
    return TimeUnit.NANOSECONDS.toMillis(nanos());
  }

  /** For what Hadoop stamps with the date: containers, activities and scheduler health. */
  default long wallMillis() {
    return System.currentTimeMillis();
  }

  /** When a container was granted, on the scale of {@link #wallMillis}. */
  default long startOf(RMContainer container) {
    return container.getCreationTime();
  }
}
