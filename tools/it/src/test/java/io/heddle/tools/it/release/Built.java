package io.heddle.tools.it.release;

import io.heddle.tools.cluster.local.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The files that the build has left in the checkout's {@code target}. */
final class Built {
  private Built() {}

  static Path file(String pattern) throws IOException {
    try (var files = Files.newDirectoryStream(Installation.home().resolve("target"), pattern)) {
      return files.iterator().next();
    }
  }

  /** Unpacks the release archive into a new folder. */
  static Path archiveIn(Path home) throws IOException {
    Files.createDirectory(home);
    Command.succeed(
        new ProcessBuilder(
            "tar", "xzf", "" + file("heddle-*.tar.gz"), "--strip-components=1", "-C", "" + home),
        home.getParent(),
        Duration.ofMinutes(2));
    return home;
  }
}
