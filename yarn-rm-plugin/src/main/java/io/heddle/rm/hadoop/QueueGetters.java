package io.heddle.rm.hadoop;

import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueResourceQuotas;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.ManagedParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.QueueOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;

/** Queues' getters that are public, but whose classes or types differ by version. */
@InterfaceAudience.Private
public final class QueueGetters {
  private QueueGetters() {}

  @SuppressWarnings("unchecked") // A leaf orders nothing but applications.
  public static OrderingPolicy<FiCaSchedulerApp> orderOf(CSQueue leaf) {
    return (OrderingPolicy<FiCaSchedulerApp>) get(leaf, "getOrderingPolicy");
  }

  public static QueueOrderingPolicy orderOfChildren(CSQueue parent) {
    return (QueueOrderingPolicy) get(parent, "getQueueOrderingPolicy");
  }

  /** The applications that a leaf has not admitted, because of a limit on their masters. */
  @SuppressWarnings("unchecked") // A leaf orders nothing but applications.
  public static Collection<FiCaSchedulerApp> awaitingAdmission(CSQueue leaf) {
    return ((OrderingPolicy<FiCaSchedulerApp>) get(leaf, "getPendingAppsOrderingPolicy"))
        .getSchedulableEntities();
  }

  /** A leaf's containers in a labelled partition that asked for no label. */
  @SuppressWarnings("unchecked") // As Hadoop declares it.
  public static Collection<RMContainer> unlabelledIn(CSQueue leaf, String partition) {
    Collection<RMContainer> listed =
        ((Map<String, ? extends Collection<RMContainer>>)
                get(leaf, "getIgnoreExclusivityRMContainers"))
            .get(partition);
    return listed == null ? Collections.emptyList() : listed;
  }

  /** A queue's {@code minimum-user-limit-percent}, as a share. */
  public static double leastUserShare(UsersManager users) {
    return ((Number) get(users, "getUserLimit")).doubleValue() / 100;
  }

  /** Whether a queue was created on demand in the way that Hadoop 3.4 has added. */
  public static boolean isDynamic(CSQueue queue) {
    return !HadoopVersion.IS_3_3 && (Boolean) get(queue, "isDynamicQueue");
  }

  /** What the masters of an application's user may hold in its queue. */
  public static Resource masterLimitOfUser(FiCaSchedulerApp app, String partition) {
    return (Resource)
        get(app.getQueue(), "getUserAMResourceLimitPerPartition", partition, app.getUser());
  }

  /** The amounts in the template of a managed parent's leaves. From Hadoop 3.4. */
  static QueueResourceQuotas templateAmountsOf(ManagedParentQueue parent) {
    return (QueueResourceQuotas) get(parent.getLeafQueueTemplate(), "getResourceQuotas");
  }

  private static Object get(Object owner, String getter, String... arguments) {
    Class<?>[] types = Collections.nCopies(arguments.length, String.class).toArray(new Class<?>[0]);
    try {
      return owner.getClass().getMethod(getter, types).invoke(owner, (Object[]) arguments);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot call " + getter + " on " + owner, e);
    }
  }
}
