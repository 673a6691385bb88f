package io.heddle.rm.hadoop;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;

/**
 * Has the queues' limits worked out once for many nodes. Hadoop goes through all queues and
 * applications for each node that joins, leaves or is resized. Meanwhile this shows it a root queue
 * that only notes the call. All but {@link #rootFor} runs under the scheduler's lock.
 */
@InterfaceAudience.Private
public final class NodeBatch {
  private volatile @Nullable Thread adding;
  private boolean open;

  /** Has Hadoop handle a node's event, and leaves the queues for {@link #close}. */
  public void add(Runnable event) {
    adding = Thread.currentThread();
    try {
      event.run();
    } finally {
      adding = null;
    }
  }

  /** The root queue as the calling thread is to see it. */
  public CSQueue rootFor(CSQueue root) {
    if (!Thread.currentThread().equals(adding)) {
      return root;
    }
    return (CSQueue)
        Proxy.newProxyInstance(
            CSQueue.class.getClassLoader(),
            new Class<?>[] {CSQueue.class},
            (proxy, method, arguments) -> {
              if (method.getName().equals("updateClusterResource")) {
                open = true;
                return null;
              }
              try {
                return method.invoke(root, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  /** Whether the queues' limits are still those of fewer, more or other nodes. */
  public boolean isOpen() {
    return open;
  }

  public void close(CapacityScheduler scheduler) {
    open = false;
    NodeBooks.updateQueues(scheduler);
  }
}
