package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The deb, installed by the real dpkg below a folder that stands for a host with Bigtop's layout.
 */
class PackagesIT {
  private static final Duration LIMIT = Duration.ofMinutes(2);
  private static final String VERSION = "3.4.3";

  @TempDir Path folder;
  private Bigtop host;
  private Path heddle;

  @BeforeEach
  void makeAnEmptyHost() throws IOException {
    assumeTrue(Files.exists(Path.of("/usr/bin/dpkg")), "dpkg is not installed");
    host = new Bigtop(folder.resolve("host"));
    Files.createDirectories(host.root().resolve("var/lib/dpkg"));
    heddle = host.root().resolve("usr/bin/heddle");
  }

  private String run(Object... words) throws IOException {
    return Command.succeed(host.command(words), folder, LIMIT);
  }

  private String dpkg(String action, Object what) throws IOException {
    return run(
        "dpkg",
        "--root=" + host.root(),
        "--log=" + folder.resolve("dpkg.log"),
        "--force-depends,not-root,script-chrootless,bad-path",
        action,
        what);
  }

  /** The files behind Heddle's entries in YARN's folder. */
  private List<String> onClasspath() throws IOException {
    try (Stream<Path> jars = Files.list(host.root().resolve("usr/lib/hadoop-yarn/lib"))) {
      List<String> names = new ArrayList<>();
      for (Path jar : jars.sorted().toList()) {
        names.add(jar.toRealPath().getFileName().toString());
      }
      return names;
    }
  }

  @Test
  void itWorksIfHadoopComesLaterAndWarnsOfKeysThatOutliveIt() throws IOException {
    dpkg("--install", Built.file("heddle_*_all.deb"));
    try (Command early = Command.start(host.command(heddle, "check"), folder)) {
      assertThat(early.exitCode(LIMIT)).isEqualTo(2);
      assertThat(early.output()).contains("no Hadoop is installed");
    }
    host.install(VERSION);
    assertThat(run(heddle, "check")).containsPattern("scheduler +off");

    run("sh", "-c", "heddle configure | patch -d \"$0\" -p1", host.conf());

    assertThat(run(heddle, "check")).containsPattern("scheduler +on").contains("0 errors");
    assertThat(
            run(
                "sh",
                "-c",
                "\"$JAVA_HOME/bin/javap\" -cp \"$(yarn classpath)\" \"$0\"",
                "io.heddle.rm.HeddleScheduler"))
        .contains("extends org.apache.hadoop.yarn.server.resourcemanager");
    assertThat(dpkg("--remove", "heddle")).contains("still names Heddle's classes");
  }

  @Test
  void anUpgradeLeavesOneVersionAndARemovalNoneAndNoSettingChanges() throws IOException {
    host.install(VERSION);
    String site = Files.readString(host.conf().resolve("yarn-site.xml"));
    dpkg("--install", olderDeb());
    assertThat(onClasspath())
        .containsExactly("yarn-nm-interceptor-0.0.1.jar", "yarn-rm-plugin-0.0.1.jar");

    dpkg("--install", Built.file("heddle_*_all.deb"));
    String version = run(heddle, "--version").split(" ")[1];
    assertThat(onClasspath())
        .containsExactly(
            "yarn-nm-interceptor-" + version + ".jar", "yarn-rm-plugin-" + version + ".jar");
    assertThat(host.root().resolve("usr/lib/heddle/lib")).isDirectoryNotContaining("glob:**0.0.1*");

    assertThat(dpkg("--remove", "heddle")).doesNotContain("still names");
    assertThat(host.root().resolve("usr/lib/heddle")).doesNotExist();
    try (Stream<Path> left = Files.walk(host.root().resolve("usr"))) {
      assertThat(left.map(file -> file.getFileName().toString()))
          .contains("hadoop-yarn-server-resourcemanager-" + VERSION + ".jar")
          .noneMatch(name -> name.startsWith("yarn-") || name.equals("heddle"));
    }
    assertThat(host.conf().resolve("yarn-site.xml")).hasContent(site);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "hadoop", "hadoop-yarn/lib", "hadoop-mapreduce"})
  void anyFolderOfTheLayoutNamesItsHadoop(String name) throws IOException {
    host.install("3.3.6");
    dpkg("--install", Built.file("heddle_*_all.deb"));
    Files.delete(host.root().resolve("usr/bin/yarn"));
    Path given = host.root().resolve("usr/lib").resolve(name);

    assertThat(run(heddle, "--hadoop-home", given, "--version")).contains("Hadoop 3.3.6");
    assertThat(run(heddle, "check", "--hadoop-home", given)).contains("0 errors");
  }

  /** The same package under the version 0.0.1. */
  private Path olderDeb() throws IOException {
    Path older = folder.resolve("older.deb");
    run(
        "bash",
        "-ec",
        """
        dpkg-deb --raw-extract "$0" "$1.d"
        cd "$1.d"
        rm DEBIAN/md5sums
        sed -i 's/^Version: .*/Version: 0.0.1/' DEBIAN/control
        for jar in yarn-rm-plugin yarn-nm-interceptor; do
          mv usr/lib/heddle/lib/$jar-*.jar usr/lib/heddle/lib/$jar-0.0.1.jar
          ln -sf ../../heddle/lib/$jar-0.0.1.jar usr/lib/hadoop-yarn/lib/$jar.jar
        done
        dpkg-deb -Znone --build . "$1"
        """,
        Built.file("heddle_*_all.deb"),
        older);
    return older;
  }
}
