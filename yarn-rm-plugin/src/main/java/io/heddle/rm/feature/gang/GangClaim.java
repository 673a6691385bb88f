package io.heddle.rm.feature.gang;

import java.util.Collections;
import java.util.Set;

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
  final String queue;
  final String user;
  final int priority;
  final Standing standing;

  GangClaim(Set<String> partitions, String queue, String user, int priority, Standing standing) {
    this.partitions = partitions;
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
    if (Collections.disjoint(partitions, other.partitions)) {
      return true;
    } else if (!queue.equals(other.queue)) {
      return standing.compareTo(other.standing) > 0;
    } else if (!user.equals(other.user) && isLimited() != other.isLimited()) {
      return other.isLimited();
    }
    return priority > other.priority;
  }

  private boolean isLimited() {
    return standing == Standing.LIMITED;
  }
}
