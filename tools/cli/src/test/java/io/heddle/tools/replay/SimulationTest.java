package io.heddle.tools.replay;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Request;
import io.heddle.tools.workload.Size;
import io.heddle.tools.workload.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("every-version")
class SimulationTest {
  static List<Named<Scheme>> schemes() {
    return Scheme.POLICIES.stream().map(scheme -> Named.of(scheme.name(), scheme)).toList();
  }

  /** No scheme is handicapped by the driver, as it would be by a reservation left behind. */
  @ParameterizedTest
  @MethodSource("schemes")
  void aRequestIsRefusedOnlyIfNoNodeHasRoom(Scheme scheme) {
    Random random = new Random(7);
    List<Node> nodes = new ArrayList<>();
    for (int i = 0; i < 24; i++) {
      Size size = Size.of(10_000 * (1 + i % 4), 16 + 8 * (i % 3)).with(Size.GPU, i % 2 * 4);
      nodes.add(new Node("n" + i, size.with("example.com/disks", i % 5)));
    }
    List<Request> requests = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      Size size = Size.of(1 + random.nextInt(i % 10 == 0 ? 30_000 : 4000), 1 + random.nextInt(4));
      size = size.with(Size.GPU, i % 5 == 0 ? 1 + random.nextInt(3) : 0);
      requests.add(new Request("r", size.with("example.com/disks", i % 7 == 0 ? 1 : 0)));
    }
    requests.add(100, new Request("wants what no node has", Size.of(1, 1).with("fpga", 1)));
    Workload workload = new Workload(nodes, requests);

    Outcome outcome = Simulation.run(workload, scheme, done -> {});

    List<Size> used = new ArrayList<>(Collections.nCopies(nodes.size(), Size.NONE));
    for (int i = 0; i < requests.size(); i++) {
      Size size = requests.get(i).size();
      List<Integer> withRoom =
          IntStream.range(0, nodes.size())
              .filter(node -> used.get(node).plus(size).fitsIn(nodes.get(node).size()))
              .boxed()
              .toList();
      int node = outcome.nodeOf(i);
      assertThat(node)
          .as("request %d", i)
          .isIn(withRoom.isEmpty() ? List.of(Outcome.REFUSED) : withRoom);
      if (node != Outcome.REFUSED) {
        used.set(node, used.get(node).plus(size));
      }
    }
    assertThat(outcome.usedByNode()).isEqualTo(used);
    assertThat(outcome.tally().refused()).isBetween(20, 200);
  }

  @Test
  void stockSchedulingGivesEachNodeOneContainerInItsTurn() {
    Outcome outcome =
        Simulation.run(workload(10, Collections.nCopies(30, 2)), Scheme.STOCK, done -> {});

    assertThat(outcome.usedByNode()).containsOnly(Size.of(3 * 2048, 3));
  }

  @Test
  void anAskThatTheQueueForbidsIsWithdrawn() {
    Scheme halfTheCluster =
        Scheme.STOCK.with("yarn.scheduler.capacity.root.default.user-limit-factor", "0.5");

    // Hadoop lets a user have one container beyond the limit, and then no more.
    Outcome outcome =
        Simulation.run(workload(2, List.of(40, 40, 8, 8)), halfTheCluster, done -> {});

    assertThat(outcome.firstRefusal()).hasValue(2);
    assertThat(outcome.tally().used()).isEqualTo(Size.of(80 * 1024, 2));
  }

  private static Workload workload(int nodesOf64Gb, List<Integer> gigabytes) {
    return new Workload(
        IntStream.range(0, nodesOf64Gb)
            .mapToObj(i -> new Node("n" + i, Size.of(65_536, 64)))
            .toList(),
        gigabytes.stream().map(gb -> new Request("r", Size.of(gb * 1024L, 1))).toList());
  }
}
