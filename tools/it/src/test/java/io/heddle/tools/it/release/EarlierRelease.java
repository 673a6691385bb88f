package io.heddle.tools.it.release;

import io.heddle.tools.cluster.local.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The release from which rolling upgrades are tested, built from this repository's history. */
final class EarlierRelease {
  static final String COMMIT = "8b43ae1";
  static final String VERSION = "0.1.0";

  private static final Path FOLDER = Path.of("target/release-" + COMMIT).toAbsolutePath();

  /** The folder lib appears whole or not at all. */
  private static final String BUILD =
      """
      set -e
      git archive "$1" | tar x -C "$2"
      cd "$2"
      mvn -B -q -Dquick -Dmaven.test.skip package -pl yarn-rm-plugin,yarn-nm-interceptor -am
      mkdir -p new
      cp yarn-*/target/yarn-*.jar new
      mv new lib
      """;

  private EarlierRelease() {}

  /** False in a shallow clone, or a copy without git. */
  static boolean isInHistory() throws IOException {
    try (Command git = Command.start(shell("git cat-file -e \"$1\""), FOLDER)) {
      return git.exitCode(Duration.ofMinutes(1)) == 0;
    }
  }

  /** The folder of its two server jars, which are built on first use. */
  static Path jars() throws IOException {
    Path lib = FOLDER.resolve("lib");
    if (!Files.isDirectory(lib)) {
      Command.succeed(shell(BUILD), FOLDER, Duration.ofMinutes(5));
    }
    return lib;
  }

  private static ProcessBuilder shell(String script) throws IOException {
    Files.createDirectories(FOLDER);
    return new ProcessBuilder("sh", "-c", script, "sh", COMMIT, FOLDER.toString())
        .directory(Installation.home().toFile());
  }
}
