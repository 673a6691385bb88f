package io.heddle.rm.hadoop;

import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Turns Hadoop's own scheduling off. Its asynchronous threads obey a setting. On a heartbeat, it
 * takes in the report under the read lock, then takes the write lock and looks the node up again to
 * schedule on it. Finding none, it stops.
 */
@InterfaceAudience.Private
public final class StockLoopSwitch {
  private final ReentrantReadWriteLock.WriteLock lock;
  private final ThreadLocal<Boolean> inHeartbeat = ThreadLocal.withInitial(() -> false);
  private boolean checking;

  public StockLoopSwitch(ReentrantReadWriteLock.WriteLock lock) {
    this.lock = lock;
  }

  /**
   * Leaves Hadoop no way to schedule but on a node's own heartbeat. To be called once it has loaded
   * the configuration, and before it acts on it.
   *
   * @return whether it would have scheduled asynchronously
   */
  public static boolean confineToHeartbeats(CapacitySchedulerConfiguration conf) {
    boolean asynchronous =
        conf.getBoolean(
            CapacitySchedulerConfiguration.SCHEDULE_ASYNCHRONOUSLY_ENABLE,
            !HadoopVersion.isBefore("3.5.0"));
    conf.setBoolean(CapacitySchedulerConfiguration.SCHEDULE_ASYNCHRONOUSLY_ENABLE, false);
    conf.setBoolean(CapacitySchedulerConfiguration.MULTI_NODE_PLACEMENT_ENABLED, false);
    return asynchronous;
  }

  /** Runs Hadoop's {@code nodeUpdate}. */
  public void heartbeat(RMNode node, Consumer<RMNode> nodeUpdate) {
    inHeartbeat.set(true);
    try {
      nodeUpdate.accept(node);
    } finally {
      inHeartbeat.set(false);
    }
  }

  /** Whether this call of the scheduler's {@code getNode} is the one that null would stop. */
  public boolean isAboutToSchedule() {
    if (lock.isHeldByCurrentThread() && inHeartbeat.get()) {
      if (checking) {
        throw new Reached();
      }
      inHeartbeat.set(false);
      return true;
    }
    return false;
  }

  /** Stops the start unless the heartbeat of a node that does not exist takes the expected path. */
  public void check(RMContext context, Consumer<RMNode> nodeUpdate) {
    String host = "heddle-start-up-check.invalid";
    RMNode node =
        new RMNodeImpl(
            NodeId.newInstance(host, 0), context, host, 0, 0, null, Resources.none(), null);
    checking = true;
    try {
      heartbeat(node, nodeUpdate);
    } catch (Reached expected) {
      return;
    } finally {
      checking = false;
    }
    SeamCheck.require(false, "its scheduling on heartbeats could not be turned off");
  }

  /** Ends the check's heartbeat before Hadoop counts it as a node update. */
  private static final class Reached extends RuntimeException {
    private static final long serialVersionUID = 1;
  }
}
