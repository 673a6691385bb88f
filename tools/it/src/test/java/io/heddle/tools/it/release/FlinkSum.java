package io.heddle.tools.it.release;

import io.heddle.tools.cluster.local.Installation;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Submits the Flink job that needs two TaskManagers at once, in application mode. */
final class FlinkSum {
  private static final Path BUILT = Installation.home().resolve("tools/flink/target");

  private FlinkSum() {}

  static LocalApp submit(LocalCluster cluster, String tags) throws IOException {
    Path jars = BUILT.resolve("jars");
    Path conf = Files.createTempDirectory(cluster.folder(), "flink");
    Files.write(
        conf.resolve("config.yaml"),
        List.of(
            "jobmanager.memory.process.size: 1024m",
            "taskmanager.memory.process.size: 1024m",
            "env.java.opts.all: --add-opens=java.base/java.util=ALL-UNNAMED",
            "yarn.staging-directory: " + conf.toUri(),
            // Flink wants one jar named as its own, and ships the others from FLINK_LIB_DIR.
            "yarn.flink-dist-jar: " + Client.jar(jars, "flink-yarn"),
            "flink.yarn.application.classpath: " + cluster.classpath().replace(':', ',')));
    ProcessBuilder flink =
        Client.java(
            cluster.folder(),
            jars + "/*:" + cluster.classpath(),
            List.of(
                "org.apache.flink.client.cli.CliFrontend",
                "run-application",
                "--target=yarn-application",
                "-Dyarn.tags=" + tags,
                "--class=io.heddle.tools.flink.ParallelSum",
                Client.jar(BUILT, "tools-flink").toString()));
    flink.environment().put("FLINK_CONF_DIR", conf.toString());
    flink.environment().put("FLINK_LIB_DIR", jars.toString());
    return Client.submit(cluster, flink);
  }
}
