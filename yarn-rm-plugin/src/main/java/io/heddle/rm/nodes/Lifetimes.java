package io.heddle.rm.nodes;

import io.heddle.rm.index.NodeState;
import io.heddle.rm.score.TypicalLife;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;

/**
 * How long nodes will stay busy anyway. A container is expected to last for its age plus the {@link
 * TypicalLife} of its queue's AMs or tasks, since what has run long tends to run on. All ages grow
 * alike, so that order is kept as a date, and stays true while a node's containers stay.
 */
@InterfaceAudience.Private
public final class Lifetimes {
  /** Nodes that are expected to be free within this time count as equal. */
  public static final long BRIEF_MILLIS = 300_000;

  /** Queues can be created for each user, and are never reported as gone. */
  private static final int MOST_QUEUES = 10_000;

  private final Clock clock;
  private final Map<String, TypicalLife> masters = new ConcurrentHashMap<>();
  private final Map<String, TypicalLife> tasks = new ConcurrentHashMap<>();

  /** Nothing is learnt until a policy or an order has asked. */
  private volatile boolean wanted;

  Lifetimes(Clock clock) {
    this.clock = clock;
  }

  /** Starts to learn, though no one has asked yet. */
  public void learn() {
    wanted = true;
  }

  /** Learns from a container that has ended. Needs no lock. */
  public void ended(RMContainer container) {
    if (wanted) {
      typicalOf(container).add(clock.wallMillis() - clock.startOf(container));
    }
  }

  /** The typical life of the containers of an application's queue, its masters apart. */
  public long ofTasks(SchedulerApplicationAttempt app) {
    wanted = true;
    // A container has its queue's path, or only the last part if another leaf shares that.
    TypicalLife known = tasks.get(((CSQueue) app.getQueue()).getQueuePath());
    known = known != null ? known : tasks.get(app.getQueueName());
    return known == null ? 0 : known.millis();
  }

  /** The node's {@link NodeState#busySince}. Its containers are read only if they have changed. */
  long busySince(TrackedNode node) {
    int containers = node.node.getNumContainers();
    long releasedAt = node.releasedAt;
    if (containers != node.datedContainers || releasedAt != node.datedRelease) {
      wanted = true;
      node.datedContainers = containers;
      node.datedRelease = releasedAt;
      node.busySince = NodeState.SOON_FREE;
      for (RMContainer container : node.node.getCopiedListOfRunningContainers()) {
        long since = clock.startOf(container) - typicalOf(container).millis();
        node.busySince = Math.min(node.busySince, since);
      }
    }
    return node.busySince <= clock.wallMillis() - BRIEF_MILLIS
        ? node.busySince
        : NodeState.SOON_FREE;
  }

  private TypicalLife typicalOf(RMContainer container) {
    Map<String, TypicalLife> byQueue = container.isAMContainer() ? masters : tasks;
    String queue = String.valueOf(container.getQueueName());
    TypicalLife known = byQueue.get(queue);
    if (known != null) {
      return known;
    }
    if (byQueue.size() >= MOST_QUEUES) {
      byQueue.clear();
    }
    return byQueue.computeIfAbsent(queue, name -> new TypicalLife());
  }
}
