package io.heddle.rm.history;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * What all known runs of one job have used, by role and size. {@link Job#recurringKey} says which
 * those are.
 */
@InterfaceAudience.Private
public final class JobSizes {
  public static final JobSizes NONE = new JobSizes(Collections.emptyMap(), Collections.emptyMap());

  /** Beyond these, the size that has gone unused for longest is forgotten. */
  private static final int MOST_SIZES = 32;

  private final Map<Object, SizeUse> uses;
  private final Map<Object, Integer> runs;

  private JobSizes(Map<Object, SizeUse> uses, Map<Object, Integer> runs) {
    this.uses = uses;
    this.runs = runs;
  }

  /** These and the sizes of a later run. */
  public JobSizes plus(List<SizeUse> run) {
    JobSizes sum = new JobSizes(new LinkedHashMap<>(uses), new HashMap<>(runs));
    for (SizeUse use : run) {
      Object key = use.key();
      SizeUse earlier = sum.uses.remove(key);
      sum.uses.put(key, earlier == null ? use : earlier.plus(use));
      sum.runs.merge(key, 1, Integer::sum);
    }
    while (sum.uses.size() > MOST_SIZES) {
      Object oldest = sum.uses.keySet().iterator().next();
      sum.uses.remove(oldest);
      sum.runs.remove(oldest);
    }
    return sum;
  }

  /** Advice on the sizes of one of the runs. */
  public List<SizeAdvice> adviceFor(JobRun run, long stepMb) {
    List<SizeAdvice> advice = new ArrayList<>();
    for (SizeUse own : run.sizes) {
      Object key = own.key();
      advice.add(
          new SizeAdvice(
              run.last.job.type, uses.getOrDefault(key, own), runs.getOrDefault(key, 1), stepMb));
    }
    return advice;
  }

  /**
   * Advice on each size.
   *
   * @param stepMb the scheduler's minimum allocation, to a multiple of which it rounds asks up
   */
  public List<SizeAdvice> advice(String applicationType, long stepMb) {
    List<SizeAdvice> advice = new ArrayList<>();
    uses.forEach(
        (key, use) ->
            advice.add(new SizeAdvice(applicationType, use, runs.getOrDefault(key, 1), stepMb)));
    return advice;
  }
}
