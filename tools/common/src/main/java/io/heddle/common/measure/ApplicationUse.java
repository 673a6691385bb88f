package io.heddle.common.measure;

import java.util.Collections;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/** One application on one node, from its first container there until it has ended. */
@InterfaceAudience.Private
public final class ApplicationUse {
  /** With {@link #id}, the two parts of Hadoop's {@code ApplicationId}. */
  public final long clusterTimestamp;

  public final int id;

  /** Of all its containers here, running or ended, since {@link NodeUse#since}. Never falls. */
  public final UseTotals totals;

  public final LocalFiles files;

  /** Those that run, and those that have just ended. */
  public final List<ContainerUse> containers;

  public ApplicationUse(
      long clusterTimestamp,
      int id,
      UseTotals totals,
      LocalFiles files,
      List<ContainerUse> containers) {
    this.clusterTimestamp = clusterTimestamp;
    this.id = id;
    this.totals = totals;
    this.files = files;
    this.containers = Collections.unmodifiableList(containers);
  }
}
