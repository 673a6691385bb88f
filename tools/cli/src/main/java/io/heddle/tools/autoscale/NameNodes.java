package io.heddle.tools.autoscale;

import io.heddle.tools.cluster.ClusterException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;

/** Finds the NameNodes' web addresses in a ResourceManager's settings. */
final class NameNodes {
  private static final String RPC_KEY = "dfs.namenode.rpc-address";

  /** The suffix names a name service, and then one of its NameNodes. */
  private static final Pattern SERVER =
      Pattern.compile(Pattern.quote(RPC_KEY) + "(?!.*auxiliary-ports)(\\.([^.]+).*)?");

  private static final Pattern FILES = Pattern.compile("(?i)hdfs:(?://([^/]*))?(/.*)?");

  private NameNodes() {}

  /**
   * Returns one list for each name service.
   *
   * @param rmHost the ResourceManager's host, which is what an RPC server on {@code localhost}
   *     means
   * @throws ClusterException if the default file system is an HDFS whose NameNodes are not named
   */
  static List<List<URI>> in(Map<String, String> settings, String rmHost) {
    Collection<String> internal = listAt("dfs.internal.nameservices", settings);
    Map<String, List<URI>> services = new TreeMap<>();
    new TreeMap<>(settings)
        .forEach(
            (key, rpc) -> {
              Matcher server = SERVER.matcher(key);
              if (server.matches()) {
                services
                    .computeIfAbsent(
                        StringUtils.defaultString(server.group(2)), none -> new ArrayList<>())
                    .add(webAddress(key, rpc, settings, rmHost));
              }
            });
    Matcher files = FILES.matcher(settings.getOrDefault("fs.defaultFS", "").strip());
    if (services.keySet().stream().anyMatch(internal::contains)) {
      services.keySet().retainAll(internal);
    } else if (files.matches() && !services.containsKey("")) {
      String name = StringUtils.defaultString(files.group(1));
      if (!services.containsKey(hostOf(name)) && !isAddressOfOne(name, settings)) {
        if (name.isEmpty() || listAt("dfs.nameservices", settings).contains(name)) {
          throw new ClusterException(
              "the ResourceManager's settings name no NameNode for " + files.group());
        }
        services.put("", List.of(webAddress(RPC_KEY, name, settings, rmHost)));
      }
    }
    return List.copyOf(services.values());
  }

  private static boolean isAddressOfOne(String address, Map<String, String> settings) {
    return settings.entrySet().stream()
        .anyMatch(
            one ->
                SERVER.matcher(one.getKey()).matches()
                    && hostOf(one.getValue()).equalsIgnoreCase(hostOf(address)));
  }

  /** An address without a host, as Hadoop's default is, has that of its NameNode's RPC server. */
  private static URI webAddress(
      String rpcKey, String rpc, Map<String, String> settings, String rmHost) {
    boolean tls = "HTTPS_ONLY".equalsIgnoreCase(settings.get("dfs.http.policy"));
    String scheme = tls ? "https" : "http";
    String webKey = "dfs.namenode." + scheme + "-address";
    String usual = settings.getOrDefault(webKey, tls ? "0.0.0.0:9871" : "0.0.0.0:9870");
    String web = settings.getOrDefault(rpcKey.replace(RPC_KEY, webKey), usual).strip();
    boolean isLocal = hostOf(rpc).matches("(?i)localhost|0\\.0\\.0\\.0|127\\.0\\.0\\.1");
    String host = isLocal ? rmHost : hostOf(rpc);
    String address = web.startsWith("0.0.0.0") ? web.replace("0.0.0.0", host) : web;
    return new Path(scheme + "://" + address + "/").toUri();
  }

  private static Collection<String> listAt(String key, Map<String, String> settings) {
    return List.of(StringUtils.split(settings.getOrDefault(key, ""), ", \t\n"));
  }

  /** Takes a host, with or without a port. */
  static String hostOf(String address) {
    return StringUtils.substringBeforeLast(address.strip(), ":");
  }
}
