package io.heddle.tools.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Moving a running application to another queue. */
abstract class MoveScenarios extends Scenarios {
  @Test
  void aMovedApplicationTakesItsUseAlongAndMeetsTheNewLimit() throws Exception {
    cluster.configure("root.p.b.maximum-capacity=50", "root.a.maximum-capacity=75");
    cluster.nodes(2, 8);
    Job job = cluster.job("b").ask(16, 1);
    cluster.expect(job, 8);

    cluster.admin().move(job.id(), "a");

    cluster.expect(job, 12);
    assertThat(cluster.usedGb("a", "")).isEqualTo(12);
    assertThat(cluster.usedGb("b", "")).isZero();
  }

  @Test
  void theQueueLeftBehindServesItsNextApplication() throws Exception {
    cluster.configure("root.p.b.maximum-capacity=50");
    cluster.nodes(2, 8);
    Job leaving = cluster.job("b").ask(8, 1);
    cluster.expect(leaving, 8);
    Job next = cluster.job("b").ask(4, 1);
    cluster.expect(next, 0);

    cluster.admin().move(leaving.id(), "a");
    cluster.expect(next, 4);
  }

  @Test
  void aReservationMovesWithItsApplicationAndIsFulfilled() throws Exception {
    Job filler = cluster.fill("a", cluster.nodes(2, 8), 4);
    Job large = cluster.job("b").ask(1, 6);
    cluster.awaitReservation();

    cluster.admin().move(large.id(), "c");
    cluster.finish(filler.live());

    cluster.expect(large, 1);
    assertThat(cluster.usedGb("c", "")).isEqualTo(6);
    assertThat(cluster.usedGb("b", "")).isZero();
  }
}
