package io.heddle.opportunistic.rm;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.jspecify.annotations.Nullable;

/** Finds the node that a token names, with one parse and one name lookup a node. Thread-safe. */
final class NodeAddresses {
  private final Map<NodeId, RMNode> cluster;
  private final Map<String, Address> known = new ConcurrentHashMap<>();

  NodeAddresses(Map<NodeId, RMNode> cluster) {
    this.cluster = cluster;
  }

  /**
   * The address of {@code host:port}, or null if it has never been that of a node.
   *
   * @throws IllegalArgumentException if it is malformed or does not resolve
   */
  @Nullable Address of(String hostAndPort) {
    Address address = known.get(hostAndPort);
    if (address != null) {
      return address;
    }
    RMNode node = cluster.get(NodeId.fromString(hostAndPort));
    if (node == null) {
      return null;
    }
    if (known.size() > 2 * cluster.size()) {
      known.clear();
    }
    address = new Address(node.getNodeID());
    known.put(hostAndPort, address);
    return address;
  }

  static final class Address {
    final NodeId id;

    /** What a container token calls the node. */
    final String service;

    private Address(NodeId id) {
      this.id = id;
      this.service =
          SecurityUtil.buildTokenService(
                  NetUtils.createSocketAddrForHost(id.getHost(), id.getPort()))
              .toString();
    }
  }
}
