package io.heddle.tools.cluster.local;

import io.heddle.tools.cluster.Loopback;
import java.nio.file.Path;
import java.util.Map;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;

/** The ZooKeeper that a pair of ResourceManagers needs, in this JVM and on loopback. */
public final class LocalZooKeeper {
  private LocalZooKeeper() {}

  public static TestingServer start(Path folder) throws Exception {
    System.setProperty("zookeeper.admin.enableServer", "false");
    int port = Loopback.freePort();
    return new TestingServer(
        new InstanceSpec(
            folder.resolve("zookeeper").toFile(),
            port,
            Loopback.freePort(),
            Loopback.freePort(),
            true,
            -1,
            1000,
            -1,
            Map.of("clientPortAddress", "127.0.0.1"),
            "127.0.0.1"),
        true);
  }
}
