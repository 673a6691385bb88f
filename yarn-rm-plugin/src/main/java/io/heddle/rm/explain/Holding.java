package io.heddle.rm.explain;

import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/** What one application holds of the room that an ask waits for. The ACLs may hide all of it. */
@InterfaceAudience.Private
public final class Holding {
  public final ApplicationId application;
  public final String user;
  public final String queue;

  /** With what it has reserved. */
  public final Resource amount;

  /** The largest share of the cluster that this is, in the types that count. */
  public final double share;

  /** Whether that is its master and nothing else. */
  public final boolean masterAlone;

  /** Whether it wants more. */
  public final boolean waits;

  final FiCaSchedulerApp app;

  Holding(FiCaSchedulerApp app, String partition, Resource amount, double share) {
    this.share = share;
    this.app = app;
    this.application = app.getApplicationId();
    this.user = app.getUser();
    this.queue = ((CSQueue) app.getQueue()).getQueuePath();
    this.amount = Resources.clone(amount);
    this.masterAlone =
        !app.getUnmanagedAM()
            && !app.isWaitingForAMContainer()
            && partition.equals(app.getAppAMNodePartitionName())
            && app.getAppAttemptResourceUsage()
                .getUsed(partition)
                .equals(app.getAMResource(partition));
    this.waits = !app.getSchedulerKeys().isEmpty();
  }
}
