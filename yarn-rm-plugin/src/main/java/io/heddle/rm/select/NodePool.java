package io.heddle.rm.select;

import io.heddle.rm.sleep.Gains;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * The partition that a request is being placed in.
 *
 * @param <N> the type of node
 */
@InterfaceAudience.Private
public interface NodePool<N> {
  String name();

  /** The cluster's nodes of this name, in any partition. */
  List<N> named(String name);

  /** The cluster's nodes in this rack, in any partition. */
  List<N> inRack(String rack);

  /** Whether lazy preemption has marked a container on some node of the partition. */
  boolean hasKillable();

  long[] minimumAllocation();

  Collection<N> members();

  /** Whether some open node has this much free or killable. */
  boolean hasRoomFor(long[] size);

  Gains gains();
}
