package io.heddle.tools.bench.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.Heddle;
import io.heddle.tools.cluster.Await;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The soak's checks can fail. */
@Tag("long")
class SabotageTest {
  private final List<byte[]> leak = new CopyOnWriteArrayList<>();

  /** It leaks whenever the heap has been read. */
  private final Journal journal =
      new Journal(
          line -> {
            if (line.contains("heap in use")) {
              leak.add(new byte[2 * (int) HeapTrend.ALLOWED_GROWTH]);
            }
          });

  @Test
  void wrongBooksIgnoredRulesADeadThreadAndALeakAreFound() throws Exception {
    try (Soak soak = soak(8)) {
      CSQueue queue = soak.cluster.scheduler().getQueue("a");
      soak.cluster
          .scheduler()
          .getRootQueue()
          .getQueueResourceUsage()
          .incUsed(Resource.newInstance(65_536, 8));
      queue.getMetrics().allocateResources("", "ann", 1, Resource.newInstance(1024, 1), false);
      soak.cluster.refreshQueues(Map.of(Settings.SWITCH, "false"));
      onceRunning(
          () -> {
            throw new IllegalStateException("sabotage");
          });

      soak.run();
    }

    assertThat(journal.failures())
        .containsKeys(
            Check.BOOKS_ADD_UP,
            Check.BOOKS_END_AT_ZERO,
            Check.METRICS_ADD_UP,
            Check.METRICS_END_AT_ZERO,
            Check.RULES_HOLD,
            Check.GANG_IS_WHOLE,
            Check.THREADS_LIVE,
            Check.CLUSTER_FILLS,
            Check.HEAP_IS_FLAT);
    assertThat(leak).hasSize(HeapTrend.FEWEST_READINGS);
  }

  @Test
  void aDeadlockEndsTheRunAndNamesItsThreads() throws Exception {
    Lock one = new ReentrantLock();
    Lock other = new ReentrantLock();
    CountDownLatch bothHoldOne = new CountDownLatch(2);
    try (Soak soak = soak(600)) {
      List<Thread> stuck =
          List.of(
              onceRunning(() -> lockBoth(one, other, bothHoldOne)),
              onceRunning(() -> lockBoth(other, one, bothHoldOne)));

      soak.run();

      for (Thread thread : stuck) {
        thread.interrupt();
        thread.join();
      }
    }

    assertThat(journal.failures().get(Check.NO_DEADLOCK)).contains("held by soak-saboteur");
  }

  @Test
  void theCommandExitsWithOneOnStockWhoseBooksGoWrong() {
    StringWriter output = new StringWriter();

    int exit =
        Heddle.commandLine()
            .setOut(new PrintWriter(output))
            .execute("bench", "soak", "--stock", "--seconds", "6", "--cpu", "200");

    assertThat(exit).isEqualTo(1);
    assertThat(output.toString()).contains("Stock on Hadoop", "metrics-end-at-zero");
  }

  /** No refresh undoes the sabotage. */
  private Soak soak(int seconds) {
    Set<Ingredient> without = Set.of(Ingredient.SWITCHES, Ingredient.REFRESHES);
    return new Soak(new Plan(Duration.ofSeconds(seconds), 1, true, 64, without), journal);
  }

  private Thread onceRunning(Runnable sabotage) {
    return Crew.start(
        "saboteur",
        () -> {
          Await.until("the first job", () -> journal.timesOf("jobs") > 0);
          sabotage.run();
        });
  }

  @SuppressWarnings("LockNotBeforeTry") // The locks are left as they are.
  private static void lockBoth(Lock first, Lock second, CountDownLatch bothHoldOne) {
    first.lock();
    try {
      bothHoldOne.countDown();
      bothHoldOne.await();
      second.lockInterruptibly();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
