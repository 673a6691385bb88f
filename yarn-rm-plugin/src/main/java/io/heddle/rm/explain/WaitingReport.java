package io.heddle.rm.explain;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/** All applications that have asks waiting. */
@InterfaceAudience.Private
public final class WaitingReport {
  /** By the wall clock. */
  public final long takenAtMillis;

  /** The one that has waited longest comes first. */
  public final List<WaitingApplication> applications;

  WaitingReport(long takenAtMillis, List<WaitingApplication> applications) {
    applications.sort(
        Comparator.comparingLong((WaitingApplication app) -> -app.ageMillis)
            .thenComparing(app -> app.id));
    this.takenAtMillis = takenAtMillis;
    this.applications = Collections.unmodifiableList(applications);
  }
}
