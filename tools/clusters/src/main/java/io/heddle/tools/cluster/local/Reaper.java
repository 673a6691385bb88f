package io.heddle.tools.cluster.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.heddle.tools.cluster.ClusterException;
import java.io.File;
import java.util.UUID;
import org.apache.commons.io.IOUtils;

/**
 * Ends all processes of one cluster, however this JVM ends. Containers leave their NodeManager's
 * session and outlive it, so each process carries a mark in its environment and is found by that.
 */
final class Reaper implements AutoCloseable {
  static final String VARIABLE = "HEDDLE_CLUSTER";

  private final String mark = UUID.randomUUID().toString();
  private final Process watcher;

  Reaper() {
    watcher =
        ClusterException.attempt(
            "start a shell",
            () -> {
              String script = IOUtils.resourceToString("/reaper.sh", UTF_8);
              return new ProcessBuilder("setsid", "sh", "-c", script, "sh", VARIABLE + "=" + mark)
                  .redirectOutput(new File("/dev/null"))
                  .redirectErrorStream(true)
                  .start();
            });
  }

  /** The value of {@link #VARIABLE} in this cluster's processes. */
  String mark() {
    return mark;
  }

  /** Returns once no marked process is left. */
  @Override
  public void close() {
    IOUtils.closeQuietly(watcher.getOutputStream());
    if (Processes.awaitExit(watcher) != 0) {
      throw new ClusterException("Processes with " + VARIABLE + "=" + mark + " would not end");
    }
  }
}
