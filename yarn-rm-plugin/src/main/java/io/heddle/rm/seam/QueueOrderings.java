package io.heddle.rm.seam;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.QueueOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;

/** A queue's ordering policy. Its getters are public, but their classes differ by version. */
@InterfaceAudience.Private
public final class QueueOrderings {
  static final String OF_LEAF = "getOrderingPolicy";
  static final String OF_PARENT = "getQueueOrderingPolicy";

  private QueueOrderings() {}

  @SuppressWarnings("unchecked") // A leaf orders nothing but applications.
  public static OrderingPolicy<FiCaSchedulerApp> ofLeaf(CSQueue leaf) {
    return (OrderingPolicy<FiCaSchedulerApp>) get(leaf, OF_LEAF);
  }

  public static QueueOrderingPolicy ofParent(CSQueue parent) {
    return (QueueOrderingPolicy) get(parent, OF_PARENT);
  }

  static Object get(Object owner, String getter) {
    try {
      return owner.getClass().getMethod(getter).invoke(owner);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot call " + getter + " on " + owner, e);
    }
  }
}
