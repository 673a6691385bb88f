package io.heddle.tools.bench.soak;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Collectors;

/** The soak's threads. Each repeats one step, and all can be paused between steps. */
final class Crew {
  /** The JVM's own detection misses a cycle through a read lock, so a step is also timed. */
  private static final Duration LONGEST_STEP = Duration.ofSeconds(100);

  interface Step {
    void run() throws Exception;
  }

  private final Journal journal;
  private final Throttle throttle;
  private final ReadWriteLock gate = new ReentrantReadWriteLock(true);
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final Map<Thread, Long> busySince = new ConcurrentHashMap<>();
  private volatile boolean stopping;

  Crew(Journal journal, Throttle throttle) {
    this.journal = journal;
    this.throttle = throttle;
  }

  static Thread start(String name, Runnable work) {
    Thread thread = new Thread(work, "soak-" + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  void repeat(String name, int pauseMillis, Step step) {
    threads.add(start(name, () -> loop(pauseMillis, step)));
  }

  /** Runs a step on the caller's thread, while no other runs. */
  void alone(Step step) {
    gate.writeLock().lock();
    try {
      run(step);
    } finally {
      gate.writeLock().unlock();
    }
  }

  /** No thread begins another step. */
  void stop() {
    stopping = true;
  }

  /** Waits for the threads to end, for so long in all. */
  void join(long millis) throws InterruptedException {
    long start = System.nanoTime();
    for (Thread thread : threads) {
      TimeUnit.MILLISECONDS.timedJoin(
          thread, millis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
    }
  }

  /** Records a failure if so. It takes none of the ResourceManager's locks. */
  boolean isStuck() {
    long[] cycle = ManagementFactory.getThreadMXBean().findDeadlockedThreads();
    if (cycle != null) {
      journal.fail(Check.NO_DEADLOCK, "threads wait for each other:" + describe(cycle));
      return true;
    }
    long[] late =
        busySince.entrySet().stream()
            .filter(busy -> System.nanoTime() - busy.getValue() > LONGEST_STEP.toNanos())
            .mapToLong(busy -> busy.getKey().getId())
            .toArray();
    if (late.length > 0) {
      journal.fail(Check.NO_DEADLOCK, "calls do not return:" + describe(late));
    }
    return late.length > 0;
  }

  private void loop(int pauseMillis, Step step) {
    try {
      while (!stopping) {
        throttle.rest();
        gate.readLock().lock();
        try {
          run(step);
        } finally {
          gate.readLock().unlock();
        }
        Thread.sleep(pauseMillis);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run(Step step) {
    Thread thread = Thread.currentThread();
    busySince.put(thread, System.nanoTime());
    try {
      step.run();
    } catch (Exception | AssertionError e) {
      journal.threw(Check.NOTHING_THROWS, thread.getName(), e);
    } finally {
      busySince.remove(thread);
    }
  }

  private static String describe(long[] threads) {
    ThreadInfo[] all =
        ManagementFactory.getThreadMXBean().getThreadInfo(threads, Integer.MAX_VALUE);
    return Arrays.stream(all)
        .map(
            one ->
                "\n         %s waits for %s, held by %s%s"
                    .formatted(
                        one.getThreadName(),
                        one.getLockName(),
                        one.getLockOwnerName(),
                        Journal.frames(one.getStackTrace())))
        .collect(Collectors.joining());
  }
}
