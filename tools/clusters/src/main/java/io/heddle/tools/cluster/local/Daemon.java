package io.heddle.tools.cluster.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.ClusterException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One ResourceManager or NodeManager process, which can be killed, frozen and started again. */
public final class Daemon {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int WEB_TIMEOUT_MS = 60_000;

  private final String name;
  private final String mainClass;
  private final String webAddress;
  private final Path folder;
  private final Function<Daemon, Process> starter;
  private final Map<String, String> settings = new LinkedHashMap<>();
  private volatile @Nullable Process process;
  private volatile int logStart;
  private volatile Path jars = Installation.lib();

  Daemon(
      String name,
      String mainClass,
      String webAddress,
      Path folder,
      Function<Daemon, Process> starter) {
    this.name = name;
    this.mainClass = mainClass;
    this.webAddress = webAddress;
    this.folder = folder;
    this.starter = starter;
  }

  /** {@code rm}, {@code rm1} or {@code rm2}; for a NodeManager, its host. */
  public String name() {
    return name;
  }

  String mainClass() {
    return mainClass;
  }

  Map<String, String> settings() {
    return settings;
  }

  /** Holds the daemon's {@code conf} and log, and a NodeManager's {@code userlogs}. */
  public Path folder() {
    return folder;
  }

  public Path log() {
    return folder.resolve("daemon.log");
  }

  /** All that the daemon has logged, over all its starts. */
  public String logText() {
    return ClusterException.attempt(
        "read " + log(), () -> new String(Files.readAllBytes(log()), UTF_8));
  }

  public URI web() {
    return URI.create("http://" + webAddress + "/");
  }

  /** Gets JSON from the daemon's web server; {@code path} is like {@code ws/v1/node/containers}. */
  public JsonNode get(String path) {
    return ClusterException.attempt(
        "get " + path + " from " + this,
        () -> {
          URLConnection connection = web().resolve(path).toURL().openConnection(Proxy.NO_PROXY);
          connection.setRequestProperty("Accept", "application/json");
          connection.setConnectTimeout(WEB_TIMEOUT_MS);
          connection.setReadTimeout(WEB_TIMEOUT_MS);
          try (InputStream body = connection.getInputStream()) {
            return JSON.readTree(body);
          }
        });
  }

  /** The first bean at /jmx that matches an object name pattern, or a missing node. */
  public JsonNode jmx(String pattern) {
    return get("jmx?qry=" + URLEncoder.encode(pattern, UTF_8)).path("beans").path(0);
  }

  /** Overrides settings for this daemon alone, from its next start on. */
  public Daemon set(Map<String, String> overrides) {
    settings.putAll(overrides);
    return this;
  }

  /** Takes Heddle's jars from another folder, from the daemon's next start on. */
  public Daemon useJars(Path lib) {
    jars = lib.toAbsolutePath();
    return this;
  }

  Path jars() {
    return jars;
  }

  /** Takes back what {@link #set} did for these keys. */
  public void unset(String... keys) {
    List.of(keys).forEach(settings::remove);
  }

  /** Starts the process and does not wait; see {@link LocalCluster#awaitReady}. */
  public void start() {
    if (process != null) {
      throw new IllegalStateException(this + " is running");
    }
    logStart = Files.exists(log()) ? logText().length() : 0;
    process = starter.apply(this);
  }

  /** Does {@code kill -9}. A NodeManager's containers go on running. */
  public void kill() {
    Process victim = process;
    process = null;
    if (victim != null) {
      Processes.awaitExit(victim.destroyForcibly());
    }
  }

  /** Waits for a daemon that has been told to shut down. */
  public void awaitExit() {
    Process leaving = process;
    Await.until(this + " to exit", () -> leaving == null || !leaving.isAlive());
    process = null;
  }

  public void restart() {
    kill();
    start();
  }

  /** The id of its process, which must have been started. */
  public long pid() {
    return Objects.requireNonNull(process, "it is not running").pid();
  }

  public void freeze() {
    signal("-STOP");
  }

  public void thaw() {
    signal("-CONT");
  }

  /** Whether the daemon was started and not since killed through this class. */
  public boolean isStarted() {
    return process != null;
  }

  /** Whether this run of a NodeManager has registered; the RM may still list an earlier run. */
  boolean hasRegistered() {
    return logText().indexOf("Registered with ResourceManager as", logStart) >= 0;
  }

  /** Throws if the process has ended by itself. */
  void checkAlive() {
    Process current = process;
    if (current != null && !current.isAlive()) {
      throw new ClusterException(
          this + " exited with code " + current.exitValue() + "; its log is " + log());
    }
  }

  private void signal(String signal) {
    Process target = process;
    if (target == null) {
      throw new IllegalStateException(this + " is not running");
    }
    ProcessBuilder kill = new ProcessBuilder("sh", "-c", "kill " + signal + " " + target.pid());
    if (ClusterException.attempt("signal " + this, () -> kill.start().waitFor()) != 0) {
      throw new ClusterException("Could not send " + signal + " to " + this);
    }
  }

  @Override
  public String toString() {
    return mainClass.substring(mainClass.lastIndexOf('.') + 1) + " " + name;
  }
}
