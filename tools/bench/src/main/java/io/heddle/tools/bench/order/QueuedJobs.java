package io.heddle.tools.bench.order;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.jobs.RestingMaps;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** Small MapReduce jobs that come to a real NodeManager which a large one has filled. */
record QueuedJobs(ApplicationReport large, List<ApplicationReport> small) {
  static final int SLOTS = 9;
  static final int LARGE_MAPS = 48;
  static final int SMALL_JOBS = 2;
  static final int SMALL_MAPS = 6;
  static final int MAP_SECONDS = 10;

  private static final String QUEUE = CapacitySchedulerConfiguration.PREFIX + "root.default.";

  static final Scheme FIFO = Scheme.SINGLE_TUNED.named("fifo", "Tuned stock, FIFO");
  static final Scheme FAIR =
      FIFO.named("fair", "Tuned stock, fair").with(QUEUE + "ordering-policy", "fair");
  static final Scheme LEAST_WORK =
      Scheme.HEDDLE
          .named("least-work", "Heddle, least work")
          .with(QUEUE + "heddle.order", "least-work");

  static QueuedJobs run(Scheme scheme) {
    try (LocalCluster cluster =
        LocalCluster.builder()
            .stock()
            .nodes(1)
            .shuffle()
            .setAll(scheme.settings())
            .set(CapacitySchedulerConfiguration.MAXIMUM_APPLICATION_MASTERS_RESOURCE_PERCENT, 1)
            .set(YarnConfiguration.NM_PMEM_MB, SLOTS * 512)
            .start()) {
      LocalApp large = submit(cluster, LARGE_MAPS);
      cluster.await(
          "the large job to fill the node",
          () -> large.report().getApplicationResourceUsageReport().getNumUsedContainers() == SLOTS);
      List<LocalApp> small =
          Stream.generate(() -> submit(cluster, SMALL_MAPS)).limit(SMALL_JOBS).toList();
      small.forEach(LocalApp::awaitSuccess);
      large.awaitSuccess();
      return new QueuedJobs(large.report(), small.stream().map(LocalApp::report).toList());
    }
  }

  double largeSeconds() {
    return secondsOf(large);
  }

  double meanSmallSeconds() {
    return small.stream().mapToDouble(QueuedJobs::secondsOf).average().orElseThrow();
  }

  private static LocalApp submit(LocalCluster cluster, int maps) {
    return RestingMaps.submit(cluster, maps, 0, MAP_SECONDS, "");
  }

  private static double secondsOf(ApplicationReport job) {
    return (double) (job.getFinishTime() - job.getStartTime()) / 1000;
  }
}
