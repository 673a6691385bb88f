package io.heddle.tools.bench.lending;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.RemoteMaster;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.jobs.RestingMaps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/**
 * A real NodeManager of 6 GB that measures its containers. A neighbour holds 4 GB and uses next to
 * none, which leaves a MapReduce job room for its AM and three maps, and three more if it borrows.
 */
final class RealNode implements AutoCloseable {
  private static final String BORROWS = "heddle.use-lent-room=true";
  private static final String LENDING = "heddle.scheduler.lending.";
  private static final int NEIGHBOUR_MB = 4096 - 128;

  private final LocalCluster cluster;
  private final RemoteMaster neighbour;
  private final Path growth;

  RealNode() {
    cluster =
        LocalCluster.builder()
            .stock()
            .nodes(1)
            .shuffle()
            .setAll(Scheme.HEDDLE.settings())
            .set(CapacitySchedulerConfiguration.MAXIMUM_APPLICATION_MASTERS_RESOURCE_PERCENT, 1)
            .set(CapacitySchedulerConfiguration.PREFIX + "root.default.user-limit-factor", 2)
            .set(YarnConfiguration.NM_PMEM_MB, 6144)
            .set(YarnConfiguration.NM_RESOURCE_MON_INTERVAL_MS, 1000)
            .set(LENDING + "enabled", true)
            .set(LENDING + "window", "3s")
            // The daemons share the machine's processors, and each JVM that starts keeps one busy.
            .set(LENDING + "watch-cpu", false)
            .start();
    growth = cluster.folder().resolve("grow");
    try {
      neighbour =
          RemoteMaster.start(
              cluster, submission -> submission.setResource(Resource.newInstance(128, 1)));
      List<Container> granted =
          new ArrayList<>(
              neighbour.allocate(SimApp.ask(1, Resource.newInstance(NEIGHBOUR_MB, 1), 1)));
      cluster.await(
          "the neighbour's container",
          () -> !granted.isEmpty() || granted.addAll(neighbour.allocate()));
      // tail keeps a line in memory until it ends.
      neighbour.launch(
          granted.get(0),
          "until [ -e '%s' ]; do sleep 0.2; done; (head -c %dM /dev/zero; sleep 1800) | tail -n 1"
              .formatted(growth, NEIGHBOUR_MB - 100));
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  /** The seconds from submission to the end, of 12 maps of 10 s each. */
  double runJob(boolean borrows) {
    LocalApp job = RestingMaps.submit(cluster, 12, 0, 10, borrows ? BORROWS : "");
    job.awaitSuccess();
    ApplicationReport report = job.report();
    cluster.await(
        "the job's containers to end",
        () -> cluster.nodes().get(0).get("ws/v1/node/containers").findValues("id").size() == 2);
    return (double) (report.getFinishTime() - report.getStartTime()) / 1000;
  }

  /**
   * Has the neighbour grow to its size beside six maps that use most of theirs. Returns how many
   * containers were taken back, once the job has succeeded and the neighbour is seen to live.
   */
  int growNeighbour() {
    // The maps must outlast the growth, which can take half a minute on a busy virtual machine.
    LocalApp job = RestingMaps.submit(cluster, 6, 290, 60, BORROWS);
    cluster.await(
        "all maps to hold their memory",
        () -> containersMb() > 6144 - NEIGHBOUR_MB + 300 || job.hasEnded());
    ClusterException.attempt("create " + growth, () -> Files.createFile(growth));
    job.awaitSuccess();
    List<ContainerStatus> ended = neighbour.send(Master.request()).getCompletedContainersStatuses();
    if (!ended.isEmpty()) {
      throw new ClusterException("The neighbour has ended: " + ended);
    }
    return StringUtils.countMatches(cluster.rm().logText(), "Taking back container");
  }

  private int containersMb() throws IOException, YarnException {
    return cluster
        .yarn()
        .getNodeReports()
        .get(0)
        .getAggregatedContainersUtilization()
        .getPhysicalMemory();
  }

  @Override
  public void close() {
    try (cluster) {
      neighbour.close();
    }
  }
}
