package io.heddle.tools.it.release;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.local.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.util.VersionInfo;

/** A NameNode and one DataNode on loopback, as separate JVMs. */
final class Hdfs implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final String address = "hdfs://localhost:" + Loopback.freePort();
  private final String webAddress = "localhost:" + Loopback.freePort();
  private final List<Command> daemons = new ArrayList<>();
  private final Path folder;
  private final String dataHost;

  /** Keeps data and logs in a folder. The DataNode gives {@code dataHost} as its name. */
  Hdfs(Path folder, String dataHost) {
    this.folder = folder;
    this.dataHost = dataHost;
  }

  String address() {
    return address;
  }

  String webAddress() {
    return webAddress;
  }

  /** Returns once files can be written. */
  void start() throws IOException {
    Loopback.writeHosts(folder.resolve("hosts"));
    Files.copy(
        Loopback.class.getResourceAsStream("/daemon-log4j.properties"),
        folder.resolve("log4j.properties"));
    // The daemons insist on the folders of their pages, which Maven's jar lacks.
    for (String pages : List.of("hdfs", "datanode", "static")) {
      Files.createDirectories(folder.resolve("webapps").resolve(pages));
    }
    Command.succeed(daemon("namenode.NameNode", "-format"), folder, PATIENCE);
    daemons.add(Command.start(daemon("namenode.NameNode"), folder));
    Command dataNode = Command.start(daemon("datanode.DataNode"), folder);
    daemons.add(dataNode);
    Await.until("the DataNode", PATIENCE, () -> hasReported(dataNode));
  }

  private boolean hasReported(Command dataNode) throws IOException {
    for (Command daemon : daemons) {
      if (!daemon.process().isAlive()) {
        throw new AssertionError("A daemon of HDFS has exited after:\n" + daemon.output());
      }
    }
    return dataNode.output().contains("Successfully sent block report");
  }

  private ProcessBuilder daemon(String mainClass, String... arguments) {
    List<String> main = new ArrayList<>(List.of("org.apache.hadoop.hdfs.server." + mainClass));
    main.add("-Dfs.defaultFS=" + address);
    main.add("-Dhadoop.tmp.dir=" + folder);
    main.add("-Ddfs.datanode.hostname=" + dataHost);
    main.add("-Ddfs.namenode.http-address=" + webAddress);
    for (String server :
        List.of("datanode.address", "datanode.ipc.address", "datanode.http.address")) {
      main.add("-Ddfs." + server + "=localhost:0");
    }
    main.addAll(List.of(arguments));
    String classpath =
        "%s:%s/tools/hdfs/target/jars/*:%s/*"
            .formatted(
                folder, Installation.home(), Installation.hadoopJars(VersionInfo.getVersion()));
    return Client.java(folder, classpath, main);
  }

  @Override
  public void close() {
    daemons.forEach(Command::close);
  }
}
