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

  public JobDetails(boolean recovered, Present now, List<SizeAdvice> advice) {
    this.recovered = recovered;
    this.now = now;
    this.advice = Collections.unmodifiableList(advice);
  }
}
