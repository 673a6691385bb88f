package io.heddle.rm.placement;

import io.heddle.rm.api.NodeView;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** Counts how many containers of one size fit on nodes, within caps on hosts and racks. */
@InterfaceAudience.Private
public final class Slots {
  private final long[] size;
  private final long perHost;
  private final long perRack;
  private final Map<String, Long> onHost;
  private final Map<String, Long> inRack;
  private long count;

  public Slots(long[] size, long perHost, long perRack) {
    this(size, perHost, perRack, null);
  }

  /** The containers that {@code earlier} has counted count against these caps too. */
  public Slots(long[] size, long perHost, long perRack, @Nullable Slots earlier) {
    this.size = size;
    this.perHost = perHost;
    this.perRack = perRack;
    this.onHost = earlier == null ? new HashMap<>() : earlier.onHost;
    this.inRack = earlier == null ? new HashMap<>() : earlier.inRack;
  }

  public boolean hasCaps() {
    return Math.min(perHost, perRack) < PlacementRules.NO_CAP;
  }

  public long perHost() {
    return perHost;
  }

  public long leftInRackOf(NodeView node) {
    return perRack < PlacementRules.NO_CAP
        ? Math.max(0, perRack - inRack.getOrDefault(node.rack(), 0L))
        : Long.MAX_VALUE;
  }

  /** Counts containers that are on a node already against the caps. */
  public void occupy(NodeView node, long containers) {
    onHost.merge(node.host(), containers, Long::sum);
    inRack.merge(node.rack(), containers, Long::sum);
  }

  /** Adds the containers that fit in a node's room. */
  public void add(NodeView node, long[] room) {
    add(node, room, Long.MAX_VALUE);
  }

  /** Likewise up to {@code most}, and says how many. */
  public long add(NodeView node, long[] room, long most) {
    long fitting = Math.min(perHost - onHost.getOrDefault(node.host(), 0L), leftInRackOf(node));
    for (int type = 0; type < size.length; type++) {
      fitting = size[type] > 0 ? Math.min(fitting, room[type] / size[type]) : fitting;
    }
    fitting = Math.max(0, Math.min(fitting, most));
    if (fitting > 0) {
      occupy(node, fitting);
      count += fitting;
    }
    return fitting;
  }

  public long count() {
    return count;
  }
}
