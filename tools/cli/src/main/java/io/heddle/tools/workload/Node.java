package io.heddle.tools.workload;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/**
 * One NodeManager of the cluster to simulate. Its names are labels only, and never looked up.
 *
 * @param host the machine, which is the same for NodeManagers that share one
 * @param price of an hour of it, in any one currency
 */
public record Node(String name, String host, Size size, OptionalDouble price) {
  public Node(String name, String host, Size size) {
    this(name, host, size, OptionalDouble.empty());
  }

  /** A node with a machine to itself. */
  public Node(String name, Size size) {
    this(name, name, size);
  }

  public static Size capacityOf(List<Node> nodes) {
    return nodes.stream().map(Node::size).reduce(Size.NONE, Size::plus);
  }

  /** Returns one node for each host, with the size of all of its NodeManagers. */
  public static List<Node> oneForEachHost(List<Node> nodes) {
    Map<String, Node> hosts = new LinkedHashMap<>();
    for (Node node : nodes) {
      hosts.merge(
          node.host,
          node,
          (one, other) -> new Node(one.host, one.host, one.size.plus(other.size), one.price));
    }
    return List.copyOf(hosts.values());
  }

  public static int hostsOf(List<Node> nodes) {
    return (int) nodes.stream().map(Node::host).distinct().count();
  }
}
