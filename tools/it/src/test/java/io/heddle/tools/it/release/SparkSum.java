package io.heddle.tools.it.release;

import io.heddle.tools.cluster.local.Installation;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Submits the Spark job that grows to two executors, shrinks to none and grows again. */
final class SparkSum {
  static final Path SPARK_3 = Installation.home().resolve("tools/spark/target");
  static final Path SPARK_4 = Installation.home().resolve("tools/spark4/target");

  private SparkSum() {}

  static LocalApp submit(LocalCluster cluster, String tags) throws Exception {
    return submit(cluster, tags, 1);
  }

  static LocalApp submit(LocalCluster cluster, String tags, int attempts) throws Exception {
    return submit(cluster, SPARK_3, tags, attempts);
  }

  static LocalApp submit(LocalCluster cluster, Path spark, String tags, int attempts)
      throws Exception {
    return submit(cluster, spark, tags, attempts, "ElasticSum");
  }

  /** Likewise for any program of that package. */
  static LocalApp submit(
      LocalCluster cluster, Path spark, String tags, int attempts, String main, String... arguments)
      throws Exception {
    Path jars =
        Files.createSymbolicLink(
            Files.createTempDirectory(cluster.folder(), "spark").resolve("jars"),
            spark.resolve("jars"));
    List<String> command = new ArrayList<>();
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
    command.addAll(List.of("--class", "io.heddle.tools.spark." + main));
    command.add(Client.jar(SPARK_3, "tools-spark").toString());
    command.addAll(List.of(arguments));
    ProcessBuilder process =
        Client.java(cluster.folder(), cluster.confFolder() + ":" + jars + "/*", command);
    process.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    return Client.submit(cluster, process);
  }
}
