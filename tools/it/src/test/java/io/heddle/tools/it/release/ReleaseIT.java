package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Await;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import org.apache.hadoop.util.VersionInfo;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uses the release archive as an operator does: unpacked far from the checkout. */
class ReleaseIT {
  private static final Duration LIMIT = Duration.ofMinutes(6);
  @TempDir static Path folder;
  private static Path home;

  @BeforeAll
  static void unpack() throws Exception {
    home = Built.archiveIn(folder.resolve("my heddle"));
  }

  @Test
  @Tag("every-version")
  void theDemoShowsEachPluginAtWorkAndLeavesNoProcess() throws Exception {
    String version = VersionInfo.getVersion();
    try (Command demo = Command.start(heddle("demo", "--keep", "--hadoop", version), folder)) {
      Await.until(
          "the demo", LIMIT, () -> demo.output().contains("Ctrl-C") || !demo.process().isAlive());
      String output = demo.output();
      assertThat(output).contains("Hadoop " + version, "The demo passed").doesNotContain("INFO");
      assertThat(output.lines().filter(line -> line.matches(".* opportunistic +yarn-nm-inter.*")))
          .hasSize(4);
      for (String host : List.of("host1", "host2", "host3", "host4")) {
        assertThat(output).containsPattern(host + " +guaranteed +yarn-rm-plugin.*yarn-am-alloc");
      }
      URI web = URI.create(output.replaceAll("(?s).*(http://\\S+).*", "$1"));
      try (var info =
          web.resolve("ws/v1/cluster/info")
              .toURL()
              .openConnection(Proxy.NO_PROXY)
              .getInputStream()) {
        assertThat(new String(info.readAllBytes())).contains(version);
      }

      assertThat(output).contains("Heddle's page is at " + web + "heddle/");
      // The command must look names up as the machine does, not as the local clusters do.
      Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 my-rm\n");
      ProcessBuilder why =
          heddle(
              output
                  .replaceAll("(?s).*bin/heddle (why [^\n]+).*", "$1")
                  .replace("localhost", "my-rm")
                  .split(" "));
      why.environment().put("HEDDLE_JAVA_OPTS", "-Djdk.net.hosts.file=" + hosts);
      Await.until(
          "the job left waiting to reserve a node",
          () -> Command.succeed(why, folder, LIMIT).contains("Reservation: "));

      List<ProcessHandle> started = demo.process().descendants().toList();
      assertThat(started).hasSizeGreaterThanOrEqualTo(5);
      demo.process().destroy();
      demo.exitCode(LIMIT);
      assertThat(started).allMatch(process -> process.info().command().isEmpty());
    }
  }

  @Test
  void checkAndSimulateWork() throws Exception {
    assertThat(Command.succeed(heddle("check", home + "/conf"), folder, LIMIT))
        .contains("HeddleScheduler");
    String examples = home + "/examples/";
    ProcessBuilder simulate =
        heddle(
            "simulate", "--nodes", examples + "nodes.csv", "--requests", examples + "requests.csv");
    assertThat(Command.succeed(simulate, folder, LIMIT)).containsIgnoringCase("pack");
  }

  @Test
  void anUnknownHadoopVersionIsRefusedWithTheAllowedOnes() throws Exception {
    try (Command demo = Command.start(heddle("demo", "--hadoop=2.10.2"), folder)) {
      assertThat(demo.exitCode(LIMIT)).isEqualTo(2);
      assertThat(demo.output()).contains("2.10.2", "3.3.3 to 3.3.6, 3.4.0 to 3.4.3, 3.5.0");
    }
  }

  @Test
  void theThreeJarsHoldOnlyHeddlesOwnJava8Classes() throws Exception {
    List<Path> jars = new ArrayList<>();
    try (var found = Files.newDirectoryStream(home.resolve("lib"), "*.jar")) {
      found.forEach(jars::add);
    }
    assertThat(jars).hasSize(3);
    for (Path file : jars) {
      try (JarFile jar = new JarFile(file.toFile())) {
        for (var entry : jar.stream().filter(e -> e.getName().endsWith(".class")).toList()) {
          assertThat(entry.getName()).startsWith("io/heddle/");
          byte[] header = jar.getInputStream(entry).readNBytes(8);
          assertThat(header[7]).as("class file version of " + entry).isEqualTo((byte) 52);
        }
      }
    }
  }

  private static ProcessBuilder heddle(String... arguments) {
    List<String> command = new ArrayList<>(List.of(home + "/bin/heddle"));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command).directory(folder.toFile());
  }
}
