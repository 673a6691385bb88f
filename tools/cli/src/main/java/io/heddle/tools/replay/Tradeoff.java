package io.heddle.tools.replay;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntConsumer;

/**
 * What else an autoscaled history could cost, and how long its jobs would then take. Heddle trades
 * the one for the other by its horizon, and stock by the most hosts that it may have.
 */
public final class Tradeoff {
  public static final String HORIZON = "heddle.scheduler.autoscale.horizon";

  private static final String NO_HORIZON = "0";
  private static final List<String> HORIZONS = List.of(NO_HORIZON, "2m", "5m", "15m");

  /** Of the most hosts that stock had at once. */
  private static final List<Double> SHARES = List.of(0.75, 0.5);

  /**
   * One replay, in which every container ran.
   *
   * @param choice the horizon or the most hosts, in words
   */
  public record Point(Scheme scheme, String choice, Bill bill, Times jobTimes) {}

  private final History history;
  private final Function<String, IntConsumer> progress;
  private final List<Point> points = new ArrayList<>();

  /** {@code progress} is told what each replay tries, and gives that replay's listener. */
  public Tradeoff(History history, Function<String, IntConsumer> progress) {
    this.history = history;
    this.progress = progress;
  }

  /** Adds a replay of one of Heddle's schemes, and replays that under other horizons. */
  public void varyHorizon(Usage given, Site site) throws BadInputException {
    String own = site.settings().getOrDefault(HORIZON, NO_HORIZON);
    add(given, inWords(own));
    for (String horizon : HORIZONS) {
      if (!horizon.equalsIgnoreCase(own)) {
        replay(given, site.with(Map.of(HORIZON, horizon)), inWords(horizon));
      }
    }
  }

  private static String inWords(String horizon) {
    return horizon.equals(NO_HORIZON) ? "no horizon" : "horizon " + horizon;
  }

  /** Adds a replay of one of stock's schemes, and replays that with fewer hosts at most. */
  public void varyMostHosts(Usage given, Site site) throws BadInputException {
    int last = site.hosts();
    add(given, "up to " + last);
    int least = site.autoscaling().orElseThrow().leastHosts();
    for (double share : SHARES) {
      int hosts = (int) Math.ceil(share * given.bill().hosts().peak());
      Site part = site.withHosts(hosts);
      if (hosts < last && hosts >= least && part.firstOversized(history).isEmpty()) {
        replay(given, part, "up to " + hosts);
        last = hosts;
      }
    }
  }

  public List<Point> points() {
    return List.copyOf(points);
  }

  private void replay(Usage like, Site site, String choice) throws BadInputException {
    Scheme scheme = like.schedule().scheme();
    IntConsumer listener = progress.apply(scheme.name() + ", " + choice);
    add(new Usage(Replay.run(history, site, scheme, listener), site), choice);
  }

  private void add(Usage usage, String choice) {
    Schedule schedule = usage.schedule();
    if (schedule.neverStarted() == 0) {
      points.add(new Point(schedule.scheme(), choice, usage.bill(), schedule.jobTimes()));
    }
  }
}
