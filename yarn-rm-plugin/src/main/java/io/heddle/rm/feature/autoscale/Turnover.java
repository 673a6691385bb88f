package io.heddle.rm.feature.autoscale;

import java.util.Arrays;

/**
 * The room that one node's containers will give up within the horizon. It is counted in
 * <i>places</i>: room for one container for the whole horizon. A container that lives for a fifth
 * of the horizon needs a fifth of a place.
 */
final class Turnover {
  private final long horizonMillis;

  /** The free room and that of the containers that end in time: no larger container will fit. */
  private final long[] reach;

  /** Each such container's size, times the share of the horizon that is left once it has ended. */
  private final double[] spare;

  Turnover(long horizonMillis, long[] free) {
    this.horizonMillis = horizonMillis;
    this.reach = free.clone();
    this.spare = new double[free.length];
  }

  /** The places that so many waiting containers need. */
  static double placesFor(long count, double lifeMillis, long horizonMillis) {
    return (double) count * Math.min(1, lifeMillis / (double) horizonMillis);
  }

  /** Whatever its siblings' life, a container is expected to run for at least as long again. */
  void addRunning(long[] size, long ageMillis, double lifeMillis) {
    double rest = Math.max(lifeMillis - (double) ageMillis, (double) ageMillis);
    for (int type = 0; type < size.length && rest < (double) horizonMillis; type++) {
      reach[type] += size[type];
      spare[type] += (double) size[type] * (1 - rest / (double) horizonMillis);
    }
  }

  /** How many places of a size it has left. */
  double places(long[] size) {
    double places = (double) Shortfall.copies(size, reach);
    for (int type = 0; type < size.length; type++) {
      places = size[type] > 0 ? Math.min(places, spare[type] / (double) size[type]) : places;
    }
    return places;
  }

  boolean isUsedUp() {
    return spare[0] < 1;
  }

  void take(long[] size, double places) {
    Arrays.setAll(spare, type -> Math.max(0, spare[type] - places * (double) size[type]));
  }
}
