package io.heddle.rm.placement;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * The partition that a request is being placed in.
 *
 * @param <N> the type of node
 */
@InterfaceAudience.Private
public interface NodePool<N extends Candidate> {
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

  FreedNodes freedNodes();

  boolean has(Candidate node);

  /** The nodes that a request could go to by its places: all, unless it is strict. */
  default Collection<N> candidatesFor(Request request) {
    if (request.relaxesTo(Request.ANYWHERE)) {
      return members();
    }
    Set<N> named = new LinkedHashSet<>();
    for (String place : request.places()) {
      if (request.wants(place)) {
        named.addAll(named(place));
        named.addAll(request.relaxesTo(place) ? inRack(place) : Collections.emptyList());
      }
    }
    named.removeIf(node -> !has(node));
    return named;
  }
}
