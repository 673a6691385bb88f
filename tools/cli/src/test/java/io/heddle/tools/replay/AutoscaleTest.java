package io.heddle.tools.replay;

import static io.heddle.tools.replay.Histories.HOUR;
import static io.heddle.tools.replay.Histories.gb;
import static io.heddle.tools.replay.Histories.job;
import static io.heddle.tools.replay.Histories.nodes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Node;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Bills that can be worked out by hand. Hosts boot in 6 minutes, and may idle for 12. */
class AutoscaleTest {
  private static final Autoscaling TERMS =
      new Autoscaling(Duration.ofMinutes(6), Duration.ofMinutes(12), 0);

  /** Each host may wait for a look or two before it goes. */
  private static final double SLACK_HOURS = 0.02;

  static List<Scheme> schemes() {
    return Scheme.REPLAYED;
  }

  private static Site site(List<Node> nodes, Autoscaling terms) {
    return Site.withEqualQueues(nodes, List.of("q")).withAutoscaling(terms);
  }

  private static Usage replay(Scheme scheme, Site site, Job... jobs) throws BadInputException {
    return new Usage(Replay.run(new History(List.of(jobs)), site, scheme, done -> {}), site);
  }

  private static Job of(String application, Job row) {
    Job.Owner owner = new Job.Owner(application, "q", "user", Set.of());
    return new Job(
        row.file(), 2, row.submit(), row.duration(), owner, row.size(), row.count(), false, false);
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void aHostIsBilledFromItsOrderUntilItHasIdledAndIsOrderedOnce(Scheme scheme)
      throws BadInputException {
    Usage usage =
        replay(scheme, site(nodes(8, 8, 8, 8), TERMS), job("q", 0, 1, 8, 2), job("q", 5, 1, 8, 1));

    assertThat(usage.bill().hours()).isCloseTo(3 * (0.1 + 1 + 0.2), within(3 * SLACK_HOURS));
    assertThat(usage.bill().hosts().peak()).isEqualTo(2);
    assertThat(usage.hosts().hours()).isCloseTo(3, within(1e-9));
    assertThat(usage.schedule().jobTimes().mean() / HOUR).isCloseTo(1.1, within(SLACK_HOURS));
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void aHostStaysForTheShuffleDataOfARunningJob(Scheme scheme) throws BadInputException {
    Usage usage =
        replay(
            scheme,
            site(nodes(8, 8, 8), TERMS),
            of("one", job("q", 0, 1, 8, 1)),
            of("one", job("q", 0, 4, 8, 1)));

    // The first has idled for long enough when the job ends.
    assertThat(usage.bill().hours()).isCloseTo(4.1 + 4.3, within(2 * SLACK_HOURS));
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void theLeastHostsStayAndTheMostAreNotPassed(Scheme scheme) throws BadInputException {
    Autoscaling terms = new Autoscaling(TERMS.bootTime(), TERMS.idleTimeout(), 1);

    Usage usage =
        replay(scheme, site(nodes(8, 8), terms), job("q", 0, 1, 8, 4), job("q", 9, 1, 8, 1));

    assertThat(usage.bill().hosts().peak()).isEqualTo(2);
    assertThat(usage.schedule().jobs().get(1).millis()).isBetween(HOUR, HOUR + 1000);
    assertThat(usage.bill().hours()).isCloseTo(10 + 2.2, within(0.1 + 2 * SLACK_HOURS));
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void aKindIsOrderedAgainAfterItsLastHostAndAnotherStandsInForIt(Scheme scheme)
      throws BadInputException {
    Usage usage =
        replay(
            scheme,
            site(nodes(8, 8, 32), TERMS),
            job("q", 0, 9, 8, 1),
            job("q", 2, 1, 32, 1),
            job("q", 5, 1, 8, 5));

    assertThat(usage.schedule().runs()).anyMatch(run -> run.size().equals(gb(32)));
    assertThat(usage.schedule().neverStarted()).isZero();
    assertThat(usage.schedule().waits().p99()).isLessThan(HOUR / 8);
  }

  @ParameterizedTest
  @MethodSource("schemes")
  void aClusterGrowsUntilAQueuesShareHoldsItsContainerOrItCanGrowNoMore(Scheme scheme)
      throws BadInputException {
    String queue = "yarn.scheduler.capacity.root.";
    Map<String, String> quarter =
        Map.of(
            queue + "queues", "q0,other",
            queue + "q0.capacity", "25",
            queue + "q0.maximum-capacity", "25",
            queue + "other.capacity", "75");
    Job whole = job("q", 0, 1, 8, 1);

    Usage enough = replay(scheme, site(nodes(8, 8, 8, 8, 8), TERMS).with(quarter), whole);
    Usage tooFew = replay(scheme, site(nodes(8, 8), TERMS).with(quarter), whole);

    assertThat(enough.schedule().neverStarted()).isZero();
    assertThat(tooFew.schedule().neverStarted()).isOne();
  }

  @Test
  void aHorizonBuysHostsForTheWorkAndNotForEachContainer() throws BadInputException {
    Site site = site(nodes(IntStream.generate(() -> 8).limit(30).toArray()), TERMS);
    Job tasks = job("q", 0, 1 / 60.0, 1, 240);

    Usage all = replay(Scheme.PACK, site, tasks);
    Usage some = replay(Scheme.PACK, site.with(Map.of(Tradeoff.HORIZON, "10m")), tasks);

    assertThat(all.bill().hosts().peak()).isEqualTo(30);
    assertThat(some.bill().hours()).isLessThan(all.bill().hours() / 3);
    assertThat(some.schedule().neverStarted()).isZero();
  }
}
