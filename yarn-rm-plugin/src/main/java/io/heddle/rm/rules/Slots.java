package io.heddle.rm.rules;

import io.heddle.rm.api.NodeView;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;

/** Counts how many containers of one size fit on nodes, within caps on hosts and racks. */
@InterfaceAudience.Private
public final class Slots {
  private final long[] size;
  private final Map<String, Long> leftOnHost = new HashMap<>();
  private final Map<String, Long> leftInRack = new HashMap<>();
  private long count;

  public Slots(long[] size) {
    this.size = size;
  }

  /** Adds a node with this much room, and with so many more allowed on its host and in its rack. */
  public void add(NodeView node, long[] room, long hostAllows, long rackAllows) {
    long onHost = leftOnHost.getOrDefault(node.host(), hostAllows);
    long inRack = leftInRack.getOrDefault(node.rack(), rackAllows);
    long fitting = Math.min(onHost, inRack);
    for (int type = 0; type < size.length; type++) {
      fitting = size[type] > 0 ? Math.min(fitting, room[type] / size[type]) : fitting;
    }
    fitting = Math.max(0, fitting);
    leftOnHost.put(node.host(), onHost - fitting);
    leftInRack.put(node.rack(), inRack - fitting);
    count += fitting;
  }

  public long count() {
    return count;
  }
}
