package io.heddle.rm.feature.usage;

import static java.util.Objects.requireNonNull;

import io.heddle.common.measure.ContainerUse;
import io.heddle.common.measure.UseTotals;
import io.heddle.rm.history.Inherited;
import io.heddle.rm.history.Preempted;
import io.heddle.rm.history.Role;
import io.heddle.rm.history.Size;
import io.heddle.rm.history.SizeUse;
import io.heddle.rm.history.Totals;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.util.GSet;
import org.apache.hadoop.util.LightWeightGSet;
import org.apache.hadoop.util.LightWeightResizableGSet;
import org.jspecify.annotations.Nullable;

/** One application's containers: what they have held, and what their nodes saw them use. */
final class HeldContainers {
  static final int MOST_SIZES = 32;

  /** How long a container that was released, or killed, waits for its node's last figures. */
  private static final long LAST_REPORT_MILLIS = 60_000;

  /** How a container ended. */
  enum End {
    ORDINARY,
    PREEMPTED,
    OUT_OF_MEMORY
  }

  /** What a container is looked up by. */
  static class Key {
    final long key;

    Key(long key) {
      this.key = key;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
      return other instanceof Key && key == ((Key) other).key;
    }

    @Override
    public final int hashCode() {
      return Long.hashCode(key);
    }
  }

  /**
   * One container, for as long as it has one size. It is its own entry in the table: a map's entry
   * and boxed key would each cost a miss of the processor's cache, and work for the collector.
   */
  static final class Held extends Key implements LightWeightGSet.LinkedElement {
    final Size size;
    final Role role;
    final SizeTally tally;
    final long startedAt;
    long endedAt;
    boolean ended;
    boolean awaitsReport;
    boolean missed;
    private LightWeightGSet.@Nullable LinkedElement next;

    Held(long key, Size size, Role role, SizeTally tally, long startedAt) {
      super(key);
      this.size = size;
      this.role = role;
      this.tally = tally;
      this.startedAt = startedAt;
    }

    @Override
    public LightWeightGSet.@Nullable LinkedElement getNext() {
      return next;
    }

    @Override
    public void setNext(LightWeightGSet.@Nullable LinkedElement element) {
      next = element;
    }
  }

  private final long since;
  private final GSet<Key, Held> running = new LightWeightResizableGSet<>();
  private final GSet<Key, Held> stopping = new LightWeightResizableGSet<>();
  private final List<SizeTally> tallies = new ArrayList<>(2);
  private final SizeTally otherSizes = new SizeTally(Role.TASK, null);

  /** By the power of two of their age, which keeps them few. */
  private final Map<Integer, Inherited> inherited = new TreeMap<>();

  private Preempted preempted = Preempted.NONE;

  HeldContainers(long since) {
    this.since = since;
  }

  /**
   * Tells an application's containers apart. The top bits of an id are an epoch's, and so unused.
   */
  static long keyOf(int attempt, long containerId) {
    return containerId ^ ((long) attempt << 52);
  }

  boolean knows(long key) {
    return running.contains(new Key(key)) || stopping.contains(new Key(key));
  }

  /** Does nothing if it runs already. One that is older than the count is inherited. */
  void started(long key, Role role, Size size, long at) {
    if (running.contains(new Key(key))) {
      return;
    }
    if (at < since) {
      inherited.merge(
          Long.numberOfLeadingZeros(since - at), new Inherited(size, at), Inherited::plus);
    }
    SizeTally tally = tallyOf(role, size);
    Held held =
        new Held(key, tally.size == null ? size : tally.size, role, tally, Math.max(at, since));
    tally.started(size, held.startedAt - since);
    running.put(held);
  }

  private SizeTally tallyOf(Role role, Size size) {
    for (SizeTally tally : tallies) {
      if (tally.role == role && size.equals(tally.size)) {
        return tally;
      }
    }
    if (tallies.size() == MOST_SIZES) {
      return otherSizes;
    }
    SizeTally tally = new SizeTally(role, size);
    tallies.add(tally);
    return tally;
  }

  /** Counts it under the new size from now on, if it runs and that is another. */
  void resized(long key, Size size, long now) {
    Held held = running.get(new Key(key));
    if (held != null && !held.size.equals(size)) {
      ended(key, End.ORDINARY, now);
      started(key, held.role, size, Math.max(now, since));
    }
  }

  void ended(long key, End end, long now) {
    Held held = running.remove(new Key(key));
    if (held == null) {
      return;
    }
    held.ended = true;
    held.endedAt = Math.max(now, held.startedAt);
    held.tally.ended(held.size, held.endedAt - since, end == End.OUT_OF_MEMORY);
    if (end == End.PREEMPTED) {
      double lost = held.size.mb * ((held.endedAt - held.startedAt) / 1e3);
      preempted = preempted.plus(new Preempted(1, held.role == Role.MASTER ? 1 : 0, lost));
    }
    if (held.awaitsReport) {
      stopping.put(held);
    }
  }

  /** Ends those that are not among the live ones twice in a row: Hadoop drops some unannounced. */
  void keepOnly(Set<Long> live, long now) {
    List<Long> gone = new ArrayList<>();
    running.forEach(
        held -> {
          boolean missed = !live.contains(held.key);
          if (missed && held.missed) {
            gone.add(held.key);
          }
          held.missed = missed;
        });
    gone.forEach(key -> ended(key, End.ORDINARY, now));
  }

  int count() {
    return running.size();
  }

  void forgetStopped(long now) {
    for (Held held : new ArrayList<>(stopping.values())) {
      if (now - held.endedAt > LAST_REPORT_MILLIS) {
        stopping.remove(held);
      }
    }
  }

  void endAll(long now) {
    new ArrayList<>(running.values()).forEach(held -> ended(held.key, End.ORDINARY, now));
  }

  /**
   * Takes a node's report. It has sums for the whole application, of which {@code added} is new.
   * That is shared out among the sizes by what the listed containers hold and use.
   *
   * @param found as long as the list. It keeps what was found at each place, since a node mostly
   *     lists the same again, and look-ups would be half of the cost.
   */
  void reported(List<ContainerUse> containers, UseTotals added, @Nullable Held[] found) {
    double mb = 0;
    double used = 0;
    double cpu = 0;
    for (ContainerUse container : containers) {
      mb += memoryHeld(container);
      used += memoryUsed(container);
      cpu += cpuUsed(container);
    }
    for (int i = 0; i < found.length; i++) {
      ContainerUse container = containers.get(i);
      long key = keyOf(container.attempt, container.id);
      Held held = found[i];
      if (held == null || held.key != key || held.ended) {
        held = running.get(new Key(key));
        found[i] = held;
      }
      if (held == null) {
        held = container.ended ? stopping.remove(new Key(key)) : stopping.get(new Key(key));
      }
      if (held != null) {
        held.awaitsReport = !container.ended;
        held.tally.peaked(container.peakMemoryMb, container.peakMilliCores);
        held.tally.measured(
            added,
            memoryHeld(container) / mb,
            memoryUsed(container) / used,
            cpuUsed(container) / cpu);
      }
    }
  }

  // The weights are never 0, so neither are their sums.

  private static double memoryHeld(ContainerUse container) {
    return (double) Math.max(1, container.allocatedMb);
  }

  private static double memoryUsed(ContainerUse container) {
    return (double) Math.max(1, container.ended ? container.peakMemoryMb : container.memoryMb);
  }

  private static double cpuUsed(ContainerUse container) {
    return (double) Math.max(1, container.ended ? container.peakMilliCores : container.milliCores);
  }

  long heldMb() {
    return otherSizes.heldMb() + tallies.stream().mapToLong(SizeTally::heldMb).sum();
  }

  Totals totals(long now) {
    Totals sum = otherSizes.totals(now - since);
    for (SizeTally tally : tallies) {
      sum = sum.plus(tally.totals(now - since));
    }
    return sum;
  }

  List<SizeUse> sizes(long now) {
    List<SizeUse> sizes = new ArrayList<>(tallies.size());
    tallies.forEach(tally -> sizes.add(requireNonNull(tally.use(now - since))));
    return sizes;
  }

  Preempted preempted() {
    return preempted;
  }

  List<Inherited> inherited() {
    return new ArrayList<>(inherited.values());
  }
}
