package io.heddle.tools.report;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** Tells how a long command is getting on. */
public final class Progress implements Consumer<String> {
  private static final int TENTHS = 10;
  private static final int PERCENT = 100;

  private final PrintWriter out;
  private final boolean terminal;
  private final long start = System.nanoTime();
  private long shown;
  private int lineLength;

  /** The launcher says whether standard error is a terminal, which Java cannot tell. */
  public Progress(PrintWriter out) {
    this(out, Boolean.getBoolean("heddle.terminal"));
  }

  public Progress(PrintWriter out, boolean terminal) {
    this.out = out;
    this.terminal = terminal;
  }

  /** Prints a step, with the seconds since the start. */
  @Override
  public void accept(String step) {
    out.printf("[%3d s] %s%n", Duration.ofNanos(System.nanoTime() - start).toSeconds(), step);
    out.flush();
  }

  /** Prints what begins, and returns what to tell how many of its things are done. */
  public IntConsumer begin(String what, int total, String things) {
    out.println(what);
    out.flush();
    return done -> count(done, total, things);
  }

  /**
   * Shows how many things are done: on a terminal in one line that changes and goes at the end, and
   * otherwise in a line for each tenth. The line ends in a carriage return, so that whatever comes
   * next overwrites it.
   */
  public void count(int done, int total, String things) {
    long step = (long) done * (terminal ? PERCENT : TENTHS) / total;
    if (step == shown) {
      return;
    }
    shown = step;
    if (step == 0) {
      return;
    }
    String line =
        String.format(
            Locale.ROOT,
            "  %,d of %,d %s (%d%%)",
            done,
            total,
            things,
            (long) PERCENT * done / total);
    if (terminal) {
      out.print((done < total ? line : " ".repeat(lineLength)) + "\r");
      lineLength = line.length();
    } else {
      out.println(line);
    }
    out.flush();
  }
}
