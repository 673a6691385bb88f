package io.heddle.tools.autoscale;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.remote.RmClient;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks HDFS which hosts have DataNodes. It reads a NameNode's {@code /jmx}, which unlike the report
 * of {@code dfsadmin} needs no superuser.
 */
final class DataNodes {
  private static final String BEAN = "jmx?qry=Hadoop:service=NameNode,name=NameNodeInfo";
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A DataNode that is not decommissioned. */
  private record DataNode(String name, String address, boolean live) {}

  private final @Nullable List<URI> given;

  /** These are asked last, since one whose machine is down takes long to fail. */
  private final Set<URI> failed = new HashSet<>();

  /** Takes the NameNodes' web addresses, or null for those in the ResourceManager's settings. */
  DataNodes(@Nullable List<URI> given) {
    this.given = given;
  }

  /**
   * Returns the names and addresses of those that are not decommissioned, live or not, in lower
   * case.
   *
   * @param spare hosts that may go. Those that resolve to a live DataNode's address are added.
   * @throws ClusterException if a name service has no NameNode that can tell
   */
  Set<String> list(RmClient rm, Set<String> spare) {
    Set<String> hosts = new HashSet<>();
    Set<String> live = new HashSet<>();
    for (List<URI> service : services(rm)) {
      for (DataNode node : ask(service, rm)) {
        hosts.addAll(List.of(node.name(), node.address()));
        if (node.live()) {
          live.add(node.address());
        }
      }
    }
    for (String host : live.isEmpty() ? Set.<String>of() : spare) {
      String name = host.toLowerCase(Locale.ROOT);
      if (!hosts.contains(name) && addressesOf(host).anyMatch(live::contains)) {
        hosts.add(name);
      }
    }
    return hosts;
  }

  private List<List<URI>> services(RmClient rm) {
    if (given != null) {
      return given.isEmpty() ? List.of() : List.of(given);
    }
    Map<String, String> settings = new HashMap<>();
    rm.get("conf")
        .path("properties")
        .forEach(one -> settings.put(one.path("key").asText(), one.path("value").asText()));
    return NameNodes.in(settings, NameNodes.hostOf(rm.address().getAuthority()));
  }

  private Set<DataNode> ask(List<URI> nameNodes, RmClient rm) {
    // Sorted, so that the same trouble reads the same at each look.
    Set<String> failures = new TreeSet<>();
    for (URI address : nameNodes.stream().sorted(Comparator.comparing(failed::contains)).toList()) {
      try {
        Set<DataNode> nodes = read(address, rm.at(address).get(BEAN).path("beans").path(0));
        failed.remove(address);
        return nodes;
      } catch (ClusterException | JsonProcessingException e) {
        failed.add(address);
        failures.add(String.valueOf(e.getMessage()));
      }
    }
    throw new ClusterException(String.join("; ", failures));
  }

  private static Set<DataNode> read(URI from, JsonNode bean) throws JsonProcessingException {
    if (!bean.has("LiveNodes")) {
      throw new ClusterException(from + ": it is starting, or " + RmClient.NOT_A_NAME_NODE);
    } else if (!bean.path("Safemode").asText().isEmpty()) {
      // One that has just started has not heard from all of its DataNodes.
      throw new ClusterException(from + ": it is in safe mode");
    }
    Set<DataNode> nodes = new HashSet<>();
    for (String list : List.of("LiveNodes", "DeadNodes")) {
      JSON.readTree(bean.path(list).asText())
          .fields()
          .forEachRemaining(
              node -> {
                String address = node.getValue().path("xferaddr").asText(node.getKey());
                if (!node.getValue().path("adminState").asText().equals("Decommissioned")) {
                  nodes.add(
                      new DataNode(
                          hostOf(node.getKey()), hostOf(address), list.equals("LiveNodes")));
                }
              });
    }
    return nodes;
  }

  private static Stream<String> addressesOf(String host) {
    try {
      return Stream.of(InetAddress.getAllByName(host)).map(InetAddress::getHostAddress);
    } catch (UnknownHostException e) {
      return Stream.empty();
    }
  }

  private static String hostOf(String address) {
    return NameNodes.hostOf(address).toLowerCase(Locale.ROOT);
  }
}
