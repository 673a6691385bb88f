package io.heddle.tools.it.release;

import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.local.Installation;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationReport;

/** Submits the Spark job that grows to two executors, shrinks to none and grows again. */
final class SparkSum {
  private static final Path BUILT = Installation.home().resolve("tools/spark/target");

  private SparkSum() {}

  static LocalApp submit(LocalCluster cluster, String tags) throws Exception {
    return submit(cluster, tags, 1);
  }

  static LocalApp submit(LocalCluster cluster, String tags, int attempts) throws Exception {
    Command.succeed(command(cluster, tags, attempts), cluster.folder(), Duration.ofMinutes(3));
    return new LocalApp(
        cluster,
        cluster.yarn().getApplications(Set.of("SPARK")).stream()
            .map(ApplicationReport::getApplicationId)
            .max(Comparator.naturalOrder())
            .orElseThrow());
  }

  private static ProcessBuilder command(LocalCluster cluster, String tags, int attempts)
      throws Exception {
    Path jars =
        Files.createSymbolicLink(
            Files.createTempDirectory(cluster.folder(), "spark").resolve("jars"),
            BUILT.resolve("jars"));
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
            "spark.yarn.tags=" + tags,
            "spark.yarn.jars=local:" + jars + "/*",
            "spark.yarn.stagingDir=" + cluster.folder().toUri(),
            "spark.yarn.maxAppAttempts=" + attempts,
            "spark.yarn.submit.waitAppCompletion=false",
            "spark.yarn.appMasterEnv.SPARK_LOCAL_IP=127.0.0.1",
            "spark.executorEnv.SPARK_LOCAL_IP=127.0.0.1")) {
      command.addAll(List.of("--conf", setting));
    }
    command.addAll(List.of("--class", "io.heddle.tools.spark.ElasticSum"));
    try (var found = Files.newDirectoryStream(BUILT, "tools-spark-*.jar")) {
      command.add(found.iterator().next().toString());
    }
    ProcessBuilder process = new ProcessBuilder(command);
    process.environment().put("HADOOP_CONF_DIR", cluster.confFolder().toString());
    process.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    return process;
  }
}
