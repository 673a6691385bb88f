package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.Allocator;
import io.heddle.tools.cluster.local.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Builds the three jars again in another folder, and installs them in a repository of its own. */
@Tag("long")
class PublishingIT {
  private static final Duration LIMIT = Duration.ofMinutes(10);
  private static final String VERSION = Allocator.class.getPackage().getImplementationVersion();
  private static final String OUTSIDE_POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>org.example</groupId>
        <artifactId>master</artifactId>
        <version>1</version>
        <properties><maven.compiler.release>8</maven.compiler.release></properties>
        <dependencies>%s</dependencies>
      </project>
      """;
  private static final String DEPENDENCY =
      "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>";

  @TempDir static Path folder;
  private static Path repository;

  @BeforeAll
  static void install() throws IOException {
    repository = folder.resolve("repository");
    Path known = Path.of(System.getProperty("localRepository"));
    linkAllBut("io", known, repository);
    linkAllBut("heddle", known.resolve("io"), repository.resolve("io"));
    Path copy = Files.createDirectory(folder.resolve("copy"));
    Command.succeed(
        new ProcessBuilder(
            "sh",
            "-c",
            "tar c -C \"$0\" --exclude=target --exclude=.git . | tar x -m -C \"$1\"",
            Installation.home().toString(),
            copy.toString()),
        folder,
        LIMIT);
    maven(
        copy,
        "install",
        "-am",
        "-pl=yarn-rm-plugin,yarn-nm-interceptor,yarn-am-allocator",
        "-Dmaven.test.skip",
        "-Dspotless.check.skip",
        "-Dcheckstyle.skip");
    // Nobody else has these, so a published POM must do without them.
    for (String unpublished : List.of("heddle", "tools-common")) {
      FileUtils.deleteDirectory(repository.resolve("io/heddle").resolve(unpublished).toFile());
    }
  }

  /** So nothing is downloaded twice, and nothing of Heddle's reaches the user's repository. */
  private static void linkAllBut(String name, Path from, Path to) throws IOException {
    Files.createDirectory(to);
    try (Stream<Path> entries = Files.list(from)) {
      for (Path entry : entries.filter(one -> !one.endsWith(name)).toList()) {
        Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
      }
    }
  }

  private static void maven(Path project, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(List.of("mvn", "-B", "-q", "-Dmaven.repo.local=" + repository));
    command.addAll(List.of(arguments));
    Command.succeed(new ProcessBuilder(command).directory(project.toFile()), folder, LIMIT);
  }

  @ParameterizedTest
  @CsvSource({
    "yarn-rm-plugin, io/heddle/rm/api/NodeFilter",
    "yarn-nm-interceptor, io/heddle/opportunistic/nm/OpportunisticListener",
    "yarn-am-allocator, io/heddle/am/Allocator"
  })
  void aJarIsReproducibleAndHasSourcesJavadocAndAFullPom(String jar, String publicClass)
      throws IOException {
    String name = jar + "-" + VERSION;
    Path installed = repository.resolve("io/heddle/" + jar + "/" + VERSION);
    for (String kind : List.of(".jar", "-sources.jar", "-javadoc.jar")) {
      assertThat(installed.resolve(name + kind))
          .hasSameBinaryContentAs(Installation.home().resolve(jar + "/target/" + name + kind));
    }
    assertThat(entriesOf(installed.resolve(name + "-sources.jar")))
        .containsAll(
            entriesOf(installed.resolve(name + ".jar")).stream()
                .filter(entry -> entry.endsWith(".class") && !entry.contains("$"))
                .map(entry -> entry.replace(".class", ".java"))
                .toList());
    assertThat(entriesOf(installed.resolve(name + "-javadoc.jar"))).contains(publicClass + ".html");
    assertThat(installed.resolve(name + ".pom"))
        .content()
        .contains("<name>", "<description>", "<url>", "<licenses>", "<developers>", "<connection>")
        .doesNotContain("<parent>", "${");
  }

  private static List<String> entriesOf(Path file) throws IOException {
    try (JarFile jar = new JarFile(file.toFile())) {
      return jar.stream().map(JarEntry::getName).toList();
    }
  }

  @Test
  void aProjectOutsideTheCheckoutBuildsAMasterAndAPluginAgainstTheInstalledJars()
      throws IOException {
    Path project = folder.resolve("outside");
    FileUtils.copyDirectory(
        Installation.home().resolve("examples/src").toFile(), project.resolve("src").toFile());
    Files.writeString(
        project.resolve("pom.xml"),
        OUTSIDE_POM.formatted(
            DEPENDENCY.formatted("io.heddle", "yarn-am-allocator", VERSION)
                + DEPENDENCY.formatted("io.heddle", "yarn-rm-plugin", VERSION)
                + DEPENDENCY.formatted("org.apache.hadoop", "hadoop-common", "3.3.6")
                + DEPENDENCY.formatted("org.apache.hadoop", "hadoop-yarn-client", "3.3.6")
                + DEPENDENCY.formatted("org.jspecify", "jspecify", "1.0.0")));

    maven(project, "org.apache.maven.plugins:maven-compiler-plugin:3.14.1:compile");

    assertThat(project.resolve("target/classes/io/heddle/examples/ExampleMaster.class")).exists();
  }
}
