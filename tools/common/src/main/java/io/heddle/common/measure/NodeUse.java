package io.heddle.common.measure;

import java.util.Collections;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * One report of a NodeManager. Each is whole, and its sums count from the NodeManager's start. So a
 * report may be lost or repeated, and a ResourceManager that takes over needs only the next one.
 */
@InterfaceAudience.Private
public final class NodeUse {
  /** When the NodeManager started, by its own clock. Sums under another value are other sums. */
  public final long since;

  /** Whether the NodeManager itself ends borrowed containers before its memory runs out. */
  public final boolean guarded;

  /** What everything on the machine uses, without the page cache; 0 if unknown. */
  public final long machineUsedMb;

  /** Every application that has had a container on the node, and is not yet cleaned up. */
  public final List<ApplicationUse> applications;

  public NodeUse(long since, boolean guarded, List<ApplicationUse> applications) {
    this(since, guarded, 0, applications);
  }

  public NodeUse(
      long since, boolean guarded, long machineUsedMb, List<ApplicationUse> applications) {
    this.machineUsedMb = machineUsedMb;
    this.since = since;
    this.guarded = guarded;
    this.applications = Collections.unmodifiableList(applications);
  }
}
