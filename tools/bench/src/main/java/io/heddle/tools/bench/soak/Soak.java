package io.heddle.tools.bench.soak;

import io.heddle.tools.bench.shared.LiveHeap;
import io.heddle.tools.bench.stories.Dice;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.SimCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * One run. Masters, nodes and operators each have a thread. A conductor pauses them now and then
 * for an {@link Audit}, and the caller's thread only watches for a deadlock.
 */
final class Soak implements AutoCloseable {
  private static final int TENANTS = 12;
  private static final int REPORTERS = 2;
  private static final long WATCH_MILLIS = 500;
  private static final long CLOSING_MILLIS = 20_000;

  final SimCluster cluster;
  final HeapTrend heap = new HeapTrend();

  private final Plan plan;
  private final Journal journal;
  private final Random seeds;
  private final Crew crew;

  Soak(Plan plan, Journal journal) {
    this.plan = plan;
    this.journal = journal;
    this.seeds = new Random(plan.seed());
    this.crew = new Crew(journal, new Throttle(plan.cores()));
    this.cluster = Settings.cluster(plan, dice()).start();
  }

  /** Returns early if the ResourceManager is stuck, or would have exited. */
  void run() throws IOException, InterruptedException {
    Scene scene =
        new Scene(
            plan,
            cluster,
            new Machines(cluster, plan, journal),
            new Operator(cluster, plan, journal),
            journal);
    Audit audit = new Audit(scene);
    Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, thrown) -> journal.threw(Check.THREADS_LIVE, thread.getName(), thrown));
    try {
      startThreads(scene);
      Thread conductor = Crew.start("conductor", () -> conduct(audit));
      while (conductor.isAlive() && !crew.isStuck()) {
        conductor.join(WATCH_MILLIS);
      }
      conductor.interrupt();
    } finally {
      crew.stop();
      Thread.setDefaultUncaughtExceptionHandler(before);
    }
  }

  private void startThreads(Scene scene) {
    List<Tenant> tenants = new ArrayList<>();
    for (int i = 0; i < TENANTS; i++) {
      Tenant tenant = new Tenant(scene, dice(), i == 0);
      tenants.add(tenant);
      crew.repeat("tenant-" + i, 5, tenant::step);
    }
    for (int i = 0; i < REPORTERS; i++) {
      int part = i;
      crew.repeat("heartbeats-" + i, 15, () -> scene.machines().report(part, REPORTERS));
    }
    Dice nodes = dice();
    crew.repeat("nodes", 100, () -> scene.machines().change(nodes));
    Dice refreshes = dice();
    crew.repeat("refreshes", 500, () -> scene.operator().refresh(refreshes));
    if (plan.has(Ingredient.MOVES)) {
      Dice moves = dice();
      crew.repeat("moves", 200, () -> moves.any(tenants).moveTo(moves.any(Settings.LEAVES)));
    }
    if (plan.heddle()) {
      Dice pages = dice();
      crew.repeat("pages", 200, () -> scene.operator().readPage(pages));
    }
  }

  private void conduct(Audit audit) {
    long start = System.nanoTime();
    long stretch = plan.length().toNanos() / plan.pauses();
    try {
      for (int pause = 1; pause <= plan.pauses(); pause++) {
        TimeUnit.NANOSECONDS.sleep(start + pause * stretch - System.nanoTime());
        boolean aloud = pause % Math.max(1, plan.pauses() / 12) == 0;
        crew.alone(audit::atPause);
        crew.alone(() -> readHeap(aloud));
        cluster.drain();
      }
      crew.stop();
      crew.join(Long.MAX_VALUE);
      crew.alone(audit::atEnd);
      if (!heap.isFlat()) {
        journal.fail(
            Check.HEAP_IS_FLAT,
            "it grew from %d to %d MB".formatted(heap.early() >> 20, heap.late() >> 20));
      }
    } catch (ClusterException exited) {
      journal.threw(Check.THREADS_LIVE, "a dispatcher", exited);
    } catch (InterruptedException stuck) {
      Thread.currentThread().interrupt();
    }
  }

  private void readHeap(boolean aloud) {
    long bytes = LiveHeap.bytes();
    heap.add(bytes);
    if (aloud) {
      journal.say(
          "%d containers granted, %d MB of heap in use"
              .formatted(journal.timesOf("containers granted"), bytes >> 20));
    }
  }

  private Dice dice() {
    return new Dice(seeds.nextLong());
  }

  /** A ResourceManager that is stuck never stops. */
  @Override
  public void close() {
    try {
      crew.join(CLOSING_MILLIS);
      Crew.start("closing", cluster::close).join(CLOSING_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
