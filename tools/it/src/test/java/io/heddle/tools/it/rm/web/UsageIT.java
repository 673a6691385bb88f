package io.heddle.tools.it.rm.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.heddle.opportunistic.nm.OpportunisticListener;
import io.heddle.rm.history.HistoryFormat;
import io.heddle.rm.history.JobLine;
import io.heddle.rm.history.JobRun;
import io.heddle.tools.CommandRun;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.jobs.WordCount;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A real MapReduce job, some of whose maps are opportunistic, on NodeManagers that measure it. */
@Tag("long")
class UsageIT {
  @Test
  void itsHoldingIsWhatHadoopCountsAndItsUseIsMeasured() throws Exception {
    try (LocalCluster cluster =
        LocalCluster.builder()
            .nodes(2)
            .shuffle()
            .set(
                YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS,
                OpportunisticListener.class.getName())
            .start()) {
      WordCount words =
          WordCount.submit(cluster, 1, Map.of(MRJobConfig.MR_NUM_OPPORTUNISTIC_MAPS_PERCENT, "50"));
      words.awaitAndCheck();
      cluster.await("its last line", () -> lines(cluster).stream().anyMatch(JobLine::hasEnded));

      JobRun logged = new JobRun(lines(cluster));
      JsonNode shown =
          new ObjectMapper()
              .readTree(cluster.rm().web().resolve("heddle/usage").toURL())
              .at("/applications/0");
      long hadoops =
          cluster
              .yarn()
              .getApplicationReport(ApplicationId.fromString(logged.last.id()))
              .getApplicationResourceUsageReport()
              .getMemorySeconds();
      String why = CommandRun.of("why", logged.last.id(), "--rm", cluster.rm().web()).out();
      System.out.println(why + shown + "\nHadoop counts " + hadoops);

      assertThat(logged.last.state).isEqualTo("SUCCEEDED");
      assertThat(shown.get("allocatedMbSeconds").asDouble())
          .isCloseTo(logged.totals.allocatedMbSeconds, within(1.0))
          .isCloseTo((double) hadoops, withinPercentage(5));
      assertThat(logged.totals.usedMbSeconds)
          .isPositive()
          .isLessThan(logged.totals.measuredMbSeconds);
      assertThat(logged.sizes)
          .allMatch(use -> use.peakMb > 20 && use.peakMb <= use.size.mb)
          .map(use -> use.role.key() + " " + use.containers)
          .containsExactly("master 1", "map " + WordCount.MAPS, "reduce 1");
      assertThat(why).contains("Waited:", "Preempted: nothing", "(reduce): a peak of");
    }
  }

  private static List<JobLine> lines(LocalCluster cluster) throws IOException {
    String log = Files.readString(cluster.rm().log());
    // The last line may be half written.
    return log.substring(0, log.lastIndexOf('\n') + 1)
        .lines()
        .map(HistoryFormat::read)
        .filter(JobLine.class::isInstance)
        .map(JobLine.class::cast)
        .toList();
  }
}
