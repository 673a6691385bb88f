package io.heddle.rm.history;

import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;
import org.jspecify.annotations.Nullable;

/** The running and recently ended applications of one ResourceManager. No call needs a lock. */
@InterfaceAudience.Private
public interface KnownJobs {
  List<JobRun> all();

  /** Null if it ended too long ago, or under an earlier ResourceManager. */
  @Nullable JobRun find(String applicationId);

  /** One for each of these, in their order. */
  List<JobDetails> detailsOf(List<JobRun> runs);
}
