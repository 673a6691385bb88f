package io.heddle.tools.cluster.local;

import io.heddle.opportunistic.nm.MasterRouting;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.SiteFiles;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Lays a cluster's files out and starts its daemons' JVMs. */
final class Launcher implements AutoCloseable {
  /** Small, quick-starting JVMs: a dozen of them share the machine. */
  private static final List<String> LEAN =
      List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData");

  /**
   * Hadoop kills a container whose address space is over 2.1 times its size. By default a JVM
   * reserves 1 GB for classes, and glibc 64 MB for each of up to eight arenas a core.
   */
  private static final List<String> COMPACT =
      List.of("-XX:CompressedClassSpaceSize=32m", "-XX:ReservedCodeCacheSize=32m", "-Xss512k");

  private static final String MALLOC_ARENAS = "1";

  /** Java 8 has no modules, and refuses the option. */
  private static final List<String> OPENS =
      Runtime.version().feature() > 8
          ? List.of("--add-opens=java.base/java.lang=ALL-UNNAMED")
          : List.of();

  private static final String CONTAINER_ENV = YarnConfiguration.NM_ADMIN_USER_ENV + ".";

  private final Path folder;
  private final LocalCluster.Builder options;
  private final Map<String, String> shared;
  private final Path hosts;
  private final Reaper reaper = new Reaper();
  private boolean closed;

  Launcher(Path folder, LocalCluster.Builder options, Map<String, String> shared) {
    this.folder = folder;
    this.options = options;
    this.shared = shared;
    hosts = Loopback.writeHosts(folder.resolve("hosts"));
  }

  /** Links the jars into the cluster's folder and writes the clients' configuration. */
  void prepare() {
    Path hadoop = Installation.hadoopJars(options.hadoop);
    SiteFiles.write(clientConf(), options.conf, shared);
    ClusterException.attempt(
        "prepare " + folder,
        () -> {
          Files.createSymbolicLink(folder.resolve("hadoop"), hadoop);
          Files.createSymbolicLink(folder.resolve("heddle"), Installation.lib());
          try (InputStream log4j = Launcher.class.getResourceAsStream("/daemon-log4j.properties")) {
            return Files.copy(log4j, clientConf().resolve("log4j.properties"));
          }
        });
  }

  Path clientConf() {
    return folder.resolve("conf");
  }

  /** The clients' configuration, Hadoop and Heddle's three jars. */
  String classpath() {
    return clientConf() + ":" + forOlderJava() + hadoopClasspath() + ":" + folder + "/heddle/*";
  }

  /** Reads the XML files of a folder. */
  static YarnConfiguration read(Path conf) {
    Configuration files = new Configuration();
    for (String name : List.of("core-site.xml", "yarn-site.xml", "mapred-site.xml")) {
      files.addResource(new org.apache.hadoop.fs.Path(conf.resolve(name).toString()));
    }
    return new YarnConfiguration(files);
  }

  synchronized Process start(Daemon daemon) {
    if (closed) {
      throw new ClusterException("The cluster has been stopped");
    }
    Path conf = writeConf(daemon);
    List<String> command = new ArrayList<>(List.of("setsid", options.javaHome + "/bin/java"));
    command.addAll(LEAN);
    command.addAll(OPENS);
    command.addAll(Loopback.jvmOptions(hosts));
    command.add("-Xmx512m");
    command.add("-Djava.io.tmpdir=" + daemon.folder());
    command.addAll(options.jvmOptions);
    String classpath =
        String.join(
            ":",
            conf.toString(),
            clientConf().toString(),
            forOlderJava() + hadoopClasspath(),
            daemon.jars() + "/*");
    command.addAll(List.of("-cp", classpath, daemon.mainClass()));
    ProcessBuilder process =
        new ProcessBuilder(command)
            .directory(daemon.folder().toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(daemon.log().toFile()));
    Map<String, String> environment = process.environment();
    environment.keySet().removeIf(name -> name.startsWith("HADOOP_") || name.startsWith("YARN_"));
    environment.put(Reaper.VARIABLE, reaper.mark());
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    try {
      return process.start();
    } catch (IOException e) {
      throw new ClusterException("Could not start " + daemon + ": " + e.getMessage(), e);
    }
  }

  private Path writeConf(Daemon daemon) {
    Map<String, String> settings = new LinkedHashMap<>(shared);
    settings.putAll(daemon.settings());
    List<String> java = new ArrayList<>(LEAN);
    java.addAll(COMPACT);
    java.addAll(OPENS);
    java.addAll(Loopback.jvmOptions(hosts));
    java.addAll(options.containerJvmOptions);
    settings.put(CONTAINER_ENV + "JAVA_TOOL_OPTIONS", String.join(" ", java));
    settings.put(CONTAINER_ENV + "MALLOC_ARENA_MAX", MALLOC_ARENAS);
    settings.put(CONTAINER_ENV + Reaper.VARIABLE, reaper.mark());
    Path conf = daemon.folder().resolve("conf");
    SiteFiles.write(conf, options.conf, settings);

    Configuration effective = read(conf);
    boolean proxied =
        effective.getBoolean(YarnConfiguration.AMRM_PROXY_ENABLED, false)
            || effective.getBoolean(YarnConfiguration.DIST_SCHEDULING_ENABLED, false);
    // Without Heddle's listener, every AM behind a proxy must be sent to it.
    if (proxied
        && effective
            .getTrimmed(YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS, "")
            .isEmpty()) {
      String proxy = effective.get(YarnConfiguration.AMRM_PROXY_ADDRESS);
      settings.put(
          CONTAINER_ENV + MasterRouting.ADDRESS_VARIABLE,
          "{{NM_HOST}}" + proxy.substring(proxy.lastIndexOf(':')));
      SiteFiles.write(conf, options.conf, settings);
    }
    return conf;
  }

  /** An installed Hadoop's jars are in numbered folders, in the order of its classpath. */
  private String hadoopClasspath() {
    StringBuilder entries = new StringBuilder(folder + "/hadoop/*");
    for (int part = 1; Files.isDirectory(folder.resolve("hadoop/" + part)); part++) {
      entries.append(':').append(folder).append("/hadoop/").append(part).append("/*");
    }
    return entries.toString();
  }

  /** Before Java 17, the tools' rewritten classes and their resolver of names come first. */
  private String forOlderJava() {
    return Runtime.version().feature() < 17 ? folder + "/heddle/java8/*:" : "";
  }

  @Override
  public synchronized void close() {
    closed = true;
    reaper.close();
  }
}
