package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.heddle.tools.Heddle;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The random stories can fail: they find the earlier release's faults with no hint. */
@Tag("long")
class EarlierStoriesIT {
  @Test
  void theSearchFindsFaultsOfEachKind(@TempDir Path folder) throws IOException {
    assumeTrue(EarlierRelease.isInHistory(), "This copy has no commit " + EarlierRelease.COMMIT);
    Path plugin =
        EarlierRelease.jars().resolve("yarn-rm-plugin-" + EarlierRelease.VERSION + ".jar");
    ProcessBuilder search =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            Heddle.class.getName(),
            "bench",
            "stories",
            "--plugin=" + plugin,
            "--from-seed=6000000",
            "--seeds=150",
            "--seconds=240");

    try (Command command = Command.start(search, folder)) {
      assertThat(command.exitCode(Duration.ofMinutes(6))).isOne();
      assertThat(command.output())
          .contains(
              ": owed-room-is-made: ",
              ": kill-leads-to-grant: ",
              ": held-back-costs-nothing: ",
              ": gang-starts: ",
              ": headroom-shows-cap: ")
          .doesNotContain(": nothing-throws", ": same-answers");
    }
  }
}
