package io.heddle.tools.autoscale;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.remote.RmClient;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Asks HDFS which hosts have DataNodes. It reads a NameNode's {@code /jmx}, which unlike the report
 * of {@code dfsadmin} needs no superuser.
 */
final class DataNodes {
  private static final String BEAN = "jmx?qry=Hadoop:service=NameNode,name=NameNodeInfo";
  private static final ObjectMapper JSON = new ObjectMapper();

  private @Nullable List<URI> nameNodes;

  /** Takes the NameNodes' web addresses, or null for those in the ResourceManager's settings. */
  DataNodes(@Nullable List<URI> nameNodes) {
    this.nameNodes = nameNodes;
  }

  /**
   * Returns the names and addresses of those that are not decommissioned, live or not, in lower
   * case.
   *
   * @throws ClusterException if there are NameNodes, and none can tell
   */
  Set<String> list(RmClient rm) {
    if (nameNodes == null) {
      Map<String, String> settings = new TreeMap<>();
      rm.get("conf")
          .path("properties")
          .forEach(one -> settings.put(one.path("key").asText(), one.path("value").asText()));
      nameNodes = nameNodesIn(settings);
    }
    List<String> failures = new ArrayList<>();
    for (URI address : nameNodes) {
      try {
        return hostsIn(rm.at(address).get(BEAN).path("beans").path(0));
      } catch (ClusterException | JsonProcessingException e) {
        failures.add(e.getMessage());
      }
    }
    if (!failures.isEmpty()) {
      throw new ClusterException(String.join("; ", failures));
    }
    return Set.of();
  }

  /** An address without a host, as Hadoop's default is, has that of its NameNode's RPC server. */
  static List<URI> nameNodesIn(Map<String, String> settings) {
    URI files = new Path(settings.getOrDefault("fs.defaultFS", "/").strip()).toUri();
    String scheme =
        "HTTPS_ONLY".equalsIgnoreCase(settings.get("dfs.http.policy")) ? "https" : "http";
    String usual = scheme.equals("https") ? "0.0.0.0:9871" : "0.0.0.0:9870";
    String rpcKey = "dfs.namenode.rpc-address";
    Map<String, String> servers = new TreeMap<>(settings);
    servers.keySet().removeIf(key -> !key.startsWith(rpcKey));
    if (servers.isEmpty() && "hdfs".equalsIgnoreCase(files.getScheme())) {
      servers.put(rpcKey, String.valueOf(files.getAuthority()));
    }
    List<URI> addresses = new ArrayList<>();
    servers.forEach(
        (key, rpc) -> {
          String webKey = "dfs.namenode." + scheme + "-address";
          String web =
              settings.getOrDefault(
                  key.replace(rpcKey, webKey), settings.getOrDefault(webKey, usual));
          addresses.add(
              new Path(scheme + "://" + web.strip().replace("0.0.0.0", hostOf(rpc.strip())) + "/")
                  .toUri());
        });
    return addresses;
  }

  private static Set<String> hostsIn(JsonNode bean) throws JsonProcessingException {
    if (!bean.has("LiveNodes") || !bean.path("Safemode").asText().isEmpty()) {
      // One that has just started has not heard from all of its DataNodes.
      throw new ClusterException("a NameNode is starting, or in safe mode");
    }
    Set<String> hosts = new HashSet<>();
    for (String list : List.of("LiveNodes", "DeadNodes")) {
      JSON.readTree(bean.path(list).asText())
          .fields()
          .forEachRemaining(
              node -> {
                if (!node.getValue().path("adminState").asText().equals("Decommissioned")) {
                  hosts.add(hostOf(node.getKey()));
                  hosts.add(hostOf(node.getValue().path("xferaddr").asText(node.getKey())));
                }
              });
    }
    return hosts;
  }

  private static String hostOf(String address) {
    return StringUtils.substringBeforeLast(address, ":").toLowerCase(Locale.ROOT);
  }
}
