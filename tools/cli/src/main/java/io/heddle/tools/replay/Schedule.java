package io.heddle.tools.replay;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.workload.Job;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Where and when one scheme ran a history's containers.
 *
 * @param runs in the order of their starts
 * @param asked how many containers the history has
 */
public record Schedule(Scheme scheme, List<Run> runs, int asked) {
  /** Returns how many containers were still waiting when nothing else was left to happen. */
  public int neverStarted() {
    return asked - runs.size();
  }

  public Waits waits() {
    return Waits.of(runs);
  }

  /** Returns the waits of each kind of job of which any container has started. */
  public <K> Map<K, Waits> waitsBy(Function<Job, K> kind) {
    return runs.stream()
        .collect(
            Collectors.groupingBy(
                run -> kind.apply(run.job()),
                Collectors.collectingAndThen(Collectors.toList(), Waits::of)));
  }
}
