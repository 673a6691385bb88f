package io.heddle.rm.engine;

import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a heartbeat is waiting in the scheduler's queue of events, which is private to the
 * ResourceManager. It sees each one just before it is put there. Thread-safe.
 */
@InterfaceAudience.Private
public final class QueuedHeartbeats implements EventHandler<SchedulerEvent> {
  private final AtomicReference<@Nullable SchedulerEvent> last = new AtomicReference<>();

  /** To be called once, before Hadoop registers the scheduler's queue. */
  public void register(RMContext context) {
    context.getDispatcher().register(SchedulerEventType.class, this);
  }

  @Override
  public void handle(SchedulerEvent event) {
    if (event.getType() == SchedulerEventType.NODE_UPDATE) {
      last.set(event);
    }
  }

  /** The scheduler has taken a heartbeat from its queue. */
  public void taken(SchedulerEvent heartbeat) {
    last.compareAndSet(heartbeat, null);
  }

  public boolean any() {
    return last.get() != null;
  }
}
