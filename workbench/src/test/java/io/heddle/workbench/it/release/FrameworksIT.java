package io.heddle.workbench.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.workbench.cluster.Loopback;
import io.heddle.workbench.cluster.local.Installation;
import io.heddle.workbench.cluster.local.LocalApp;
import io.heddle.workbench.cluster.local.LocalCluster;
import io.heddle.workbench.workload.jobs.Placement;
import io.heddle.workbench.workload.jobs.TezWordCount;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Unmodified jobs under all plugins. Both NodeManagers run a proxy, of which neither job knows. */
@Tag("long")
class FrameworksIT {
  static final Path TEZ = Installation.home().resolve("workbench/tez/target/jars");
  private static final Path BUILT = Installation.home().resolve("workbench/spark/target");

  private static LocalCluster cluster;

  @BeforeAll
  static void startCluster() {
    cluster = LocalCluster.builder().nodes(2).shuffle().start();
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @Test
  void sparkGrowsShrinksAndGrowsAgainInClusterMode() throws Exception {
    Command.succeed(submit(cluster), cluster.folder(), Duration.ofMinutes(3));
    LocalApp app =
        new LocalApp(
            cluster, cluster.yarn().getApplications(Set.of("SPARK")).get(0).getApplicationId());
    app.awaitSuccess();

    assertThat(app.masterOutput()).contains("first sum 500500", "second sum 500500");
    assertThat(Placement.of(app))
        .as("the driver, and at least one executor for each sum")
        .hasSizeGreaterThanOrEqualTo(3)
        .allMatch(Placement::byScheduler);
  }

  @Test
  void tezCountsWords() throws Exception {
    try (TezWordCount tez = new TezWordCount(cluster, TEZ)) {
      tez.awaitAndCheck();

      assertThat(Placement.of(tez.app())).hasSizeGreaterThan(1).allMatch(Placement::byScheduler);
    }
  }

  private static ProcessBuilder submit(LocalCluster cluster) throws Exception {
    Path jars = Files.createSymbolicLink(cluster.folder().resolve("spark"), BUILT.resolve("jars"));
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/java");
    command.add("-XX:TieredStopAtLevel=1");
    command.add("-D" + Loopback.HOSTS_PROPERTY + "=" + cluster.folder().resolve("hosts"));
    command.addAll(List.of("-cp", cluster.confFolder() + ":" + jars + "/*"));
    command.addAll(List.of("org.apache.spark.deploy.SparkSubmit", "--master", "yarn"));
    command.addAll(List.of("--deploy-mode", "cluster"));
    for (String setting :
        List.of(
            "spark.dynamicAllocation.enabled=true",
            "spark.dynamicAllocation.shuffleTracking.enabled=true",
            "spark.dynamicAllocation.shuffleTracking.timeout=3s",
            "spark.dynamicAllocation.executorIdleTimeout=3s",
            "spark.dynamicAllocation.maxExecutors=2",
            "spark.driver.memory=512m",
            "spark.executor.memory=512m",
            "spark.ui.enabled=false",
            "spark.yarn.jars=local:" + jars + "/*",
            "spark.yarn.stagingDir=" + cluster.folder().toUri(),
            "spark.yarn.maxAppAttempts=1",
            "spark.yarn.submit.waitAppCompletion=false",
            "spark.yarn.appMasterEnv.SPARK_LOCAL_IP=127.0.0.1",
            "spark.executorEnv.SPARK_LOCAL_IP=127.0.0.1")) {
      command.addAll(List.of("--conf", setting));
    }
    command.addAll(List.of("--class", "io.heddle.workbench.spark.ElasticSum"));
    try (var found = Files.newDirectoryStream(BUILT, "workbench-spark-*.jar")) {
      command.add(found.iterator().next().toString());
    }
    ProcessBuilder process = new ProcessBuilder(command);
    process.environment().put("HADOOP_CONF_DIR", cluster.confFolder().toString());
    process.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    return process;
  }
}
