package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.heddle.tools.Heddle;
import io.heddle.tools.cluster.local.Installation;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class FaultsIT {
  /** The commit of the last release. */
  private static final String RELEASE = "cab4512";

  @TempDir Path folder;

  @Test
  void runningJobsSurviveEveryFault() throws IOException {
    List<String> command = new ArrayList<>(List.of("bench", "faults", "--tez=" + FrameworksIT.TEZ));
    boolean upgrade = hasHistory();
    if (upgrade) {
      command.add("--earlier=" + buildRelease());
    }
    StringWriter output = new StringWriter();
    PrintWriter both = new PrintWriter(output);

    int exit =
        Heddle.commandLine().setOut(both).setErr(both).execute(command.toArray(String[]::new));

    System.out.println(output);
    assertThat(output.toString())
        .contains(upgrade ? "14 of 14 faults survived" : "13 of 13 faults survived");
    assertThat(exit).isZero();
    assumeTrue(upgrade, "The upgrade was left out: this copy has no commit " + RELEASE);
  }

  private boolean hasHistory() throws IOException {
    try (Command git = Command.start(shell("git cat-file -e " + RELEASE), folder)) {
      return git.exitCode(Duration.ofMinutes(1)) == 0;
    }
  }

  private Path buildRelease() throws IOException {
    Command.succeed(
        shell(
            "git archive "
                + RELEASE
                + " | tar x -C \"$1\" && cd \"$1\" && mkdir lib"
                + " && mvn -B -q -Dquick -Dmaven.test.skip package -pl yarn-rm-plugin,yarn-nm-interceptor"
                + " && cp yarn-*/target/*.jar lib"),
        folder,
        Duration.ofMinutes(5));
    return folder.resolve("lib");
  }

  private ProcessBuilder shell(String script) {
    return new ProcessBuilder("sh", "-c", script, "sh", folder.toString())
        .directory(Installation.home().toFile());
  }
}
