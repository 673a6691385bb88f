package io.heddle.tools.bench.packing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.replay.Outcome;
import io.heddle.tools.replay.Simulation;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Request;
import io.heddle.tools.workload.Size;
import io.heddle.tools.workload.Workload;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PackingTest {
  private static final List<Node> NODES =
      List.of(new Node("large", size(32, 6)), new Node("small", size(16, 2)));

  @Test
  void bestFitTakesTheTightestNodeAndTheFiguresFollow() {
    Workload workload = new Workload(NODES, List.of(ask(16, 1), ask(8, 3), ask(25, 1), ask(8, 3)));

    Outcome outcome = BestFit.run(workload);

    assertThat(IntStream.range(0, 4).map(outcome::nodeOf))
        .containsExactly(1, 0, Outcome.REFUSED, 0);
    assertThat(Packing.of(workload, outcome, Size.GPU)).isEqualTo(new Packing(7 / 8.0, 4 / 8.0, 2));
  }

  @Test
  void drawsUntilEveryGpuIsAskedFor() {
    Scenario scenario = new Scenario("x", NODES, List.of(ask(1, 1), ask(1, 0)));

    assertThat(scenario.draw(1).demand().get(Size.GPU)).isEqualTo(8);
    assertThat(scenario.draw(1)).isEqualTo(scenario.draw(1));
  }

  @Test
  void refusesAMixThatWouldNeverFillTheCluster() {
    assertThatThrownBy(() -> new Scenario("cpu.csv", NODES, List.of(ask(1, 0))).draw(1))
        .hasMessageContaining("ask for only 0 of the cluster's 8 yarn.io/gpu");
  }

  @Test
  void packAllocatesMoreGpusThanBestFitOnAMixedCluster() {
    Scenario whole = SyntheticScenarios.all().get(1);
    Workload workload = new Scenario("part", whole.nodes().subList(0, 120), whole.mix()).draw(1);

    Packing pack = Packing.of(workload, Simulation.run(workload, Scheme.PACK, n -> {}), Size.GPU);

    assertThat(pack.allocated())
        .isGreaterThan(Packing.of(workload, BestFit.run(workload), Size.GPU).allocated());
  }

  private static Request ask(int vcores, int gpus) {
    return new Request("ask", size(vcores, gpus));
  }

  private static Size size(int vcores, int gpus) {
    return Size.of(vcores * 1024L, vcores).with(Size.GPU, gpus);
  }
}
