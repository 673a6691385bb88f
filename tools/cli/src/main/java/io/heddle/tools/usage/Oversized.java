package io.heddle.tools.usage;

import static java.util.stream.Collectors.joining;

import io.heddle.rm.history.Job;
import io.heddle.rm.history.JobRun;
import io.heddle.rm.history.JobSizes;
import io.heddle.rm.history.SizeAdvice;
import io.heddle.rm.history.SizeUse;
import io.heddle.tools.report.Words;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One size of one job's containers, for which a smaller one would have done. */
record Oversized(Job job, SizeAdvice advice) {
  private static final long HADOOPS_MINIMUM_MB = 1024;

  /**
   * Returns the advice for the sizes that jobs asked for in the runs shown, the largest saving
   * first. It rests on all runs, since a month's end may need what no other day does.
   *
   * @param all in the order of submission, as are {@code shown}
   */
  static List<Oversized> find(List<JobRun> all, List<JobRun> shown, long stepMb) {
    Map<List<String>, JobSizes> sizes = new HashMap<>();
    for (JobRun run : all) {
      List<String> key = run.last.job.recurringKey();
      sizes.put(key, sizes.getOrDefault(key, JobSizes.NONE).plus(run));
    }
    Map<List<String>, Job> jobs = new LinkedHashMap<>();
    Map<List<String>, Set<Object>> asked = new HashMap<>();
    for (JobRun run : shown) {
      List<String> key = run.last.job.recurringKey();
      jobs.put(key, run.last.job);
      run.sizes.stream()
          .map(SizeUse::key)
          .forEach(asked.computeIfAbsent(key, any -> new HashSet<>())::add);
    }
    List<Oversized> found = new ArrayList<>();
    jobs.forEach(
        (key, job) -> {
          for (SizeAdvice advice :
              sizes.getOrDefault(key, JobSizes.NONE).advice(job.type, stepMb)) {
            if (advice.advisedMb != null
                && asked.getOrDefault(key, Set.of()).contains(advice.use.key())) {
              found.add(new Oversized(job, advice));
            }
          }
        });
    found.sort(Comparator.comparingDouble(one -> -one.advice.savedMbSeconds()));
    return found;
  }

  /** The largest step up to Hadoop's default to which all sizes could have been rounded. */
  static long stepOf(List<JobRun> runs) {
    return runs.stream()
        .flatMap(run -> run.sizes.stream())
        .map(use -> BigInteger.valueOf(use.size.mb))
        .reduce(BigInteger.valueOf(HADOOPS_MINIMUM_MB), BigInteger::gcd)
        .longValue();
  }

  /** Which containers, and what they have used. */
  String title() {
    return "%s (%s, %s): %s containers of %d MB peaked at %d MB in %s"
        .formatted(
            job.recurringName(),
            job.user,
            job.type,
            advice.use.role.key(),
            advice.use.size.mb,
            advice.use.peakMb,
            Words.count(advice.runs, "run"));
  }

  /** What to do, and what it would have saved. */
  String text(Rates rates) {
    String keys =
        advice.settings.entrySet().stream().map(Object::toString).collect(joining(" and "));
    double saved = advice.savedMbSeconds();
    return advice.text
        + (keys.isEmpty() ? "" : " Set " + keys + ".")
        + " It would have saved "
        + Words.hours(Rates.gbHours(saved))
        + " GB-hours"
        + (rates.has(Rates.Type.MEMORY)
            ? ", which cost " + Figure.money(rates.costOfMemory(saved))
            : "")
        + ".";
  }
}
