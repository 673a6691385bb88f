package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.local.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher with the jars of an installed Hadoop, here the oldest that is supported. */
@Tag("long")
class SelfTestIT {
  private static final Duration LIMIT = Duration.ofMinutes(6);

  @TempDir Path folder;
  private Path heddle;

  /** Laid out as the release archive is, so that the launcher builds nothing. */
  @BeforeEach
  void install() throws IOException {
    heddle = Files.createDirectories(folder.resolve("heddle/bin")).resolve("heddle");
    Files.copy(
        Installation.home().resolve("bin/heddle"), heddle, StandardCopyOption.COPY_ATTRIBUTES);
    Files.createSymbolicLink(folder.resolve("heddle/lib"), Installation.lib());
    for (String name : List.of("conf", "tools", "LICENSE")) {
      Files.createSymbolicLink(
          folder.resolve("heddle").resolve(name), Installation.home().resolve(name));
    }
  }

  @Test
  void anInstalledHadoopPassesTheSelfTestAndTheCheck() throws IOException {
    Path home = folder.resolve("vendor's hadoop");
    Path yarn = Files.createDirectories(home.resolve("share/hadoop/yarn"));
    Files.createSymbolicLink(yarn.resolve("lib"), Installation.hadoopJars("3.3.4"));
    // A release of Heddle that is installed there must not be the one under test.
    Files.writeString(yarn.resolve("yarn-rm-plugin-0.0.1.jar"), "");

    assertThat(Command.succeed(heddle("selftest", "--hadoop-home", home), folder, LIMIT))
        .contains("On Hadoop 3.3.4")
        .containsPattern("(?s)(safe to switch on.*){4}");
    assertThat(
            Command.succeed(
                heddle("check", Installation.conf(), "--hadoop-home=" + yarn), folder, LIMIT))
        .contains("0 errors");
  }

  @Test
  void aFolderWithoutHadoopIsRefused() throws IOException {
    try (Command run =
        Command.start(heddle("selftest", "--hadoop-home", Installation.conf()), folder)) {
      assertThat(run.exitCode(LIMIT)).isEqualTo(2);
      assertThat(run.output()).contains("has no hadoop-common jar");
    }
  }

  private ProcessBuilder heddle(Object... arguments) {
    List<String> command = new ArrayList<>(List.of(heddle.toString()));
    List.of(arguments).forEach(argument -> command.add(argument.toString()));
    ProcessBuilder launcher = new ProcessBuilder(command);
    launcher.environment().put("JAVA_HOME", System.getProperty("java.home"));
    launcher.environment().put("XDG_CACHE_HOME", folder.resolve("cache").toString());
    return launcher;
  }
}
