package io.heddle.tools.replay;

import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;

/** What hosts that can stand in for each other have in common. */
public record HostType(Size size, OptionalDouble price) {
  /** Returns the kind of each host, by its name. */
  static Map<String, HostType> ofEach(List<Node> nodes) {
    Map<String, HostType> kinds = new LinkedHashMap<>();
    Node.oneForEachHost(nodes).forEach(host -> kinds.put(host.host(), of(host)));
    return kinds;
  }

  static HostType of(Node host) {
    return new HostType(host.size(), host.price());
  }
}
