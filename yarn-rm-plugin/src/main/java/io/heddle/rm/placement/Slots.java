package io.heddle.rm.placement;

import io.heddle.rm.api.NodeView;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;

/** Counts how many containers of one size fit on nodes, within caps on hosts and racks. */
@InterfaceAudience.Private
public final class Slots {
  private final long[] size;
  private final long perHost;
  private final long perRack;
  private final Map<String, Long> onHost = new HashMap<>();
  private final Map<String, Long> inRack = new HashMap<>();
  private long count;

  public Slots(long[] size, long perHost, long perRack) {
    this.size = size;
    this.perHost = perHost;
    this.perRack = perRack;
  }

  /** Counts a container that is on a node already against the caps. */
  public void occupy(NodeView node) {
    take(node, 1);
  }

  /** Adds the containers that fit in a node's room. */
  public void add(NodeView node, long[] room) {
    long fitting =
        Math.min(
            perHost - onHost.getOrDefault(node.host(), 0L),
            perRack - inRack.getOrDefault(node.rack(), 0L));
    for (int type = 0; type < size.length; type++) {
      fitting = size[type] > 0 ? Math.min(fitting, room[type] / size[type]) : fitting;
    }
    if (fitting > 0) {
      take(node, fitting);
      count += fitting;
    }
  }

  public long count() {
    return count;
  }

  private void take(NodeView node, long containers) {
    onHost.merge(node.host(), containers, Long::sum);
    inRack.merge(node.rack(), containers, Long::sum);
  }
}
