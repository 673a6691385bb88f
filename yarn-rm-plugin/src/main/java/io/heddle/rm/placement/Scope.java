package io.heddle.rm.placement;

import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** The room that a wait is for: what a queue holds in a partition, or a part of that. */
@InterfaceAudience.Private
public final class Scope {
  public final String queue;
  public final String partition;

  /** Set if only this user's applications count. */
  public final @Nullable String user;

  /** Whether the limit is on applications or their masters, whatever else those hold. */
  public final boolean masters;

  public Scope(String queue, String partition, @Nullable String user, boolean masters) {
    this.queue = queue;
    this.partition = partition;
    this.user = user;
    this.masters = masters;
  }

  public static Scope of(String partition) {
    return new Scope("root", partition, null, false);
  }
}
