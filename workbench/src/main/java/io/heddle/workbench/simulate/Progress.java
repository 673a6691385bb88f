package io.heddle.workbench.simulate;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;

/** Prints a line every few seconds while one scheme runs. */
final class Progress implements IntConsumer {
  private static final long INTERVAL_NANOS = Duration.ofSeconds(3).toNanos();

  private final PrintWriter out;
  private final int total;
  private final LongSupplier nanoClock;
  private long lastLine;

  Progress(PrintWriter out, int total, LongSupplier nanoClock) {
    this.out = out;
    this.total = total;
    this.nanoClock = nanoClock;
    this.lastLine = nanoClock.getAsLong();
  }

  @Override
  public void accept(int done) {
    long now = nanoClock.getAsLong();
    if (now - lastLine >= INTERVAL_NANOS) {
      lastLine = now;
      out.printf(Locale.ROOT, "  %,d of %,d requests (%d%%)%n", done, total, 100L * done / total);
      out.flush();
    }
  }
}
