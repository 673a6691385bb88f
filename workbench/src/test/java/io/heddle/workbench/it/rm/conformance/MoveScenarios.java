package io.heddle.workbench.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Moving a running application to another queue. */
abstract class MoveScenarios extends Scenarios {
  MoveScenarios(Rig rig) {
    super(rig);
  }

  @Test
  void aMovedApplicationTakesItsUseAlongAndMeetsTheNewLimit() throws Exception {
    rig.configure("root.p.b.maximum-capacity=50", "root.a.maximum-capacity=75");
    rig.nodes(2, 8);
    Job job = rig.job("b").ask(16, 1);
    rig.expect(job, 8);

    rig.move(job, "a");

    rig.expect(job, 12);
    assertThat(rig.usedGb("a", "")).isEqualTo(12);
    assertThat(rig.usedGb("b", "")).isZero();
  }

  @Test
  void theQueueLeftBehindServesItsNextApplication() throws Exception {
    rig.configure("root.p.b.maximum-capacity=50");
    rig.nodes(2, 8);
    Job leaving = rig.job("b").ask(8, 1);
    rig.expect(leaving, 8);
    Job next = rig.job("b").ask(4, 1);
    rig.expect(next, 0);

    rig.move(leaving, "a");
    rig.expect(next, 4);
  }

  @Test
  void aReservationMovesWithItsApplicationAndIsFulfilled() throws Exception {
    Job filler = rig.fill("a", rig.nodes(2, 8), 4);
    Job large = rig.job("b").ask(1, 6);
    rig.awaitReservation();

    rig.move(large, "c");
    rig.finish(filler.live());

    rig.expect(large, 1);
    assertThat(rig.usedGb("c", "")).isEqualTo(6);
    assertThat(rig.usedGb("b", "")).isZero();
  }
}
