package io.heddle.rm.nodes;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** The plugin's only source of time. */
@InterfaceAudience.Private
public interface Clock {
  Clock SYSTEM =
      new Clock() {
        private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();

        @Override
        public long nanos() {
          return System.nanoTime();
        }

        @Override
        public long cpuNanos() {
          return threads.getCurrentThreadCpuTime();
        }
      };

  /** A replay brings its own time, through Hadoop's {@code setClock}. */
  static Clock of(CapacityScheduler scheduler) {
    return scheduler.getClock() instanceof Clock ? (Clock) scheduler.getClock() : SYSTEM;
  }

  long nanos();

  /** The calling thread's CPU time, to which a pause of the collector adds nothing. */
  default long cpuNanos() {
    return nanos();
  }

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
