package io.heddle.tools.replay;

import io.heddle.tools.workload.Job;

/**
 * How long one application took, from its first row's submission to its last container's end.
 *
 * @param millis {@link #UNFINISHED} if some container never started
 * @param heldBack whether the limit on masters held it, or another of its queue, when it came
 */
public record JobTime(Job.Owner owner, JobSize size, long millis, boolean heldBack) {
  public static final long UNFINISHED = -1;

  public boolean finished() {
    return millis != UNFINISHED;
  }
}
