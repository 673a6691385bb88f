package io.heddle.tools.cluster.sim;

import io.heddle.tools.cluster.ClusterException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.AsyncDispatcher;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.NullRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStoreEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;

/**
 * A ResourceManager on a {@link VirtualClock}, whose events wait in one line until it is drained.
 */
@SuppressWarnings("rawtypes") // Hadoop's signatures are raw.
final class SteppedResourceManager extends SimResourceManager {
  private final SimCluster cluster;
  private final VirtualClock clock;
  private final SteppedStore memory;
  private final Line line = new Line();

  SteppedResourceManager(SimCluster cluster, boolean web, VirtualClock clock, SteppedStore memory) {
    super(cluster, web);
    this.cluster = cluster;
    this.clock = clock;
    this.memory = memory;
  }

  @Override
  SimResourceManager successor() {
    return new SteppedResourceManager(cluster, web, clock, memory.successor());
  }

  @Override
  void drain() {
    line.drain();
  }

  @Override
  protected Dispatcher createDispatcher() {
    return line;
  }

  @Override
  protected ResourceScheduler createScheduler() {
    ResourceScheduler created = super.createScheduler();
    ((AbstractYarnScheduler) created).setClock(clock);
    return created;
  }

  @Override
  protected EventHandler<SchedulerEvent> createSchedulerEventDispatcher() {
    return event -> getResourceScheduler().handle(event);
  }

  @Override
  protected void serviceInit(Configuration conf) throws Exception {
    super.serviceInit(conf);
    RMStateStore store =
        conf.getBoolean(YarnConfiguration.RECOVERY_ENABLED, false) ? memory : new NoStore();
    store.setResourceManager(this);
    store.setRMDispatcher(line);
    store.init(conf);
    ((RMContextImpl) getRMContext()).setStateStore(store);
  }

  /** Hadoop's store answers from a thread of its own, even when it stores nothing. */
  private static final class NoStore extends NullRMStateStore {
    @Override
    protected EventHandler getRMStateStoreEventHandler() {
      return event -> handleStoreEvent((RMStateStoreEvent) event);
    }
  }

  private static final class Line extends AsyncDispatcher {
    private final Queue<Event> events = new ConcurrentLinkedQueue<>();

    @Override
    public EventHandler<Event> getEventHandler() {
      return events::add;
    }

    @SuppressWarnings("unchecked")
    void drain() {
      for (Event event = events.poll(); event != null; event = events.poll()) {
        EventHandler handler = eventDispatchers.get(event.getType().getDeclaringClass());
        if (handler == null) {
          throw new ClusterException("The ResourceManager has no handler for " + event.getType());
        }
        handler.handle(event);
      }
    }
  }
}
