package io.heddle.tools.it.release;

import io.heddle.tools.cluster.local.Installation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** Maven's jars of a Hadoop, laid out below a folder as Bigtop's packages lay them out below /. */
record Bigtop(Path root) {
  /** As Bigtop's prints it: the timeline service is not on it. */
  private static final String YARN =
      """
      #!/bin/sh
      [ "$1" = classpath ] || exit 1
      r=$(cd "$(dirname "$0")/../.." && pwd)
      l=$r/usr/lib
      echo "$r/etc/hadoop/conf:$l/hadoop/lib/*:$l/hadoop/.//*:$l/hadoop-hdfs/./:$l/hadoop-hdfs/.//*\
      :$l/hadoop-mapreduce/.//*:$l/hadoop-yarn/lib/*:$l/hadoop-yarn/.//*"
      """;

  Bigtop install(String version) throws IOException {
    try (var jars = Files.newDirectoryStream(Installation.hadoopJars(version), "*.jar")) {
      for (Path jar : jars) {
        String name = jar.getFileName().toString().replace("org.apache.hadoop.hadoop-", "hadoop-");
        Path folder = Files.createDirectories(root.resolve("usr/lib/" + folderOf(name)));
        Files.createSymbolicLink(folder.resolve(name), jar);
      }
    }
    Files.createDirectories(root.resolve("usr/lib/hadoop-yarn/lib"));
    Files.createDirectories(conf());
    for (String name : List.of("yarn-site.xml", "capacity-scheduler.xml")) {
      Files.writeString(conf().resolve(name), "<configuration>\n</configuration>\n");
    }
    for (String name : List.of("yarn", "hadoop")) {
      Path script = Files.createDirectories(root.resolve("usr/bin")).resolve(name);
      Files.setPosixFilePermissions(
          Files.writeString(script, YARN), PosixFilePermissions.fromString("rwxr-xr-x"));
    }
    return this;
  }

  private static String folderOf(String jar) {
    if (jar.startsWith("hadoop-yarn-server-timelineservice")) {
      return "hadoop-yarn/timelineservice";
    }
    return List.of("hadoop-yarn", "hadoop-hdfs", "hadoop-mapreduce").stream()
        .filter(jar::startsWith)
        .findFirst()
        .orElse(jar.startsWith("hadoop-") ? "hadoop" : "hadoop/lib");
  }

  Path conf() {
    return root.resolve("etc/hadoop/conf");
  }

  /** A command as it runs on such a host. */
  ProcessBuilder command(Object... words) {
    ProcessBuilder command =
        new ProcessBuilder(List.of(words).stream().map(Object::toString).toList());
    command.environment().keySet().removeIf(name -> name.startsWith("HADOOP_"));
    command
        .environment()
        .put("PATH", root.resolve("usr/bin") + File.pathSeparator + System.getenv("PATH"));
    command.environment().put("JAVA_HOME", System.getProperty("java.home"));
    command.environment().put("XDG_CACHE_HOME", root.resolve("cache").toString());
    return command;
  }
}
