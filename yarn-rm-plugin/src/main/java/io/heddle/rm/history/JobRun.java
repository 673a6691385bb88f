package io.heddle.rm.history;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * One application, added up from its lines. They may come in any order, more than once, and from
 * several ResourceManagers.
 *
 * <p>Each ResourceManager's latest line counts. Between that and the time at which the next one
 * took over, the containers that the next one inherited count as held and not measured. What both
 * began and ended there is lost, as is the rest of the time of a container that ended there.
 */
@InterfaceAudience.Private
public final class JobRun {
  /** What was held between two lines, all of it in one queue. */
  public static final class Period {
    public final long from;
    public final long to;
    public final String queue;
    public final Totals totals;

    /** The time waited, for any cause. */
    public final double waitedSeconds;

    Period(long from, long to, String queue, Totals totals, double waitedSeconds) {
      this.from = from;
      this.to = to;
      this.queue = queue;
      this.totals = totals;
      this.waitedSeconds = waitedSeconds;
    }
  }

  /** The latest line, which has the job, its last queue and its state. */
  public final JobLine last;

  /** In the order of time. They add up to the totals. */
  public final List<Period> periods = new ArrayList<>();

  public final Totals totals;

  /** A container that lived through a failover counts once for each ResourceManager. */
  public final List<SizeUse> sizes;

  public final Map<String, Double> waitedSeconds = new TreeMap<>();
  public final Preempted preempted;

  /** Takes one line or more, all of one application. */
  public JobRun(Collection<JobLine> unordered) {
    List<JobLine> lines = new ArrayList<>(unordered);
    lines.sort(
        Comparator.<JobLine>comparingLong(line -> line.since)
            .thenComparingLong(line -> line.at)
            .thenComparing(JobLine::hasEnded));
    NavigableMap<Long, JobLine> latest = new TreeMap<>();
    lines.forEach(line -> latest.put(line.since, line));
    JobLine previous = null;
    for (JobLine line : lines) {
      Long takeover = latest.higherKey(line.since);
      long until = takeover == null ? Long.MAX_VALUE : takeover;
      if (previous != null && previous.since == line.since) {
        Totals added = line.totals.since(previous.totals);
        add(
            new Period(
                previous.at,
                line.at,
                line.queue,
                added,
                Math.max(0, waited(line) - waited(previous))),
            until);
      } else {
        // Nodes go on joining after a ResourceManager's first line.
        bridge(
            previous == null ? 0 : previous.at, requireNonNull(latest.get(line.since)), line.queue);
        add(new Period(line.since, line.at, line.queue, line.totals, waited(line)), until);
      }
      previous = line;
    }
    Map<Object, SizeUse> bySize = new LinkedHashMap<>();
    for (JobLine line : latest.values()) {
      line.sizes.forEach(use -> bySize.merge(use.key(), use, SizeUse::plus));
      line.waitedSeconds.forEach((cause, time) -> waitedSeconds.merge(cause, time, Double::sum));
    }
    last = lines.get(lines.size() - 1);
    totals = periods.stream().map(one -> one.totals).reduce(Totals.NONE, Totals::plus);
    sizes = new ArrayList<>(bySize.values());
    preempted =
        latest.values().stream()
            .map(line -> line.preempted)
            .reduce(Preempted.NONE, Preempted::plus);
  }

  private static double waited(JobLine line) {
    return line.waitedSeconds.values().stream().mapToDouble(Double::doubleValue).sum();
  }

  /** Adds what inherited containers held between the last that is known and the takeover. */
  private void bridge(long countedUntil, JobLine next, String queue) {
    List<Inherited> oldestFirst = new ArrayList<>(next.inherited);
    oldestFirst.sort(Comparator.comparingLong(group -> group.startedAt));
    for (Inherited group : oldestFirst) {
      long from = Math.max(countedUntil, group.startedAt);
      if (from < next.since) {
        periods.add(
            new Period(
                from, next.since, queue, Totals.held(group.size, (next.since - from) / 1e3), 0));
      }
    }
  }

  /** A ResourceManager that was cut off may have counted on after another had taken over. */
  private void add(Period period, long until) {
    if (period.to <= until) {
      if (period.to > period.from || period.totals.allocatedMbSeconds > 0) {
        periods.add(period);
      }
    } else if (period.from < until) {
      double part = (until - period.from) / (double) (period.to - period.from);
      periods.add(
          new Period(
              period.from,
              until,
              period.queue,
              period.totals.times(part),
              period.waitedSeconds * part));
    }
  }
}
