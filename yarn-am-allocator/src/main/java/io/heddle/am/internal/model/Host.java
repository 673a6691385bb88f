package io.heddle.am.internal.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/** A machine and its running NodeManagers, as one set of node reports saw them. */
@InterfaceAudience.Private
public final class Host {
  /** The name as the ResourceManager spells it, which asks must use. */
  public final String name;

  /** The name for comparisons. */
  public final String key;

  public final String rack;

  /** The rack that this process resolves the host to, which AMRMClient adds to asks. */
  public final String localRack;

  public final List<Node> nodes = new ArrayList<>(1);

  public Host(String name, String rack, String localRack) {
    this.name = name;
    this.key = keyOf(name);
    this.rack = rack;
    this.localRack = localRack;
  }

  public static String keyOf(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** One NodeManager. */
  public static final class Node {
    public final int port;
    public final String label;
    public final Resource capacity;
    public final @Nullable Resource used;

    public Node(int port, String label, Resource capacity, @Nullable Resource used) {
      this.port = port;
      this.label = label;
      this.capacity = capacity;
      this.used = used;
    }
  }
}
