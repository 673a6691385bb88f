package io.heddle.tools.bench.busy;

import io.heddle.tools.bench.shared.CpuClock;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.report.Table;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Proxy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;

/**
 * How long the page's replies take on a busy cluster, and what it costs to fetch all of them every
 * second. Turns with and without the polling alternate on one cluster.
 */
final class PageCost {
  static final Scheme WITH_PAGE = Scheme.HEDDLE.named("heddle-page", "Heddle with its web server");

  /** How Jetty names its threads. */
  private static final String WEB_THREADS = "qtp";

  private final Steps play;
  private final Map<String, DescriptiveStatistics> replyMillis = new LinkedHashMap<>();
  private final Tally quiet = new Tally();
  private final Tally polled = new Tally();
  private double webCpuSeconds;
  private int polls;

  PageCost(Steps play) {
    this.play = play;
  }

  /** The first replies come during the warm-up. They count, but their CPU does not. */
  String measure(int warmUp, int steps, int turns) {
    whilePolling(() -> play.warmUp(warmUp));
    for (int half = 0; half < 2 * turns; half++) {
      if (half % 4 == 0 || half % 4 == 3) {
        play.measure(steps, quiet);
      } else {
        CpuClock clock = new CpuClock();
        whilePolling(() -> play.measure(steps, polled));
        webCpuSeconds += clock.secondsOf(WEB_THREADS) + clock.secondsOf("heddle-waiting-survey");
      }
    }
    return report();
  }

  private void whilePolling(Runnable work) {
    AtomicBoolean working = new AtomicBoolean(true);
    CompletableFuture<Void> poller =
        CompletableFuture.runAsync(
            () -> {
              do {
                long next = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
                poll();
                LockSupport.parkNanos(next - System.nanoTime());
              } while (working.get());
            });
    try {
      work.run();
    } finally {
      working.set(false);
      poller.join();
    }
  }

  private void poll() {
    List.of("waiting", "nodes", "queues", "health").forEach(path -> fetch(path, path));
    fetch("waiting/<application>", "waiting/" + play.apps.get(polls++ % play.apps.size()).id());
  }

  private void fetch(String name, String path) {
    long start = System.nanoTime();
    ClusterException.attempt(
        "get /heddle/" + path,
        () -> {
          try (InputStream reply =
              play.cluster
                  .sim
                  .web()
                  .resolve("heddle/" + path)
                  .toURL()
                  .openConnection(Proxy.NO_PROXY)
                  .getInputStream()) {
            return reply.transferTo(OutputStream.nullOutputStream());
          }
        });
    replyMillis
        .computeIfAbsent(name, any -> new DescriptiveStatistics())
        .addValue((System.nanoTime() - start) / 1e6);
  }

  private String report() {
    Table replies = new Table("Under /heddle/", "Replies", "First", "Median", "Slowest");
    replyMillis.forEach(
        (name, millis) ->
            replies.row(
                name,
                millis.getN(),
                Table.number("%,.0f ms", millis.getElement(0)),
                Table.number("%,.0f ms", millis.getPercentile(50)),
                Table.number("%,.0f ms", millis.getMax())));
    return "%s%nAllocations a second: %s without polling, %s with it.%nThe web server's threads and the surveys took %s of the CPU of all Java threads.%n"
        .formatted(
            replies,
            Table.number("%,.0f", quiet.perSecond()),
            Table.number("%,.0f", polled.perSecond()),
            Table.number("%.1f%%", 100 * webCpuSeconds / polled.cpuSeconds));
  }
}
