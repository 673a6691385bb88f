package io.heddle.tools.advise;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.JobTime;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a search for advice found.
 *
 * @param scheme what runs today
 * @param steps each measured after those before it
 * @param stepsTogether from today to the last of them
 * @param options each measured by itself, after all the steps
 * @param tried the names of the settings that were replayed with other values
 * @param untried what the search did not get to, as sentences
 */
public record Findings(
    Scheme scheme,
    List<JobTime> today,
    List<Advice> steps,
    Difference stepsTogether,
    List<Advice> options,
    int replays,
    List<String> tried,
    List<String> untried) {
  /** Returns how many jobs cannot finish even after the steps and the best of the options. */
  public int unfinished() {
    return (int) today.stream().filter(job -> !job.finished()).count()
        - stepsTogether.rescued()
        - options.stream().mapToInt(option -> option.all().rescued()).max().orElse(0);
  }

  public List<Advice> all() {
    return Stream.concat(steps.stream(), options.stream()).toList();
  }
}
