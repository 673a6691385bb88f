package io.heddle.opportunistic.nm;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Kills processes of the NodeManager's own user, without starting one: that can take a second on a
 * machine in trouble. Java 8 cannot send a signal, so an idle shell is kept for its built-in {@code
 * kill}. The shell ends with its input, and so with the NodeManager. Thread-safe.
 */
final class KillShell {
  private volatile @Nullable Process shell;

  /** Starts the shell, unless it runs. */
  synchronized void open() throws IOException {
    Process known = shell;
    if (known == null || !known.isAlive()) {
      shell =
          new ProcessBuilder("bash", "-s", "heddle-guard")
              .redirectErrorStream(true)
              .redirectOutput(new File("/dev/null"))
              .start();
    }
  }

  /** Does not wait. Does nothing without a shell, or to another user's process. */
  void kill(Collection<Integer> pids) throws IOException {
    Process known = shell;
    if (known != null && known.isAlive()) {
      String line =
          pids.stream().map(String::valueOf).collect(Collectors.joining(" ", "kill -9 ", "\n"));
      OutputStream input = known.getOutputStream();
      input.write(line.getBytes(StandardCharsets.US_ASCII));
      input.flush();
    }
  }

  synchronized void close() {
    Process known = shell;
    if (known != null) {
      known.destroy();
    }
  }
}
