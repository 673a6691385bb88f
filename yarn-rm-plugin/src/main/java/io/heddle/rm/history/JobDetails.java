package io.heddle.rm.history;

import java.util.Collections;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/** What a ResourceManager knows of one application beyond its lines. */
@InterfaceAudience.Private
public final class JobDetails {
  /** Whether an earlier ResourceManager had it, and counted what is missing here. */
  public final boolean recovered;

  public final Present now;

  /** For its own sizes, over all known runs of its job. */
  public final List<SizeAdvice> advice;

  /** Whether all those runs had one queue and one view ACL, so that who sees one may see all. */
  public final boolean sameViewers;

  public JobDetails(boolean recovered, Present now, List<SizeAdvice> advice, boolean sameViewers) {
    this.sameViewers = sameViewers;
    this.recovered = recovered;
    this.now = now;
    this.advice = Collections.unmodifiableList(advice);
  }
}
