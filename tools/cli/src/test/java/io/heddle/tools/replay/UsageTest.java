package io.heddle.tools.replay;

import static io.heddle.tools.replay.Histories.HOUR;
import static io.heddle.tools.replay.Histories.gb;
import static io.heddle.tools.replay.Histories.job;
import static io.heddle.tools.replay.Histories.nodes;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The arithmetic on a schedule, with no ResourceManager. */
class UsageTest {
  private static Site site(List<Node> nodes) {
    return Site.withEqualQueues(nodes, List.of("q"));
  }

  private static Run run(int node, int start, int hours, int gigabytes) {
    return new Run(job("q", start, hours, gigabytes, 1), node, gb(gigabytes), 0, start * HOUR);
  }

  @Test
  void aHostCountsOnceWhileAnyOfItsNodesHoldsAContainer() {
    Site site =
        site(
            List.of(
                new Node("a:1", "a", gb(8)), new Node("a:2", "a", gb(8)), new Node("b", gb(8))));
    List<Run> runs =
        List.of(
            run(0, 0, 4, 3), run(0, 1, 2, 3), run(1, 3, 2, 8), run(2, 2, 1, 4), run(2, 7, 1, 4));

    Usage usage =
        new Usage(new Schedule(Scheme.PACK, runs, 5, List.of(), List.of(), List.of()), site);

    assertThat(usage.hosts().hours()).isEqualTo(5 + 2);
    assertThat(usage.hosts().peak()).isEqualTo(2);
    assertThat(usage.hosts().means(2 * HOUR, 4)).containsExactly(1, 1.5, 0.5, 0.5);
    assertThat(usage.resourceHours(Size.VCORES)).isEqualTo(12 + 6 + 16 + 4 + 4);
    assertThat(usage.strandedHours(Size.VCORES)).as("2 beside two of 3, for 2 hours").isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "4, 1", "5, 2", "6, 2", "7, 3", "9, 4", "13, 5"})
  void theBoundTakesTheLargestHostsFirst(int containers, int hosts) {
    History history = new History(List.of(job("q", 5, 2, 4, containers), job("q", 9, 0, 4, 1)));

    assertThat(Bound.of(history, site(nodes(8, 16, 8))).hours()).isEqualTo(2 * hosts);
  }

  @Test
  void percentilesAreByNearestRank() {
    Job job = job("q", 0, 1, 1, 200);
    List<Run> runs =
        LongStream.rangeClosed(1, 200).mapToObj(wait -> new Run(job, 0, gb(1), 0, wait)).toList();

    assertThat(Times.ofWaits(runs)).isEqualTo(new Times(200, 20_100, 100, 190, 198));
  }

  @Test
  void aSmallerClusterKeepsTheMixOfHosts() {
    assertThat(FewestNodes.inOrderOfKeeping(nodes(8, 8, 8, 8, 64, 64)))
        .containsExactly("n0", "n4", "n1", "n2", "n5", "n3");
  }
}
