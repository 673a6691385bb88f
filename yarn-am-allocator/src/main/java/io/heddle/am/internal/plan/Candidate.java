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
  public final int ceiling;

  /** The most memory that is free on one of its nodes. */
  final long freeMemory;

  /** The suitable nodes, emptiest first, and how many containers each has room for. */
  private final List<Host.Node> nodes;

  private final int[] freeByNode;
  private final boolean portsInNames;

  Candidate(
      Host host,
      int free,
      int ceiling,
      long freeMemory,
      List<Host.Node> nodes,
      int[] freeByNode,
      boolean portsInNames) {
    this.host = host;
    this.free = free;
    this.ceiling = ceiling;
    this.freeMemory = freeMemory;
    this.nodes = nodes;
    this.freeByNode = freeByNode;
    this.portsInNames = portsInNames;
  }

  /** Reports show no reservations. But only a node that is in use can be reserved for long. */
  public boolean mayBeReserved() {
    return nodes.stream().anyMatch(node -> node.used != null && node.used.getMemorySize() > 0);
  }

  /** Returns whether the host has less free memory than it had in an earlier plan. */
  public boolean isFullerThan(Candidate earlier) {
    return freeMemory < earlier.freeMemory;
  }

  /** Returns the node that takes the host's nth container. */
  Host.Node nodeOf(int slot) {
    int node = 0;
    long before = 0;
    while (node < nodes.size() && before + freeByNode[node] <= slot) {
      before += freeByNode[node++];
    }
    return nodes.get(node < nodes.size() ? node : slot % nodes.size());
  }

  /**
   * Returns the names that ask for the host's nth container. The scheduler heeds either the host or
   * host:port, never both, and only the bare host makes AMRMClient add the right rack.
   */
  List<String> namesOf(int slot) {
    return portsInNames
        ? Arrays.asList(host.name, host.name + ":" + nodeOf(slot).port)
        : Collections.singletonList(host.name);
  }
}
