package io.heddle.tools.cluster.local;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Folders;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.RmSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.AttributeMappingOperationType;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeToAttributes;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodesToAttributesMappingRequest;
import org.jspecify.annotations.Nullable;

/**
 * A ResourceManager and NodeManagers {@code host1}, {@code host2}, ... of 4 GB and 8 vcores each,
 * as separate JVMs with Heddle's packaged jars on their classpath. It needs Linux.
 */
public final class LocalCluster implements AutoCloseable {
  private static final String SERVER = "org.apache.hadoop.yarn.server.";
  private static final Duration PATIENCE = Duration.ofMinutes(4);

  private final Path folder;
  private final Launcher launcher;
  private final List<Daemon> rms = new ArrayList<>();
  private final List<Daemon> nodes = new ArrayList<>();
  private final Thread onExit = new Thread(this::stop);
  private final YarnClient yarn = YarnClient.createYarnClient();
  private volatile boolean keepFiles;

  private LocalCluster(Builder options) {
    Loopback.install();
    folder = Folders.create("heddle-");
    keepFiles = Boolean.getBoolean("heddle.keep");
    List<String> rmIds = options.zooKeeper == null ? List.of() : List.of("rm1", "rm2");
    Map<String, String> shared = LocalSettings.cluster(folder, rmIds);
    shared.putAll(options.settings);
    if (options.zooKeeper != null) {
      shared.putAll(LocalSettings.highAvailability(rmIds, options.zooKeeper));
    }
    if (options.conf == null) {
      RmSettings.oneQueue().forEach(shared::putIfAbsent);
    }
    launcher = new Launcher(folder, options, shared);
    for (String id : rmIds.isEmpty() ? List.of("rm") : rmIds) {
      String web = YarnConfiguration.RM_WEBAPP_ADDRESS + (rmIds.isEmpty() ? "" : "." + id);
      Daemon rm = daemon(id, "resourcemanager.ResourceManager", shared.getOrDefault(web, ""));
      rms.add(rmIds.isEmpty() ? rm : rm.set(Map.of(YarnConfiguration.RM_HA_ID, id)));
    }
    for (int number = 1; number <= options.nodes; number++) {
      String host = Loopback.name(number);
      Map<String, String> own = LocalSettings.node(host, folder.resolve(host));
      own.putAll(options.nodeSettings.getOrDefault(host, Map.of()));
      String web = own.getOrDefault(YarnConfiguration.NM_WEBAPP_ADDRESS, "");
      nodes.add(daemon(host, "nodemanager.NodeManager", web).set(own));
    }
    daemons().forEach(daemon -> daemon.useJars(options.jars));
  }

  private Daemon daemon(String name, String mainClass, String web) {
    return new Daemon(name, SERVER + mainClass, web, folder.resolve(name), launcher::start);
  }

  /** Starts from four NodeManagers, the project's conf/ and the Hadoop version of this JVM. */
  public static Builder builder() {
    return new Builder();
  }

  private void start() {
    Runtime.getRuntime().addShutdownHook(onExit);
    launcher.prepare();
    daemons().forEach(Daemon::start);
    YarnConfiguration conf = conf();
    // Fail soon, so that a dead RM is reported instead of waited for.
    conf.setInt(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 2000);
    conf.setInt(YarnConfiguration.CLIENT_FAILOVER_MAX_ATTEMPTS, 4);
    yarn.init(conf);
    yarn.start();
    awaitReady();
  }

  /** Waits until an RM is active and every started NodeManager has registered with it. */
  public void awaitReady() {
    try {
      await("the cluster to start", () -> missing().isEmpty());
    } catch (ClusterException e) {
      checkAlive();
      Daemon late = missing().orElseThrow(() -> e);
      throw new ClusterException(late + " did not come up; its log is " + late.log(), e);
    }
  }

  private Optional<Daemon> missing() {
    Set<String> running;
    try {
      running =
          yarn.getNodeReports(NodeState.RUNNING).stream()
              .map(report -> report.getNodeId().getHost())
              .collect(Collectors.toSet());
    } catch (IOException | YarnException notYet) {
      return Optional.of(rm());
    }
    return nodes.stream()
        .filter(
            node -> node.isStarted() && !(running.contains(node.name()) && node.hasRegistered()))
        .findFirst();
  }

  /** Waits for a condition, and fails at once if a daemon exits meanwhile. */
  public void await(String what, Callable<Boolean> condition) {
    try {
      Await.until(
          what,
          PATIENCE,
          () -> {
            checkAlive();
            return condition.call();
          });
    } catch (ClusterException e) {
      keepFiles();
      checkAlive();
      throw new ClusterException(e.getMessage() + "; the logs are in " + folder, e);
    }
  }

  /** Throws, naming the daemon and its log, if one has exited by itself. */
  public void checkAlive() {
    daemons().forEach(Daemon::checkAlive);
  }

  private Stream<Daemon> daemons() {
    return Stream.concat(rms.stream(), nodes.stream());
  }

  /** The ResourceManager, or the first of an HA pair. */
  public Daemon rm() {
    return rms.get(0);
  }

  public List<Daemon> rms() {
    return List.copyOf(rms);
  }

  public List<Daemon> nodes() {
    return List.copyOf(nodes);
  }

  public Daemon node(String host) {
    return nodes.stream()
        .filter(node -> node.name().equals(host))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("There is no NodeManager on " + host));
  }

  /** Adds a central attribute to a host, as {@code yarn nodeattributes -add} does. */
  public void setAttribute(String host, String name, String value) {
    NodeAttribute attribute =
        NodeAttribute.newInstance(
            NodeAttribute.PREFIX_CENTRALIZED, name, NodeAttributeType.STRING, value);
    NodesToAttributesMappingRequest request =
        NodesToAttributesMappingRequest.newInstance(
            AttributeMappingOperationType.ADD,
            List.of(NodeToAttributes.newInstance(host, List.of(attribute))),
            true);
    ClusterException.attempt(
        "set an attribute of " + host,
        () -> {
          ResourceManagerAdministrationProtocol admin =
              ClientRMProxy.createRMProxy(conf(), ResourceManagerAdministrationProtocol.class);
          try {
            return admin.mapAttributesToNodes(request);
          } finally {
            RPC.stopProxy(admin);
          }
        });
  }

  /** A started client, which gives up after some seconds without an RM. */
  public YarnClient yarn() {
    return yarn;
  }

  /** A new configuration for clients. */
  public YarnConfiguration conf() {
    return Launcher.read(confFolder());
  }

  /** The XML files for clients and ApplicationMasters. */
  public Path confFolder() {
    return launcher.clientConf();
  }

  /** For clients and containers: {@link #confFolder}, Hadoop's jars and Heddle's three. */
  public String classpath() {
    return launcher.classpath();
  }

  /** The cluster's temporary folder, with one folder for each daemon. */
  public Path folder() {
    return folder;
  }

  /** Leaves the folder behind for its logs. {@code -Dheddle.keep=true} does so for all clusters. */
  public void keepFiles() {
    keepFiles = true;
  }

  /** Ends all daemons and containers. It also happens when this JVM ends. */
  @Override
  public void close() {
    yarn.stop();
    stop();
    try {
      Runtime.getRuntime().removeShutdownHook(onExit);
    } catch (IllegalStateException exiting) {
      // The hook has done the same, or finds nothing left to do.
    }
  }

  private synchronized void stop() {
    daemons().forEach(Daemon::kill);
    launcher.close();
    if (!keepFiles) {
      Folders.delete(folder);
    }
  }

  /** Collects a cluster's settings. */
  public static final class Builder {
    final Map<String, String> settings = new LinkedHashMap<>(RmSettings.overrides());
    final Map<String, Map<String, String>> nodeSettings = new HashMap<>();
    final List<String> jvmOptions = new ArrayList<>();
    final List<String> containerJvmOptions = new ArrayList<>();
    int nodes = 4;
    String hadoop = VersionInfo.getVersion();
    Path javaHome = Path.of(System.getProperty("java.home"));
    Path jars = Installation.lib();
    @Nullable Path conf = Installation.conf();
    @Nullable String zooKeeper;

    private Builder() {}

    public Builder nodes(int count) {
      if (count < 1 || count > Loopback.MAX_HOSTS) {
        throw new ClusterException("A local cluster has 1 to " + Loopback.MAX_HOSTS + " nodes");
      }
      nodes = count;
      return this;
    }

    public Builder hadoop(String version) {
      hadoop = version;
      return this;
    }

    /** Leaves conf/ out: Hadoop's defaults and one queue, with no plugin switched on. */
    public Builder stock() {
      conf = null;
      return this;
    }

    /** Overrides a key of any of Hadoop's XML files, for all daemons and clients. */
    public Builder set(String key, Object value) {
      settings.put(key, value.toString());
      return this;
    }

    public Builder setAll(Map<String, String> more) {
      settings.putAll(more);
      return this;
    }

    /** Overrides keys for one NodeManager. */
    public Builder setOn(String host, Map<String, String> overrides) {
      nodeSettings.computeIfAbsent(host, any -> new LinkedHashMap<>()).putAll(overrides);
      return this;
    }

    /** Work-preserving restarts of the RM and the NodeManagers. */
    public Builder recoverable() {
      return setAll(LocalSettings.recovery());
    }

    /** A recoverable pair of RMs with automatic failover through the ZooKeeper given. */
    public Builder highAvailability(String zooKeeperAddress) {
      zooKeeper = zooKeeperAddress;
      return recoverable();
    }

    /** MapReduce's shuffle service, which Hadoop binds to all addresses. */
    public Builder shuffle() {
      return setAll(LocalSettings.shuffle());
    }

    /** No memory checks, for a benchmark: their scans of all processes would disturb its times. */
    public Builder unmonitored() {
      return setAll(LocalSettings.unmonitored());
    }

    /** The daemons' Java runtime. Containers always use this JVM's. */
    public Builder javaHome(Path home) {
      javaHome = home;
      return this;
    }

    public Builder daemonJvmOption(String option) {
      jvmOptions.add(option);
      return this;
    }

    public Builder containerJvmOption(String option) {
      containerJvmOptions.add(option);
      return this;
    }

    /**
     * The folder of Heddle's jars on which the daemons start. Containers always use this build's.
     */
    public Builder jars(Path lib) {
      jars = lib;
      return this;
    }

    /** Returns once all NodeManagers have registered. */
    public LocalCluster start() {
      LocalCluster cluster = new LocalCluster(this);
      try {
        cluster.start();
        return cluster;
      } catch (RuntimeException e) {
        cluster.close();
        throw e;
      }
    }
  }
}
