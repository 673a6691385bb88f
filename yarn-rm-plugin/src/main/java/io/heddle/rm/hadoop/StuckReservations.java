package io.heddle.rm.hadoop;

import java.util.Collections;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;

/**
 * The way round a fault of the stock scheduler in Hadoop 3.3. With multi-node placement, it returns
 * to a reserved node only while the partition is 100% used. Otherwise the node drains and stays
 * idle, and the container that reserved it goes on waiting. There, no reservation is better.
 *
 * <p>Hadoop reserves the last node of an offer if that node could hold the request. So each offer
 * ends with a stand-in that can hold none, and that the scheduler never hears of otherwise.
 */
@InterfaceAudience.Private
public final class StuckReservations {
  /** Whether this Hadoop is older than the first one known to be free of the fault. */
  public static final boolean POSSIBLE = HadoopVersion.isBefore("3.4.3");

  /** No real partition can have this name, so Hadoop passes the stand-in over without a warning. */
  private static final String NO_PARTITION = "<end of offer>";

  private StuckReservations() {}

  /** A node of size zero, under the name of a real one. */
  @SuppressWarnings("unchecked") // The Capacity Scheduler has no other type of node.
  public static <N extends SchedulerNode> N standIn(N real) {
    SchedulerNode standIn =
        new FiCaSchedulerNode(real.getRMNode(), false, Collections.singleton(NO_PARTITION));
    standIn.updateTotalResource(Resource.newInstance(0, 0));
    return (N) standIn;
  }
}
