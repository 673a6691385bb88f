package io.heddle.rm.hadoop;

import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a probe while activities are recorded. Hadoop notes a declined probe as a matter of
 * locality, which is false. The activities API leaves out an entry without a node's id, unless it
 * is the ask's last. So this node loses its id when it is declined, and a true entry follows.
 */
final class UnrecordedProbe extends FiCaSchedulerNode {
  final FiCaSchedulerNode real;

  private final Runnable recordTruth;
  private boolean declined;

  UnrecordedProbe(FiCaSchedulerNode real, Runnable recordTruth) {
    super(
        real.getRMNode(),
        !real.getNodeName().equals(real.getRMNode().getHostName()),
        real.getLabels());
    this.real = real;
    this.recordTruth = recordTruth;
  }

  void decline() {
    declined = true;
  }

  /** Hadoop has finished with the node. */
  void done() {
    if (declined) {
      declined = false;
      recordTruth.run();
    }
  }

  @Override
  public @Nullable NodeId getNodeID() {
    return declined ? null : super.getNodeID();
  }
}
