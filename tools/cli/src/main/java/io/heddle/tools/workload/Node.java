package io.heddle.tools.workload;

import java.util.List;

/**
 * One NodeManager of the cluster to simulate. Its names are labels only, and never looked up.
 *
 * @param host the machine, which is the same for NodeManagers that share one
 */
public record Node(String name, String host, Size size) {
  /** A node with a machine to itself. */
  public Node(String name, Size size) {
    this(name, name, size);
  }

  public static Size capacityOf(List<Node> nodes) {
    return nodes.stream().map(Node::size).reduce(Size.NONE, Size::plus);
  }

  public static int hostsOf(List<Node> nodes) {
    return (int) nodes.stream().map(Node::host).distinct().count();
  }
}
