package io.heddle.tools.bench.lending;

import static org.apache.hadoop.yarn.api.records.ContainerExitStatus.PREEMPTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.jobs.GuardedNode;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The listener alone on a real NodeManager, whose size is the limit. */
@Tag("long")
@Tag("every-version")
class GuardIT {
  @Test
  void theNodeItselfEndsTheBorrowerThatUsesMemoryAsPreemptedAlsoAcrossItsRestarts() {
    try (GuardedNode node = new GuardedNode()) {
      GuardedNode.Borrowed first = node.borrow();
      ContainerId idle = node.borrowAndIdle();
      node.awaitMeasured();

      // A frozen ResourceManager can have no part in it.
      node.cluster.rm().freeze();
      node.rise(first);
      node.cluster.rm().thaw();
      node.cluster.await("the first exit", () -> !node.exits().isEmpty());

      // This one is recovered before it is taken back, and its end is reported by yet another run.
      GuardedNode.Borrowed second = node.borrow();
      node.node().restart();
      node.cluster.awaitReady();
      node.cluster.rm().freeze();
      node.rise(second);
      String done = second.id() + " transitioned from CONTAINER_CLEANEDUP_AFTER_KILL to DONE";
      String failed = second.id() + " transitioned from EXITED_WITH_FAILURE to DONE";
      node.cluster.await(
          "the second end",
          () -> node.node().logText().contains(done) || node.node().logText().contains(failed));
      node.node().kill();
      node.cluster.rm().thaw();
      node.node().start();
      node.cluster.awaitReady();
      node.cluster.await("the second exit", () -> node.exits().size() > 1);

      assertThat(node.exits())
          .doesNotContainKey(idle)
          .isEqualTo(Map.of(first.id(), PREEMPTED, second.id(), PREEMPTED));
      assertThat(node.node().logText()).doesNotContain("listener failed");
    }
  }
}
