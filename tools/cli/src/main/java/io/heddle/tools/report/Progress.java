package io.heddle.tools.report;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Tells how a long command is getting on. */
public final class Progress implements Consumer<String> {
  private static final long COUNTER_INTERVAL_NANOS = Duration.ofSeconds(3).toNanos();

  private final PrintWriter out;
  private final LongSupplier nanoClock;
  private final long start;
  private long lastCount;

  public Progress(PrintWriter out) {
    this(out, System::nanoTime);
  }

  public Progress(PrintWriter out, LongSupplier nanoClock) {
    this.out = out;
    this.nanoClock = nanoClock;
    this.start = nanoClock.getAsLong();
    this.lastCount = start;
  }

  /** Prints a step, with the seconds since the start. */
  @Override
  public void accept(String step) {
    out.printf("[%3d s] %s%n", Duration.ofNanos(nanoClock.getAsLong() - start).toSeconds(), step);
    out.flush();
  }

  /** Prints how many things are done, at most every few seconds. */
  public void count(int done, int total, String things) {
    long now = nanoClock.getAsLong();
    if (now - lastCount >= COUNTER_INTERVAL_NANOS) {
      lastCount = now;
      out.printf(Locale.ROOT, "  %,d of %,d %s (%d%%)%n", done, total, things, 100L * done / total);
      out.flush();
    }
  }
}
