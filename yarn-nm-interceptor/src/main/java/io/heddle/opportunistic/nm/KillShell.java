package io.heddle.opportunistic.nm;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Kills processes of the NodeManager's own user, without starting one: that can take a second on a
 * machine in trouble. Java 8 cannot send a signal, so an idle shell is kept for its built-in {@code
 * kill}. The shell ends with its input, and so with the NodeManager.
 */
final class KillShell {
  // Together well below what a pipe holds, so that a write never waits.
  private static final int MOST_PIDS = 1000;
  private static final int MOST_UNANSWERED_BYTES = 16_384;

  private volatile @Nullable Process shell;
  private boolean closed;

  /** For the thread that kills. */
  private int unansweredBytes;

  boolean isOpen() {
    Process known = shell;
    return known != null && known.isAlive();
  }

  /** Starts the shell, unless it runs or has been closed for good. */
  synchronized void open() throws IOException {
    if (!closed && !isOpen()) {
      shell =
          new ProcessBuilder("bash", "-s", "heddle-guard")
              .redirectError(new File("/dev/null"))
              .start();
    }
  }

  /**
   * For one thread at a time, which never waits: a shell that has stopped answering is ended. Does
   * nothing without a shell, or to another user's process.
   */
  void kill(Collection<Integer> pids) throws IOException {
    Process known = shell;
    if (known == null || !known.isAlive()) {
      return;
    }
    InputStream answers = known.getInputStream();
    if (answers.read(new byte[answers.available()]) > 0) {
      unansweredBytes = 0;
    } else if (unansweredBytes > MOST_UNANSWERED_BYTES) {
      unansweredBytes = 0;
      known.destroyForcibly();
      return;
    }
    String line =
        pids.stream()
            .limit(MOST_PIDS)
            .map(String::valueOf)
            .collect(Collectors.joining(" ", "kill -9 ", "; echo\n"));
    unansweredBytes += line.length();
    OutputStream input = known.getOutputStream();
    input.write(line.getBytes(StandardCharsets.US_ASCII));
    input.flush();
  }

  synchronized void close() {
    closed = true;
    Process known = shell;
    if (known != null) {
      known.destroyForcibly();
    }
  }
}
