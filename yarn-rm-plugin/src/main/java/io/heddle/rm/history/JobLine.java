package io.heddle.rm.history;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * All that one ResourceManager has counted for an application, from {@link #since} to {@link #at}.
 * A later line with the same {@code since} includes the earlier ones, so lines must not simply be
 * added up: {@link JobRun} does that.
 */
@InterfaceAudience.Private
public final class JobLine implements HistoryLine {
  public static final String RUNNING = "RUNNING";

  /** The cause of the waits that ended before a survey saw them. */
  public static final String UNSEEN_CAUSE = "brief";

  public final Job job;

  /** The full path of the queue that it has been in since its previous line. */
  public final String queue;

  /** {@link #RUNNING}, or how it ended: SUCCEEDED, FAILED, KILLED or ENDED. */
  public final String state;

  /** When this ResourceManager began to count: at the submission, or when it became active. */
  public final long since;

  public final long at;
  public final int attempts;
  public final Totals totals;

  /** Parts of the totals. A job with very many sizes has only its first ones here. */
  public final List<SizeUse> sizes;

  /** The time for which any of its asks waited, by the key of the oldest one's cause. */
  public final Map<String, Double> waitedSeconds;

  public final Preempted preempted;

  /** What these held before {@link #since} is in no amount of this line. */
  public final List<Inherited> inherited;

  public JobLine(
      Job job,
      String queue,
      String state,
      long since,
      long at,
      int attempts,
      Totals totals,
      List<SizeUse> sizes,
      Map<String, Double> waitedSeconds,
      Preempted preempted,
      List<Inherited> inherited) {
    this.job = job;
    this.queue = queue;
    this.state = state;
    this.since = since;
    this.at = at;
    this.attempts = attempts;
    this.totals = totals;
    this.sizes = Collections.unmodifiableList(sizes);
    this.waitedSeconds = Collections.unmodifiableMap(waitedSeconds);
    this.preempted = preempted;
    this.inherited = Collections.unmodifiableList(inherited);
  }

  @Override
  public String id() {
    return job.id;
  }

  public boolean hasEnded() {
    return !state.equals(RUNNING);
  }
}
