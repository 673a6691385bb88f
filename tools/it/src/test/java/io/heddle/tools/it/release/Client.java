package io.heddle.tools.it.release;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ApplicationReport;

/** Runs a framework's own command, in a JVM of its own, against a local cluster. */
final class Client {
  private Client() {}

  /** The command for a main class and its arguments, with the hosts file of a cluster's folder. */
  static ProcessBuilder java(Path folder, String classpath, List<String> main) {
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/java");
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.add("-D" + Loopback.HOSTS_PROPERTY + "=" + folder.resolve("hosts"));
    command.addAll(List.of("-cp", classpath));
    command.addAll(main);
    return new ProcessBuilder(command);
  }

  /** Runs a command that submits an application and does not wait for its end. */
  static LocalApp submit(LocalCluster cluster, ProcessBuilder command) throws IOException {
    command.environment().put("HADOOP_CONF_DIR", cluster.confFolder().toString());
    Command.succeed(command, cluster.folder(), Duration.ofMinutes(3));
    return new LocalApp(
        cluster,
        ClusterException.attempt("list the applications", () -> cluster.yarn().getApplications())
            .stream()
            .map(ApplicationReport::getApplicationId)
            .max(Comparator.naturalOrder())
            .orElseThrow());
  }

  /** The jar of an artifact in a folder, whatever its version. */
  static Path jar(Path folder, String artifact) throws IOException {
    try (var found = Files.newDirectoryStream(folder, artifact + "-*.jar")) {
      return found.iterator().next();
    }
  }
}
