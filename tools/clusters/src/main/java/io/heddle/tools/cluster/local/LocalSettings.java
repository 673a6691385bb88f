package io.heddle.tools.cluster.local;

import io.heddle.opportunistic.nm.MasterRouting;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.RmSettings;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The settings that fit a cluster onto one machine: addresses, folders and sizes. No plugins. */
final class LocalSettings {
  private static final List<String> NODE_SERVERS =
      List.of("address", "localizer.address", "webapp.address", "amrmproxy.address");

  private LocalSettings() {}

  /** What all daemons and clients share. {@code rmIds} is empty without HA. */
  static Map<String, String> cluster(Path folder, List<String> rmIds) {
    Map<String, String> settings = new LinkedHashMap<>(RmSettings.stores(folder));
    for (String suffix : rmIds.isEmpty() ? List.of("") : rmIds.stream().map("."::concat).toList()) {
      settings.putAll(RmSettings.addresses(suffix));
      // What a job that opts in to the proxy needs. It leads everything else to the RM.
      settings.computeIfPresent(
          YarnConfiguration.RM_SCHEDULER_ADDRESS + suffix,
          (key, rm) -> "${env." + MasterRouting.ADDRESS_VARIABLE + ":-" + rm + "}");
    }
    settings.put("hadoop.security.group.mapping", "org.apache.hadoop.security.NullGroupsMapping");
    settings.put("ipc.client.connect.max.retries", "0");
    settings.put("yarn.resourcemanager.connect.retry-interval.ms", "500");
    settings.put("yarn.client.nodemanager-connect.retry-interval-ms", "500");
    settings.put("yarn.client.failover-sleep-base-ms", "500");
    settings.put("yarn.client.failover-sleep-max-ms", "500");
    settings.put("yarn.scheduler.minimum-allocation-mb", "128");
    settings.put("yarn.nodemanager.resource.memory-mb", "4096");
    settings.put("yarn.nodemanager.resource.cpu-vcores", "8");
    settings.put("yarn.nodemanager.disk-health-checker.enable", "false");
    settings.put("yarn.app.mapreduce.am.staging-dir", folder.resolve("staging").toString());
    settings.put("mapreduce.framework.name", "yarn");
    settings.put("mapreduce.jobhistory.address", "");
    return settings;
  }

  static Map<String, String> highAvailability(List<String> rmIds, String zooKeeper) {
    return Map.of(
        "yarn.resourcemanager.ha.enabled",
        "true",
        "yarn.resourcemanager.ha.rm-ids",
        String.join(",", rmIds),
        "yarn.resourcemanager.cluster-id",
        "heddle",
        "yarn.resourcemanager.store.class",
        "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore",
        "yarn.resourcemanager.zk-address",
        zooKeeper,
        "hadoop.zk.address",
        zooKeeper);
  }

  static Map<String, String> recovery() {
    Map<String, String> settings = new LinkedHashMap<>(RmSettings.recovery());
    settings.put("yarn.nodemanager.recovery.enabled", "true");
    settings.put("yarn.nodemanager.recovery.supervised", "true");
    // A recovered container counts as lost if its exit code takes longer than this to be written.
    settings.put("yarn.nodemanager.container-executor.exit-code-file.timeout-ms", "30000");
    return settings;
  }

  static Map<String, String> unmonitored() {
    return Map.of(
        YarnConfiguration.NM_CONTAINER_MONITOR_ENABLED, "false",
        YarnConfiguration.NM_PMEM_CHECK_ENABLED, "false",
        YarnConfiguration.NM_VMEM_CHECK_ENABLED, "false");
  }

  static Map<String, String> shuffle() {
    return Map.of(
        "yarn.nodemanager.aux-services", "mapreduce_shuffle",
        "yarn.nodemanager.aux-services.mapreduce_shuffle.class",
            "org.apache.hadoop.mapred.ShuffleHandler");
  }

  /** One NodeManager's addresses and folders. */
  static Map<String, String> node(String host, Path folder) {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put("yarn.nodemanager.hostname", host);
    for (String server : NODE_SERVERS) {
      settings.put("yarn.nodemanager." + server, host + ":" + Loopback.freePort());
    }
    settings.put("mapreduce.shuffle.port", Integer.toString(Loopback.freePort()));
    settings.put("yarn.nodemanager.local-dirs", folder.resolve("local").toString());
    settings.put("yarn.nodemanager.log-dirs", folder.resolve("userlogs").toString());
    settings.put("yarn.nodemanager.recovery.dir", folder.resolve("state").toString());
    return settings;
  }
}
