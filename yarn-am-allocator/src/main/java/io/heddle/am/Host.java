package io.heddle.am;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/** A machine and its running NodeManagers, as one set of node reports saw them. */
final class Host {
  /** The name as the ResourceManager spells it, which asks must use. */
  final String name;

  /** The name for comparisons. */
  final String key;

  final String rack;

  /** The rack that this process resolves the host to, which AMRMClient adds to asks. */
  final String localRack;

  final List<Node> nodes = new ArrayList<>(1);

  Host(String name, String rack, String localRack) {
    this.name = name;
    this.key = keyOf(name);
    this.rack = rack;
    this.localRack = localRack;
  }

  static String keyOf(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** One NodeManager. */
  static final class Node {
    final int port;
    final String label;
    final Resource capacity;
    final @Nullable Resource used;

    Node(int port, String label, Resource capacity, @Nullable Resource used) {
      this.port = port;
      this.label = label;
      this.capacity = capacity;
      this.used = used;
    }

    long freeMemory() {
      return capacity.getMemorySize() - (used == null ? 0 : used.getMemorySize());
    }
  }
}
