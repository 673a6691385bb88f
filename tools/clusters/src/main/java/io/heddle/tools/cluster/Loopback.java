package io.heddle.tools.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Names and ports on loopback. The tools' JVMs resolve names from a hosts file of their own, so
 * each NodeManager is a distinct host and no lookup leaves the machine.
 */
public final class Loopback {
  /** The hosts file lists {@code host1} to {@code host32}. */
  public static final int MAX_HOSTS = 32;

  /** The system property that makes a JVM resolve names from a file. */
  public static final String HOSTS_PROPERTY = "jdk.net.hosts.file";

  /** On Java 8, these choose the resolver of {@code tools/java8}, which reads that file. */
  private static final String RESOLVER_PROPERTY = "sun.net.spi.nameservice.provider.1";

  private static final String RESOLVER = "file,hosts";

  private static final int FIRST_PORT = 20_000;
  private static final int LAST_PORT = 32_000;
  private static int lastPort = ThreadLocalRandom.current().nextInt(FIRST_PORT, LAST_PORT);
  private static boolean installed;

  private Loopback() {}

  /**
   * Writes this JVM's hosts file. A JVM reads {@link #HOSTS_PROPERTY} before its first lookup, so
   * either this is the first thing that {@code main} does, or the command line sets the property.
   */
  public static synchronized void install() {
    if (installed) {
      return;
    }
    // Java 8 chooses its resolver as soon as it names a temporary file.
    System.setProperty(RESOLVER_PROPERTY, RESOLVER);
    String given = System.getProperty(HOSTS_PROPERTY);
    Path file = ClusterException.attempt("make a hosts file", () -> hostsFile(given));
    System.setProperty(HOSTS_PROPERTY, writeHosts(file).toString());
    installed = true;
  }

  /** Returns the options that make another JVM resolve names from a hosts file. */
  public static List<String> jvmOptions(Path hosts) {
    return List.of("-D" + HOSTS_PROPERTY + "=" + hosts, "-D" + RESOLVER_PROPERTY + "=" + RESOLVER);
  }

  private static Path hostsFile(@Nullable String given) throws IOException {
    if (given != null) {
      return Path.of(given);
    }
    Path file = Files.createTempFile("heddle-hosts", "");
    file.toFile().deleteOnExit();
    return file;
  }

  /** Writes the names of all hosts, and this machine's own, to {@code file}. */
  public static Path writeHosts(Path file) {
    return ClusterException.attempt(
        "write " + file,
        () -> {
          Process uname = new ProcessBuilder("uname", "-n").start();
          String machine = new String(uname.getInputStream().readAllBytes(), UTF_8).strip();
          StringBuilder hosts = new StringBuilder();
          for (int number = 1; number <= MAX_HOSTS; number++) {
            hosts.append(address(number)).append(' ').append(name(number)).append('\n');
          }
          hosts.append("127.0.0.1 localhost\n127.0.0.1 ").append(machine).append('\n');
          return Files.writeString(file, hosts);
        });
  }

  public static String name(int number) {
    return "host" + number;
  }

  public static String address(int number) {
    return "127.0.0." + (100 + number);
  }

  /**
   * A port that is free now. It lies below the range that the system gives to outgoing connections,
   * so it is still free when a daemon binds it later, or binds it again after a restart. No port
   * comes twice before all others have had their turn.
   */
  public static synchronized int freePort() {
    for (int tries = 0; tries < 1000; tries++) {
      lastPort = lastPort == LAST_PORT ? FIRST_PORT : lastPort + 1;
      if (isFree(lastPort)) {
        return lastPort;
      }
    }
    throw new ClusterException("No free port between " + FIRST_PORT + " and " + LAST_PORT);
  }

  private static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (IOException inUse) {
      return false;
    }
  }
}
