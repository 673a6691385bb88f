package io.heddle.rm.seam;

import java.util.Collection;
import java.util.Collections;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.QueueOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;

/** A queue's ordering policy. Its getters are public, but their classes differ by version. */
@InterfaceAudience.Private
public final class QueueOrderings {
  static final String OF_LEAF = "getOrderingPolicy";
  static final String OF_UNADMITTED = "getPendingAppsOrderingPolicy";
  static final String OF_PARENT = "getQueueOrderingPolicy";

  private QueueOrderings() {}

  @SuppressWarnings("unchecked") // A leaf orders nothing but applications.
  public static OrderingPolicy<FiCaSchedulerApp> ofLeaf(CSQueue leaf) {
    return (OrderingPolicy<FiCaSchedulerApp>) get(leaf, OF_LEAF);
  }

  /** The applications that a leaf has not admitted, because of a limit on their masters. */
  @SuppressWarnings("unchecked") // Likewise.
  public static Collection<FiCaSchedulerApp> awaitingAdmission(CSQueue leaf) {
    return ((OrderingPolicy<FiCaSchedulerApp>) get(leaf, OF_UNADMITTED)).getSchedulableEntities();
  }

  public static QueueOrderingPolicy ofParent(CSQueue parent) {
    return (QueueOrderingPolicy) get(parent, OF_PARENT);
  }

  /** The getter's arguments are texts. */
  static Object get(Object owner, String getter, String... arguments) {
    Class<?>[] types = Collections.nCopies(arguments.length, String.class).toArray(new Class<?>[0]);
    try {
      return owner.getClass().getMethod(getter, types).invoke(owner, (Object[]) arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot call " + getter + " on " + owner, e);
    }
  }
}
