package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.RmSettings;
import io.heddle.tools.cluster.local.Installation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.ClassOrderer.ClassName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the tests tagged every-version, as compiled, with another Hadoop under the same jars. */
@Tag("long")
class VersionsIT {
  private static final Pattern TEST_LIBRARY =
      Pattern.compile(
          "(junit-(jupiter|platform)|open-?test|apiguardian|assertj|jqwik|mockito|byte-buddy"
              + "|objenesis|jspecify).*");

  /**
   * A version with a minimum allocation in MB after it runs with the {@link Cloud}'s settings.
   * Hadoop's own are left to one release of 3.3, which rounds limits otherwise, and to the build's
   * own Hadoop. {@code -Dheddle.versions=3.3.4,3.4.1:32} runs others.
   */
  static List<String> versions() {
    return List.of(System.getProperty("heddle.versions", "3.3.3:32,3.3.6,3.5.0:1").split(","));
  }

  @ParameterizedTest
  @MethodSource("versions")
  void theSameJarsPassOn(String setup) throws Exception {
    String[] parts = setup.split(":", 2);
    String version = parts[0];
    Path folder =
        Files.createDirectories(
            Path.of("target/hadoop-" + String.join("-", parts)).toAbsolutePath());
    String tests =
        Stream.of("clusters", "cli", "it")
            .map(module -> Installation.home() + "/tools/" + module + "/target/test-classes")
            .collect(Collectors.joining(":"));
    List<String> classpath = new ArrayList<>();
    classpath.add(tests);
    classpath.add(Installation.lib() + "/tools/*");
    classpath.add(Installation.lib() + "/*");
    classpath.add(Installation.hadoopJars(version) + "/*");
    for (String entry : System.getProperty("java.class.path").split(":")) {
      if (TEST_LIBRARY.matcher(Path.of(entry).getFileName().toString()).matches()) {
        classpath.add(entry);
      }
    }
    ProcessBuilder junit =
        new ProcessBuilder(
            System.getProperty("java.home") + "/bin/java",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "-ea",
            "-Xmx3g",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Dheddle.home=" + Installation.home(),
            "-Dheddle.log=" + folder.resolve("heddle.log"),
            "-D" + Loopback.HOSTS_PROPERTY + "=" + folder.resolve("hosts"),
            "-cp",
            String.join(":", classpath),
            "org.junit.platform.console.ConsoleLauncher",
            "execute",
            "--scan-classpath=" + tests,
            "--include-classname=.*(Test|IT)",
            "--include-tag=every-version",
            "--config=junit.jupiter.testclass.order.default=" + ClassName.class.getName(),
            "--config=jqwik.database=",
            "--config=jqwik.reporting.onlyfailures=true",
            "--disable-ansi-colors",
            "--details=summary",
            "--fail-if-no-tests");
    if (version.equals("3.3.3")) {
      // Slow, no concern of the clouds' settings, and run on 3.3.6.
      junit.command().add("--exclude-classname=.*(PageBrowser|AdviseCommand)Test");
    }
    if (parts.length > 1) {
      Cloud.settings(Integer.parseInt(parts[1]))
          .forEach(
              (key, value) ->
                  junit.command().add(1, "-D" + RmSettings.OVERRIDE + key + "=" + value));
    }

    try (Command run = Command.start(junit, folder)) {
      int exit = run.exitCode(Duration.ofMinutes(20));
      // Failures are summed up at the end, after all that the tests have printed.
      String output = run.output();
      String summary = output.substring(Math.max(0, output.lastIndexOf("\nFailures (")));
      assertThat(exit).as("On Hadoop %s (%s):%s", setup, run.log(), summary).isZero();
      assertThat(output).containsPattern("\\[ +0 tests failed");
    }
  }
}
