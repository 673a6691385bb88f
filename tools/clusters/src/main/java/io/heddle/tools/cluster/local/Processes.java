package io.heddle.tools.cluster.local;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.ClusterException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.yarn.api.records.ContainerId;

/**
 * Finds containers' processes by the files in which their ids were noted, and waits for processes.
 */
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
        : ProcessHandle.of(Long.parseLong(pid.strip())).filter(Processes::runs);
  }

  /** A process that has ended has no program, even while its parent has yet to collect it. */
  private static boolean runs(ProcessHandle process) {
    return Files.exists(Path.of("/proc/" + process.pid() + "/exe"));
  }

  /** Returns a process's exit code once it has ended, even on a thread that is interrupted. */
  public static int awaitExit(Process process) {
    return CompletableFuture.supplyAsync(
            () -> ClusterException.attempt("wait for a process", process::waitFor),
            task -> new Thread(task).start())
        .join();
  }

  /** Does {@code kill -9} on that process, and waits until it is gone. */
  public static void kill(Path pidFile) {
    ProcessHandle process =
        in(pidFile).orElseThrow(() -> new ClusterException("No process runs for " + pidFile));
    process.destroyForcibly();
    Await.until("a killed process to end", () -> !runs(process));
  }
}
