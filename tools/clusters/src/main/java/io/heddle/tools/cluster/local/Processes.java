package io.heddle.tools.cluster.local;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.ClusterException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** Finds the local cluster's containers by the files in which their process ids were noted. */
public final class Processes {
  private Processes() {}

  /** Where a NodeManager notes the process of a container that it has launched. */
  public static Path pidFile(Daemon node, ContainerId container) {
    return node.folder()
        .resolve("local/nmPrivate")
        .resolve(container.getApplicationAttemptId().getApplicationId().toString())
        .resolve(container.toString())
        .resolve(container + ".pid");
  }

  /** The process that a file names, if both are there. */
  public static Optional<ProcessHandle> in(Path pidFile) {
    if (!Files.exists(pidFile)) {
      return Optional.empty();
    }
    String pid = ClusterException.attempt("read " + pidFile, () -> Files.readString(pidFile));
    return pid.isBlank()
        ? Optional.empty()
        : ProcessHandle.of(Long.parseLong(pid.strip()))
            .filter(process -> process.info().command().isPresent());
  }

  /** Does {@code kill -9} on that process, and waits until it is gone. */
  public static void kill(Path pidFile) {
    ProcessHandle process =
        in(pidFile).orElseThrow(() -> new ClusterException("No process runs for " + pidFile));
    process.destroyForcibly();
    Await.until("a killed process to end", () -> process.info().command().isEmpty());
  }
}
