package io.heddle.opportunistic.nm;

import io.heddle.opportunistic.guard.MemoryGuard;
import io.heddle.opportunistic.hadoop.Clock;
import io.heddle.opportunistic.usage.MachineMemory;
import io.heddle.opportunistic.usage.ProcessTable;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.Container;
import org.apache.hadoop.yarn.server.nodemanager.containermanager.container.ContainerState;

/**
 * Samples a NodeManager's containers, and guards its memory while any of them is borrowed.
 *
 * <p>The guard's frequent looks read only the machine's totals. Containers are taken to have grown
 * by as much as all processes' memory has moved, and are scanned early if that would be too much.
 */
final class ContainerWatch {
  private static final long SAMPLE_MILLIS = 3000;

  /** While nothing is borrowed, the ResourceManager is spared every other sample. */
  private static final int SAMPLES_PER_REPORT = 2;

  /** So that a short task is measured too, one younger than this is sampled at every step. */
  private static final long YOUNG_MILLIS = 10_000;

  private static final long STEP_MILLIS = 1000;

  /** After so long without a step, the guard is not to be relied on. */
  private static final long STALLED_MILLIS = 10_000;

  private static final int BYTES_TO_MB = 20;

  private final Context context;
  private final UseBook book;
  private final TakeBack takeBack;
  private final Clock clock;
  private final long startedAt;
  private final Map<ContainerId, WatchedContainer> watched = new ConcurrentHashMap<>();
  private final Set<WatchedContainer> borrowed = ConcurrentHashMap.newKeySet();
  private volatile long guardedAt;
  private volatile boolean blind;

  // For the thread that calls step().
  private final ProcessTable table;
  private final MachineMemory machine;
  private final MemoryGuard<WatchedContainer> guard = new MemoryGuard<>();
  private long nextStep;
  private long nextSample;
  private long samples;
  private long sizeMb;
  private long processesMb;
  private long containersAtMostMb;

  ContainerWatch(Context context, File proc, UseBook book, TakeBack takeBack, Clock clock) {
    this.context = context;
    this.book = book;
    this.takeBack = takeBack;
    this.clock = clock;
    this.table = new ProcessTable(proc);
    this.machine = new MachineMemory(proc);
    this.startedAt = clock.wallMillis();
    this.guardedAt = clock.monotonicMillis();
    this.nextStep = guardedAt;
    this.nextSample = guardedAt;
  }

  /** Follows a container's change of state, and says whether the guard now has work. */
  boolean changed(Container container, ContainerState state) {
    ContainerId id = container.getContainerId();
    WatchedContainer one = watched.get(id);
    if (state == ContainerState.RUNNING && one == null) {
      boolean recovered = container.getContainerStartTime() < startedAt;
      one = new WatchedContainer(container, recovered, clock.monotonicMillis());
      book.started(id, one.meter);
      watched.put(id, one);
      return one.isBorrowed() && borrowed.add(one);
    } else if (state == ContainerState.DONE && one != null) {
      watched.remove(id);
      book.ended(id, one.meter, clock.monotonicMillis());
      if (borrowed.remove(one)) {
        // The ResourceManager must not take back more for memory that is free by now.
        book.reportAgain();
      }
    } else if (one != null) {
      one.state = state;
    }
    return false;
  }

  /** Whether it sees the containers and keeps up with them, so that lending can rely on it. */
  boolean isGuarding() {
    return !blind && clock.monotonicMillis() - guardedAt < STALLED_MILLIS;
  }

  /** Does what is due, and says in how many milliseconds to come again. */
  long step() throws IOException {
    long now = clock.monotonicMillis();
    long before = processesMb;
    processesMb = machine.read().processesMb();
    // A fall counts too, since another process's end may hide a container's rise.
    containersAtMostMb += Math.abs(processesMb - before);
    boolean pressed = guard.observe(machine.totalMb(), machine.usedMb(), now);
    if (now >= nextStep) {
      // A draining node's size shrinks to its containers', which says nothing of its danger.
      long bytes =
          context.getContainerManager().getContainersMonitor().getPmemAllocatedForContainers();
      sizeMb = Math.max(sizeMb, bytes >> BYTES_TO_MB);
    }

    boolean alarm = !borrowed.isEmpty() && (pressed || containersAtMostMb > sizeMb);
    if (alarm || now >= nextSample) {
      scanAll(now);
    } else if (now >= nextStep) {
      List<WatchedContainer> young = new ArrayList<>(watched.values());
      long since = clock.wallMillis() - YOUNG_MILLIS;
      young.removeIf(one -> one.container.getContainerStartTime() < since);
      scan(young, now);
    }
    if (now >= nextSample) {
      nextSample = now + SAMPLE_MILLIS;
      if (samples++ % SAMPLES_PER_REPORT == 0 || !borrowed.isEmpty()) {
        book.reportAgain();
      }
    }
    if (now >= nextStep) {
      nextStep = now + STEP_MILLIS;
      if (!borrowed.isEmpty()) {
        takeBack.prepare();
      }
    }
    guardedAt = now;
    return borrowed.isEmpty() ? nextStep - now : MemoryGuard.POLL_MILLIS;
  }

  private void scanAll(long now) throws IOException {
    List<WatchedContainer> all = new ArrayList<>(watched.values());
    if (all.isEmpty()) {
      table.clear();
    }
    scan(all, now);
    containersAtMostMb = all.stream().mapToLong(WatchedContainer::usedMb).sum();
    blind =
        all.stream().anyMatch(one -> one.isHidden(now))
            || (blind && all.stream().noneMatch(WatchedContainer::isRunning));
    all.removeIf(one -> !one.isBorrowed() || (one.pid != 0 && !one.isRunning()));
    // A victim that the scan has found gone must be gone from the machine's figure too.
    guard.observe(machine.read().totalMb(), machine.usedMb(), now);
    for (WatchedContainer victim : guard.choose(sizeMb, containersAtMostMb, all, now)) {
      takeBack.end(
          victim,
          "containers use "
              + containersAtMostMb
              + " of "
              + sizeMb
              + " MB, and the machine "
              + machine.usedMb()
              + " of "
              + machine.totalMb());
    }
  }

  private void scan(List<WatchedContainer> some, long now) throws IOException {
    if (some.isEmpty()) {
      return;
    }
    Set<Integer> roots = new HashSet<>();
    for (WatchedContainer one : some) {
      // A container that is launched anew gets another first process.
      if (!one.isRunning()) {
        String written =
            context.getContainerExecutor().getProcessId(one.container.getContainerId());
        one.pid = NumberUtils.toInt(written, one.pid);
      }
      roots.add(one.pid);
    }
    roots.remove(0);
    Map<Integer, ProcessTable.Tree> trees = table.scan(roots);
    long wallMillis = clock.wallMillis();
    for (WatchedContainer one : some) {
      ProcessTable.Tree tree = trees.get(one.pid);
      one.scanned(tree, wallMillis, now);
      if (tree != null) {
        book.sampled(one.meter, tree, one.container.getResource(), now);
      }
    }
  }
}
