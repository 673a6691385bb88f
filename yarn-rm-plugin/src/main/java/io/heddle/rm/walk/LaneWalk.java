package io.heddle.rm.walk;

import io.heddle.rm.select.Miss;
import io.heddle.rm.sleep.Sleep;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.CandidateNodeSet;
import org.jspecify.annotations.Nullable;

/**
 * One walk through the queues, which ends in at most one allocation or reservation. To Hadoop it is
 * the set of candidate nodes, and so it reaches each ask that has a turn.
 */
@InterfaceAudience.Private
public abstract class LaneWalk implements CandidateNodeSet<FiCaSchedulerNode> {
  public final Lane lane;
  public final long now;

  /** The turn in progress, unless Hadoop's queues are giving the turns. */
  @Nullable Turn turn;

  protected LaneWalk(Lane lane, long now) {
    this.lane = lane;
    this.now = now;
  }

  /** A sleep that waits for nothing yet. */
  Sleep newSleep() {
    return new Sleep(lane.partition.gains(), now + Miss.LONGEST_SLEEP_MILLIS);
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
    return lane.partition.name();
  }
}
