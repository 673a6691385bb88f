package io.heddle.am.internal.plan;

import io.heddle.am.internal.model.Host;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/** A host that may take more of a group's containers. */
@InterfaceAudience.Private
public final class Candidate {
  public final Host host;

  /** How many it can take now. */
  public final int free;

  /** How many it could take if other work left. */
  final int ceiling;

  /** The suitable nodes, emptiest first, and how many containers each has room for. */
  private final List<Host.Node> nodes;

  private final int[] freeByNode;
  private final boolean portsInNames;

  Candidate(
      Host host,
      int free,
      int ceiling,
      List<Host.Node> nodes,
      int[] freeByNode,
      boolean portsInNames) {
    this.host = host;
    this.free = free;
    this.ceiling = ceiling;
    this.nodes = nodes;
    this.freeByNode = freeByNode;
    this.portsInNames = portsInNames;
  }

  long freeMemory() {
    return nodes.get(0).freeMemory();
  }

  /**
   * Returns the names that ask for the host's nth container. The scheduler heeds either the host or
   * host:port, never both, and only the bare host makes AMRMClient add the right rack.
   */
  List<String> namesOf(int slot) {
    if (!portsInNames) {
      return Collections.singletonList(host.name);
    }
    int node = 0;
    long before = 0;
    while (node < nodes.size() && before + freeByNode[node] <= slot) {
      before += freeByNode[node++];
    }
    int port = nodes.get(node < nodes.size() ? node : slot % nodes.size()).port;
    return Arrays.asList(host.name, host.name + ":" + port);
  }
}
