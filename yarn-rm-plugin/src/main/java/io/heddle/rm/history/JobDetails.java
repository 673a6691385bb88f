package io.heddle.rm.history;

import java.util.Collections;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;

/** What a ResourceManager knows of one application beyond its lines. */
@InterfaceAudience.Private
public final class JobDetails {
  public final Present now;

  /** For its own sizes, over all known runs of its job. */
  public final List<SizeAdvice> advice;

  public JobDetails(Present now, List<SizeAdvice> advice) {
    this.now = now;
    this.advice = Collections.unmodifiableList(advice);
  }
}
