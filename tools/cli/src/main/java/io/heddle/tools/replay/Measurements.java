package io.heddle.tools.replay;

import io.heddle.rm.measure.ApplicationUse;
import io.heddle.rm.measure.LocalFiles;
import io.heddle.rm.measure.NodeUse;
import io.heddle.rm.measure.UseTotals;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Size;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;

/**
 * The nodes' measurements, which lending goes by. A container uses its recorded peak for all of its
 * life, and all that it holds where the history has no measurement. A machine is as large as its
 * node, and runs nothing else.
 */
final class Measurements implements Actor {
  /** A node that is silent for three times as long stops lending. */
  private static final long INTERVAL_MILLIS = 10_000;

  private final SimCluster cluster;
  private final Fleet fleet;
  private final long[] usedMb;
  private final double[] usedVcores;
  private long next;
  private boolean odd;

  Measurements(SimCluster cluster, Fleet fleet) {
    this.cluster = cluster;
    this.fleet = fleet;
    this.usedMb = new long[fleet.size()];
    this.usedVcores = new double[fleet.size()];
  }

  /** An idle cluster is not measured, so what it lends next waits for a window of measurements. */
  @Override
  public long next(Work work) {
    return Arrays.stream(usedMb).anyMatch(mb -> mb > 0) && work.goesOn() ? next : Heartbeats.NEVER;
  }

  @Override
  public void act(long now, Work work) {
    next = now + INTERVAL_MILLIS;
    odd = !odd;
    fleet.up().forEach(this::report);
  }

  private void report(int position) {
    SimNode node = fleet.at(position);
    node.measure(() -> new NodeUse(0, /* guarded= */ true, withData(position)));
    node.report(
        status -> {
          int mb = (int) usedMb[position];
          float cpu = (float) usedVcores[position];
          // Figures that never change are taken for those of a dead monitor.
          status.setNodeUtilization(ResourceUtilization.newInstance(mb + (odd ? 1 : 2), 0, cpu));
          status.setContainersUtilization(ResourceUtilization.newInstance(mb, 0, cpu));
        });
    node.heartbeat();
  }

  /** A history does not say who wrote shuffle data, so everyone did, as without lending. */
  private List<ApplicationUse> withData(int position) {
    LocalFiles some = new LocalFiles(1, 1, /* settled= */ true);
    return fleet.applicationsOn(position).stream()
        .map(
            app ->
                new ApplicationUse(
                    app.getClusterTimestamp(), app.getId(), UseTotals.NONE, some, List.of()))
        .toList();
  }

  @Override
  public void started(Container container, Run run) {
    next = Math.max(next, run.start());
    add(run, 1);
    // Until a container runs, lending counts it at its full size.
    cluster
        .scheduler()
        .getRMContainer(container.getId())
        .handle(new RMContainerEvent(container.getId(), RMContainerEventType.LAUNCHED));
  }

  @Override
  public void ended(ContainerId container, Run run, long now) {
    add(run, -1);
  }

  private void add(Run run, int sign) {
    Job.Use use = run.job().use();
    usedMb[run.node()] +=
        sign * (use == null ? run.size().get(Size.MEMORY) : Math.max(1, use.peakMb()));
    usedVcores[run.node()] += sign * (use == null ? run.size().get(Size.VCORES) : use.cpus());
  }
}
