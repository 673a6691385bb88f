package io.heddle.rm.queues;

import io.heddle.rm.placement.Wait;
import io.heddle.rm.placement.WakeCondition;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.CandidateNodeSet;
import org.jspecify.annotations.Nullable;

/**
 * One walk through the queues, which ends in at most one allocation or reservation. To Hadoop it is
 * the set of candidate nodes, and so it reaches each ask that has a turn.
 */
@InterfaceAudience.Private
public abstract class QueueWalk implements CandidateNodeSet<FiCaSchedulerNode> {
  public final QueueTraversal traversal;
  public final long now;

  /** The turn in progress, unless Hadoop's queues are giving the turns. */
  @Nullable Turn turn;

  private boolean cutShort;
  private boolean givesTurns = true;

  protected QueueWalk(QueueTraversal traversal, long now) {
    this.traversal = traversal;
    this.now = now;
  }

  /** A condition that waits for nothing yet. */
  WakeCondition newCondition() {
    return new WakeCondition(traversal.partition.freedNodes(), now + Wait.LONGEST_MILLIS);
  }

  /** Runs an application's turn. */
  protected CSAssignment give(FiCaSchedulerApp app, Supplier<CSAssignment> assign) {
    return assign.get();
  }

  /** Has Hadoop's leaf go through its applications, while no ask has a turn. */
  void withoutTurns(Runnable visit) {
    givesTurns = false;
    try {
      visit.run();
    } finally {
      givesTurns = true;
    }
  }

  public boolean givesTurns() {
    return givesTurns;
  }

  /** No further ask has a turn, and whoever has missed one stays awake. */
  public void cutShort() {
    cutShort = true;
    if (turn != null) {
      turn.wake.endBy(now);
    }
  }

  public boolean isCutShort() {
    return cutShort;
  }

  public @Nullable Turn turn() {
    return turn;
  }

  @Override
  public long getVersion() {
    return 0;
  }

  @Override
  public String getPartition() {
    return traversal.partition.name();
  }
}
