package io.heddle.tools.bench.lending;

import java.util.SplittableRandom;

/** Times at which use climbs to the full size, stays there, and falls back as fast. */
final class Spikes {
  /** A spike takes one step of the simulation to reach the top. */
  static final double RAMP_SECONDS = LendingRun.STEP_SECONDS;

  private final SplittableRandom dice;
  private final double meanGap;
  private final double hold;
  private double start;

  /** They come at random, after gaps of this mean. All times are in seconds. */
  Spikes(SplittableRandom dice, double meanGap, double hold, double now) {
    this.dice = dice;
    this.meanGap = meanGap;
    this.hold = hold;
    this.start = onAStep(now + meanGap * dice.nextExponential());
  }

  /** Otherwise the climb would be spread over two steps. */
  private static double onAStep(double time) {
    return Math.ceil(time / RAMP_SECONDS) * RAMP_SECONDS;
  }

  /** From 0 between spikes to 1 at the top. Time must not go back. */
  double heightAt(double now) {
    double length = hold + 2 * RAMP_SECONDS;
    while (now > start + length) {
      start = onAStep(start + length + meanGap * dice.nextExponential());
    }
    return now <= start
        ? 0
        : Math.min(1, Math.min(now - start, start + length - now) / RAMP_SECONDS);
  }
}
