package io.heddle.tools.replay;

import io.heddle.tools.workload.Size;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;

/** Something beside the scheduler that follows a replay's containers, and acts at its own times. */
interface Actor {
  /** Returns when it next acts, or {@link Heartbeats#NEVER}. */
  long next(Work work);

  /** Acts at the time that {@link #next} has announced. */
  void act(long now, Work work);

  void started(Container container, Run run);

  void ended(ContainerId container, Run run, long now);

  default void finished(ApplicationId application) {}

  /** How far the replay's containers are. */
  interface Work {
    /** How many containers of each size wait. It has no entry for none. */
    Map<Size, Integer> waiting();

    /** Whether some container will yet end, or be asked for, even if no other starts. */
    boolean goesOn();

    /** Whether any runs, other than masters that only stay for their tasks. */
    boolean anyRuns();

    /** When one was last asked for, started or ended. */
    long changedAt();
  }
}
