package io.heddle.tools.bench.lending;

import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;

/** How long containers run, and what share of their memory they use. Times are in seconds. */
interface UseModel {
  /** The containers of one job, which are alike. */
  interface Job {
    Task start(double now);
  }

  /** One container, whose share of its size is a function of the time. */
  record Task(double seconds, DoubleUnaryOperator share) {}

  Job newJob(SplittableRandom dice, double now);

  /**
   * About half is used. A job's level is 27% to 67%, and each container swings 15% around that. One
   * spikes to its full size about once an hour, a whole job every two hours, and a third of all
   * jobs together for five minutes in every six hours. Each climb takes 3 s.
   */
  static UseModel typical() {
    return (dice, submitted) -> {
      double level = dice.nextDouble(0.27, 0.67);
      boolean surges = dice.nextInt(3) == 0;
      Spikes ofJob = new Spikes(dice.split(), 7200, 147, submitted);
      return start -> {
        Spikes own = new Spikes(dice.split(), 3600, 87, start);
        double period = dice.nextDouble(120, 1200);
        return new Task(
            life(dice),
            now -> {
              double phase = (now - start) / period;
              double usual = level * (0.85 + 0.6 * Math.abs(phase - Math.floor(phase) - 0.5));
              double height =
                  Math.max(
                      Math.max(own.heightAt(now), ofJob.heightAt(now)), surges ? surgeAt(now) : 0);
              return startingUp(now - start) * (usual + (1 - usual) * height);
            });
      };
    };
  }

  /** Every container uses all that it asks for. */
  static UseModel full() {
    return (dice, submitted) -> start -> new Task(life(dice), now -> startingUp(now - start));
  }

  /** Every container runs on at half its size, until all climb to their full size together. */
  static UseModel climbing(double from, double seconds) {
    return (dice, submitted) ->
        start ->
            new Task(
                Double.MAX_VALUE,
                now ->
                    startingUp(now - start)
                        * (0.5 + 0.5 * Math.min(1, Math.max(0, now - from) / seconds)));
  }

  /** Log-normal, with a median of 10 minutes and a mean of 20. */
  private static double life(SplittableRandom dice) {
    return 600 * Math.exp(1.2 * dice.nextGaussian());
  }

  private static double startingUp(double age) {
    return Math.min(1, age / 30);
  }

  /** The first comes after an hour. */
  private static double surgeAt(double now) {
    double since = (long) now % (6 * 3600) - 3600.0;
    return Math.max(
        0,
        Math.min(1, Math.min(since, 327 + 2 * Spikes.RAMP_SECONDS - since) / Spikes.RAMP_SECONDS));
  }
}
