package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The release archive on a host that has Bigtop's Hadoop 3.3.6, and only Java 8. */
@Tag("long")
@EnabledIfEnvironmentVariable(named = "JAVA8_HOME", matches = ".+")
class Java8IT {
  @TempDir static Path folder;
  private static Path home;
  private static Bigtop host;

  @BeforeAll
  static void install() throws IOException {
    home = Built.archiveIn(folder.resolve("heddle"));
    host = new Bigtop(folder.resolve("host")).install("3.3.6");
  }

  private static String heddle(String javaHome, String... arguments) throws IOException {
    ProcessBuilder heddle = host.command(home.resolve("bin/heddle")).directory(home.toFile());
    heddle.command(Stream.concat(heddle.command().stream(), Stream.of(arguments)).toList());
    heddle.environment().put("JAVA_HOME", javaHome);
    return Command.succeed(heddle, folder, Duration.ofMinutes(6));
  }

  @Test
  void theSelfTestFindsHadoopAndPassesWithDaemonsAndJobsOnJava8() throws IOException {
    assertThat(heddle(System.getenv("JAVA8_HOME"), "selftest"))
        .contains("On Hadoop 3.3.6 and Java 1.8")
        .containsPattern("(?s)(safe to switch on.*){4}");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "check conf",
        "configure --stage interceptor",
        "simulate --nodes examples/nodes.csv --requests examples/requests.csv --schemes pack",
        "replay --nodes examples/nodes.csv --history examples/history.csv --schemes stock,pack"
      })
  void aCommandPrintsWhatItDoesOnJava17(String line) throws IOException {
    assertThat(withoutProgress(heddle(System.getenv("JAVA8_HOME"), line.split(" "))))
        .isEqualTo(withoutProgress(heddle(System.getProperty("java.home"), line.split(" "))));
  }

  private static String withoutProgress(String output) {
    return output.replaceAll("(?m)^\\[.*\\n", "");
  }
}
