package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.local.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What bin/heddle chooses on a host. The jars are empty, and Java is a script that lists them. */
class LauncherTest {
  private static final String JAVA =
      """
      [ "$1" != -version ] || { echo 'openjdk version "%s" 2024' >&2; exit; }
      echo "ran $0"
      while [ "$1" != -cp ]; do echo "$1"; shift; done
      echo "$2" | tr : '\\n' | while read -r entry; do
        for jar in "${entry%%/*}"/*.jar; do [ ! -e "$jar" ] || echo "jar ${jar##*/}"; done
      done
      """;

  @TempDir Path folder;
  private Path heddle;
  private Path hadoop;
  private final Map<String, String> environment = new HashMap<>();

  @BeforeEach
  void installAsAPackage() throws IOException {
    heddle = folder.resolve("my heddle");
    hadoop = folder.resolve("my hadoop");
    for (String file : List.of("bin/heddle", "tools/hadoop/installed.sh", "tools/hadoop/fetch")) {
      Files.createDirectories(heddle.resolve(file).getParent());
      Files.copy(Installation.home().resolve(file), heddle.resolve(file));
    }
    script("path/java", JAVA.formatted("11.0.2"));
    environment.put("PATH", folder + "/path:" + hadoop + "/bin:/usr/bin:/bin");
    environment.put("HOME", folder.toString());
  }

  private void script(String name, String text) throws IOException {
    Files.setPosixFilePermissions(
        Files.writeString(touch(folder.resolve(name)), "#!/bin/sh\n" + text),
        PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  private static Path touch(Path file) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, "");
  }

  private Path jar(String name) {
    return hadoop.resolve("share/hadoop/yarn/hadoop-" + name + ".jar");
  }

  /** Apache's layout, with further entries on its classpath. */
  private void installHadoop(String version, String further) throws IOException {
    for (String part :
        List.of("common", "yarn-server-resourcemanager", "yarn-server-nodemanager")) {
      touch(jar(part + "-" + version));
    }
    touch(hadoop.resolve("etc/hadoop/yarn-site.xml"));
    script(
        "my hadoop/bin/yarn",
        """
        case $1 in
          classpath) echo "%1$s/etc/hadoop:%1$s/share/hadoop/yarn/*%2$s" ;;
          envvars) echo "JAVA_HOME='%1$s/jdk'" ;;
        esac
        """
            .formatted(hadoop, further));
    script("my hadoop/jdk/bin/java", JAVA.formatted("1.8.0_402"));
  }

  private void makeAnArchive() throws IOException {
    touch(heddle.resolve("tools/hadoop/3.4.3/carried.jar"));
  }

  private String run(int exitCode, String... arguments) throws IOException {
    List<String> words = new ArrayList<>(List.of(heddle + "/bin/heddle"));
    words.addAll(List.of(arguments));
    ProcessBuilder launcher = new ProcessBuilder(words).directory(folder.toFile());
    launcher.environment().clear();
    launcher.environment().putAll(environment);
    try (Command command = Command.start(launcher, folder)) {
      assertThat(command.exitCode(Duration.ofMinutes(1))).as(command.output()).isEqualTo(exitCode);
      return command.output();
    }
  }

  @Test
  void hadoopsOwnJavaRunsUnlessJavaHomeIsSet() throws IOException {
    installHadoop("3.3.6", "");
    assertThat(run(0, "check")).contains("ran " + hadoop + "/jdk").doesNotContain("--add-opens");

    script("other/bin/java", JAVA.formatted("17.0.9"));
    environment.put("JAVA_HOME", folder + "/other");
    assertThat(run(0, "check")).contains("ran " + folder + "/other");

    script("other/bin/java", "echo Unrecognized option; exit 1");
    assertThat(run(1, "check")).contains("does not start: Unrecognized option");
  }

  @Test
  void jarsKeepTheOrderOfTheClasspathAndMayBeRelative() throws IOException {
    installHadoop("3.3.6", "::z/*:a/*");
    touch(folder.resolve("z/guava-27.jar"));
    touch(folder.resolve("a/guava-19.jar"));

    assertThat(run(0, "check").lines().filter(line -> line.startsWith("jar ")))
        .hasSize(5)
        .endsWith("jar guava-27.jar", "jar guava-19.jar");
  }

  @Test
  void nodesYarnIsNotRun() throws IOException {
    script("path/yarn", "echo Node was run >&2; exit 1");
    script("path/hadoop", "");
    assertThat(run(2, "check")).contains("no Hadoop is installed").doesNotContain("Node");

    installHadoop("3.3.6", "");
    assertThat(run(0, "check")).contains("jar hadoop-common-3.3.6.jar").doesNotContain("Node");
  }

  @Test
  void anUpgradeOfHadoopIsFollowed() throws IOException {
    installHadoop("3.3.6", "");
    run(0, "check");
    Files.move(hadoop, folder.resolve("old"));
    installHadoop("3.4.1-amzn-0", "");

    assertThat(run(0, "check"))
        .contains("jar hadoop-common-3.4.1-amzn-0.jar")
        .doesNotContain("3.3.6", "heddle: ");
  }

  @Test
  void aUserWithoutAHomeCanRunIt() throws IOException {
    installHadoop("3.3.6", "");
    environment.put("HOME", touch(folder.resolve("no folder")).toString());
    environment.put("TMPDIR", folder.toString());

    assertThat(run(0, "check")).contains("jar hadoop-common-3.3.6.jar").doesNotContain("mkdir");
  }

  @Test
  void onAClientsHostTheArchiveChecksWithItsOwnHadoopButDoesNotTestThat() throws IOException {
    installHadoop("3.3.6", "");
    Files.delete(jar("yarn-server-resourcemanager-3.3.6"));
    assertThat(run(2, "check")).contains("has no hadoop-yarn-server-resourcemanager jar");

    makeAnArchive();
    assertThat(run(0, "check"))
        .contains("going by Hadoop 3.4.3", "jar carried.jar", "conf=" + hadoop + "/etc/hadoop");
    run(2, "selftest");
  }

  @Test
  void aSelfTestSaysWhenItsHadoopIsNotTheHosts() throws IOException {
    makeAnArchive();
    assertThat(run(0, "selftest")).contains("no installed Hadoop was found", "jar carried.jar");
  }

  @Test
  void aHadoopThatIsTooOldIsRefused() throws IOException {
    installHadoop("2.10.2", "");
    assertThat(run(2, "check")).contains("has Hadoop 2.10.2, which is too old");
  }

  @Test
  void aLaterHadoopGetsANoteAndNeedsItsJava() throws IOException {
    installHadoop("3.5.1", "");
    assertThat(run(2, "check")).contains("run heddle selftest", "3.5.1 needs Java 17");
  }

  @Test
  void aFolderOfTwoHadoopsIsRefused() throws IOException {
    installHadoop("3.3.6", "");
    Files.move(hadoop, folder.resolve("old"));
    installHadoop("3.4.3", "");

    assertThat(run(2, "check", "--hadoop-home", folder.toString()))
        .contains("several Hadoops: 3.4.3, 3.3.6");
    assertThat(run(0, "check", "--hadoop-home", "old/etc/hadoop"))
        .contains("jar hadoop-common-3.3.6.jar");
  }
}
