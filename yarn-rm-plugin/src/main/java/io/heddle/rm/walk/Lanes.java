package io.heddle.rm.walk;

import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.HeddleSortingManager;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.seam.ConstraintTags;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/** All lanes. It hands each of them the changes that the {@link ChangeTracker} has gathered. */
@InterfaceAudience.Private
public final class Lanes implements ChangeTracker.Listener {
  private final CapacityScheduler scheduler;
  private final HeddleSortingManager manager;
  private final List<Lane> lanes = new ArrayList<>();

  public Lanes(CapacityScheduler scheduler, HeddleSortingManager manager) {
    this.scheduler = scheduler;
    this.manager = manager;
  }

  public Lane get(Partition partition, SchedulingMode mode) {
    for (Lane lane : lanes) {
      if (lane.partition.equals(partition) && lane.mode == mode) {
        return lane;
      }
    }
    Lane lane = new Lane(scheduler, partition, mode, manager.config().looksBeyondReservations);
    lanes.add(lane);
    return lane;
  }

  @Override
  public void applicationChanged(FiCaSchedulerApp app, boolean asksToo) {
    for (int i = 0; i < lanes.size(); i++) {
      lanes.get(i).applicationChanged(app, asksToo);
    }
  }

  @Override
  public void tagChanged(String tag) {
    for (Lane lane : lanes) {
      lane.sleepers.watching(tag).forEach(app -> lane.applicationChanged(app, true));
      lane.sleepers.watching(ConstraintTags.ANY).forEach(app -> lane.applicationChanged(app, true));
    }
  }

  @Override
  public void queuesChanged() {
    lanes.forEach(Lane::queuesChanged);
  }

  @Override
  public void everythingChanged() {
    lanes.clear();
  }
}
