package io.heddle.tools.bench.order;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class QueuedJobsIT {
  @Test
  void smallMapReduceJobsPassALargeOneThatHasFilledAFifoQueue() {
    QueuedJobs jobs = QueuedJobs.run(QueuedJobs.LEAST_WORK);

    assertThat(jobs.small())
        .hasSize(QueuedJobs.SMALL_JOBS)
        .allMatch(small -> small.getFinishTime() < jobs.large().getFinishTime());
  }
}
