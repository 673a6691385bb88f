package io.heddle.tools.workload;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** An empty cluster, and the requests that come to it in order. */
public record Workload(List<Node> nodes, List<Request> requests) {
  public Workload {
    if (nodes.isEmpty() || requests.isEmpty()) {
      throw new IllegalArgumentException("a workload needs a node and a request");
    }
    nodes = List.copyOf(nodes);
    requests = List.copyOf(requests);
  }

  public Size capacity() {
    return Node.capacityOf(nodes);
  }

  public Size demand() {
    return requests.stream().map(Request::size).reduce(Size.NONE, Size::plus);
  }

  public int hosts() {
    return Node.hostsOf(nodes);
  }

  /** Returns the resource types that nodes have. */
  public List<String> types() {
    return capacity().types();
  }

  /** Returns the requests that would fit on no node even if the cluster were empty. */
  public List<Request> oversized() {
    List<Size> sizes = nodes.stream().map(Node::size).distinct().toList();
    Set<Size> tooLarge =
        requests.stream()
            .map(Request::size)
            .distinct()
            .filter(size -> sizes.stream().noneMatch(size::fitsIn))
            .collect(Collectors.toSet());
    return requests.stream().filter(request -> tooLarge.contains(request.size())).toList();
  }
}
