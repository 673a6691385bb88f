package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.CommandRun;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.it.fixture.HostScripts;
import io.heddle.tools.jobs.Placement;
import io.heddle.tools.jobs.WordCount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.LogAggregationStatus;
import org.apache.hadoop.yarn.client.cli.LogsCLI;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.webapp.util.WebServiceClient;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * MapReduce on HDFS, with log aggregation and EMR's settings. One of the three hosts has a
 * DataNode, and Spread would use them all.
 */
@Tag("long")
class HdfsIT {
  private static final String DATA_HOST = Loopback.name(2);

  @AutoClose private static Hdfs hdfs;
  @AutoClose private static LocalCluster cluster;

  /** What {@code yarn logs} has of one container. */
  private record Log(ContainerId container, String host, String text) {}

  @BeforeAll
  static void startCluster(@TempDir Path folder) throws IOException {
    hdfs = new Hdfs(folder, DATA_HOST);
    hdfs.start();
    cluster =
        LocalCluster.builder()
            .nodes(3)
            .shuffle()
            .setAll(Cloud.settings(32))
            .set(FileSystem.FS_DEFAULT_NAME_KEY, hdfs.address())
            .set("dfs.namenode.http-address", hdfs.webAddress())
            .set(YarnConfiguration.LOG_AGGREGATION_ENABLED, true)
            .start();
  }

  @Test
  void mapsRunWhereTheirBlocksAre() throws Exception {
    WordCount words =
        WordCount.submit(cluster, 1, Map.of(MRJobConfig.MR_NUM_OPPORTUNISTIC_MAPS_PERCENT, "0"));
    words.awaitAndCheck();

    assertThat(logsOfMaps(words.app()))
        .extracting(Log::host)
        .hasSize(WordCount.MAPS)
        .containsOnly(DATA_HOST);
  }

  /** MapReduce names no hosts for opportunistic maps. */
  @Test
  void theLogsOfTheInterceptorsContainersAreGatheredFromTheirHosts() throws Exception {
    WordCount words = WordCount.submit(cluster, 0);
    words.awaitAndCheck();

    List<Log> maps = logsOfMaps(words.app());
    assertThat(maps)
        .extracting(Log::container)
        .hasSize(WordCount.MAPS)
        .allMatch(Placement::isMinted);
    assertThat(maps.stream().map(Log::host).distinct()).hasSizeGreaterThan(1);
  }

  @Test
  void theAutoscalerLeavesTheDataNodesHostAlone(@TempDir Path folder) throws Exception {
    Object[] command =
        new HostScripts(folder)
            .command(cluster.rm().web(), "--once", "--dry-run", "--idle-timeout", "0");
    cluster.await(
        "the other hosts to be spare",
        () -> Stream.of(1, 3).map(Loopback::name).allMatch(CommandRun.of(command).out()::contains));

    assertThat(CommandRun.of(command).out()).contains("dry run: mark").doesNotContain(DATA_HOST);
    assertThat(CommandRun.of(ArrayUtils.addAll(command, "--namenode", "none")).out())
        .contains(DATA_HOST);
  }

  private static List<Log> logsOfMaps(LocalApp app) throws Exception {
    cluster.await(
        "the logs to be gathered",
        () -> app.report().getLogAggregationStatus() == LogAggregationStatus.SUCCEEDED);
    Path out = Files.createTempDirectory(cluster.folder(), "logs");
    WebServiceClient.initialize(cluster.conf());
    LogsCLI yarnLogs = new LogsCLI();
    yarnLogs.setConf(cluster.conf());
    assertThat(yarnLogs.run(new String[] {"-applicationId", "" + app.id(), "-out", "" + out}))
        .isZero();
    List<Log> logs = new ArrayList<>();
    try (Stream<Path> files = Files.walk(out)) {
      for (Path file : files.filter(HdfsIT::isOfContainer).toList()) {
        String node = file.getParent().getFileName().toString();
        logs.add(
            new Log(
                ContainerId.fromString(file.getFileName().toString()),
                node.substring(0, node.indexOf('_')),
                Files.readString(file)));
      }
    }
    return logs.stream().filter(log -> log.text().contains("Processing split: hdfs:")).toList();
  }

  private static boolean isOfContainer(Path file) {
    return file.getFileName().toString().startsWith("container_");
  }
}
