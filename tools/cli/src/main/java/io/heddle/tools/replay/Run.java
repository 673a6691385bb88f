package io.heddle.tools.replay;

import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Size;

/**
 * One container's life in a replay. Times are milliseconds from the history's start.
 *
 * @param node the position of its node in the site
 * @param size as the scheduler rounded it
 */
public record Run(Job job, int node, Size size, long asked, long start, long end) {
  /** A container that runs for its job's duration. */
  Run(Job job, int node, Size size, long asked, long start) {
    this(job, node, size, asked, start, start + job.duration());
  }

  Run until(long later) {
    return new Run(job, node, size, asked, start, later);
  }

  long waited() {
    return start - asked;
  }
}
