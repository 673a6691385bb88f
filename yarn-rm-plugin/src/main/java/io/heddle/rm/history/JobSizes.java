package io.heddle.rm.history;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * What all known runs of one job have used, by role and size. {@link Job#recurringKey} says which
 * those are.
 */
@InterfaceAudience.Private
public final class JobSizes {
  public static final JobSizes NONE =
      new JobSizes(Collections.emptyMap(), Collections.emptyMap(), Collections.emptySet());

  /** Beyond these, the size that has gone unused for longest is forgotten. */
  private static final int MOST_SIZES = 32;

  private final Map<Object, SizeUse> uses;
  private final Map<Object, Integer> runs;

  /** The sizes that were measured in a run that succeeded. */
  private final Set<Object> proven;

  private JobSizes(Map<Object, SizeUse> uses, Map<Object, Integer> runs, Set<Object> proven) {
    this.uses = uses;
    this.runs = runs;
    this.proven = proven;
  }

  /** These and the sizes of a later run. */
  public JobSizes plus(JobRun run) {
    return plus(run.sizes, run.last.state.equals("SUCCEEDED"));
  }

  JobSizes plus(List<SizeUse> run, boolean succeeded) {
    JobSizes sum =
        new JobSizes(new LinkedHashMap<>(uses), new HashMap<>(runs), new HashSet<>(proven));
    for (SizeUse use : run) {
      Object key = use.key();
      SizeUse earlier = sum.uses.remove(key);
      sum.uses.put(key, earlier == null ? use : earlier.plus(use));
      sum.runs.merge(key, 1, Integer::sum);
      if (succeeded && use.totals.isMeasured()) {
        sum.proven.add(key);
      }
    }
    while (sum.uses.size() > MOST_SIZES) {
      Object oldest = sum.uses.keySet().iterator().next();
      sum.uses.remove(oldest);
      sum.runs.remove(oldest);
      sum.proven.remove(oldest);
    }
    return sum;
  }

  /** Advice on the sizes of one of the runs. */
  public List<SizeAdvice> adviceFor(JobRun run, long stepMb) {
    List<SizeAdvice> advice = new ArrayList<>();
    for (SizeUse own : run.sizes) {
      advice.add(adviceOn(uses.getOrDefault(own.key(), own), run.last.job.type, stepMb));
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
    uses.values().forEach(use -> advice.add(adviceOn(use, applicationType, stepMb)));
    return advice;
  }

  /**
   * A job's size is often raised because a smaller one was tight or too small. So what the role
   * needed at any size up to this one counts too.
   */
  private SizeAdvice adviceOn(SizeUse use, String applicationType, long stepMb) {
    long neededMb = use.peakMb;
    for (SizeUse other : uses.values()) {
      if (other.role == use.role && other.size.mb <= use.size.mb) {
        neededMb =
            Math.max(neededMb, Math.max(other.peakMb, other.outOfMemory > 0 ? other.size.mb : 0));
      }
    }
    return new SizeAdvice(
        applicationType,
        use,
        runs.getOrDefault(use.key(), 1),
        neededMb,
        proven.contains(use.key()),
        stepMb);
  }
}
