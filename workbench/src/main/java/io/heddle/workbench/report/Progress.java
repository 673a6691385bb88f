package io.heddle.workbench.report;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.function.Consumer;

/** Prints each step of a long command with the seconds since its start. */
public final class Progress implements Consumer<String> {
  private final long start = System.nanoTime();
  private final PrintWriter out;

  public Progress(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void accept(String step) {
    out.printf("[%3d s] %s%n", Duration.ofNanos(System.nanoTime() - start).toSeconds(), step);
    out.flush();
  }
}
