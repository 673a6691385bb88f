package io.heddle.rm.feature.gang;

import java.util.Collections;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a gang needs a turn for, and how good its right to one is. */
final class GangClaim {
  /** How the whole gang would stand in its queue, from worst to best. */
  enum Standing {
    /** A maximum or its user's limit would stop it before it was whole. */
    LIMITED,
    BEYOND_GUARANTEE,
    WITHIN_GUARANTEE
  }

  final Set<String> partitions;

  /** The nodes that it may use. Null if nothing but their partitions and sizes says which. */
  final @Nullable Set<?> nodes;

  final String queue;
  final String user;
  final int priority;
  final Standing standing;

  GangClaim(
      Set<String> partitions,
      @Nullable Set<?> nodes,
      String queue,
      String user,
      int priority,
      Standing standing) {
    this.partitions = partitions;
    this.nodes = nodes;
    this.queue = queue;
    this.user = user;
    this.priority = priority;
    this.standing = standing;
  }

  /**
   * Whether a gang with this claim may gather while one with the {@code other} does, which must
   * then yield unless they are apart. Within a queue the guarantee does not decide, since small
   * gangs would always beat a large one.
   */
  boolean mayPass(GangClaim other) {
    if (isApartFrom(other)) {
      return true;
    } else if (!queue.equals(other.queue)) {
      return standing.compareTo(other.standing) > 0;
    } else if (!user.equals(other.user) && isLimited() != other.isLimited()) {
      return other.isLimited();
    }
    return priority > other.priority;
  }

  /** Gangs on different nodes could still wait for each other's share of a limit. */
  private boolean isApartFrom(GangClaim other) {
    return Collections.disjoint(partitions, other.partitions)
        || (nodes != null
            && other.nodes != null
            && !isLimited()
            && !other.isLimited()
            && Collections.disjoint(nodes, other.nodes));
  }

  private boolean isLimited() {
    return standing == Standing.LIMITED;
  }
}
