package io.heddle.tools.cluster;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The settings that keep a ResourceManager on loopback and inside its own folder. */
public final class RmSettings {
  /** Starts the name of a system property among the {@link #overrides}. */
  public static final String OVERRIDE = "heddle.cluster.";

  private static final List<String> ADDRESSES =
      List.of(
          "address",
          "scheduler.address",
          "resource-tracker.address",
          "admin.address",
          "webapp.address");

  private RmSettings() {}

  /** Free ports for all of an RM's servers. {@code suffix} is empty, or ".id" in an HA pair. */
  public static Map<String, String> addresses(String suffix) {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("yarn.resourcemanager.hostname" + suffix, "localhost");
    for (String server : ADDRESSES) {
      settings.put("yarn.resourcemanager." + server + suffix, "localhost:" + Loopback.freePort());
    }
    return settings;
  }

  /** Keeps the RM's stores, which default to one folder per machine, under {@code folder}. */
  public static Map<String, String> stores(Path folder) {
    return Map.of(
        "hadoop.tmp.dir", folder.resolve("tmp").toString(),
        "yarn.node-attribute.fs-store.root-dir", folder.resolve("attributes").toString(),
        "yarn.node-labels.fs-store.root-dir", folder.resolve("labels").toString(),
        "yarn.resourcemanager.leveldb-state-store.path", folder.resolve("state").toString());
  }

  /** Work-preserving recovery from a local store. */
  public static Map<String, String> recovery() {
    return Map.of(
        "yarn.resourcemanager.recovery.enabled",
        "true",
        "yarn.resourcemanager.store.class",
        "org.apache.hadoop.yarn.server.resourcemanager.recovery.LeveldbRMStateStore");
  }

  /**
   * What {@code -Dheddle.cluster.KEY=VALUE} changes in the defaults of every cluster of this JVM. A
   * key that a cluster's own builder sets stays as that sets it.
   */
  public static Map<String, String> overrides() {
    Map<String, String> settings = new LinkedHashMap<>();
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.startsWith(OVERRIDE)) {
        settings.put(name.substring(OVERRIDE.length()), System.getProperty(name));
      }
    }
    return settings;
  }

  /** One queue, {@code default}, that has the whole cluster. */
  public static Map<String, String> oneQueue() {
    return Map.of(
        "yarn.scheduler.capacity.root.queues", "default",
        "yarn.scheduler.capacity.root.default.capacity", "100",
        "yarn.scheduler.capacity.maximum-am-resource-percent", "1");
  }
}
