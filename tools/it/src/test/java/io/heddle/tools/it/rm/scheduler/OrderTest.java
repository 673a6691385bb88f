package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.rm.placement.Cause;
import io.heddle.tools.cluster.sim.SimApp;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The order by least work, as a master and an operator see it. */
@Tag("every-version")
class OrderTest extends ExplainedCluster {
  private static final String ORDER = CAPACITY + "root.a.heddle.order";

  @Test
  void whyNamesTheJobThatThenGetsTheRoom() throws Exception {
    set(ORDER, "least-work");
    cluster.addNode(Resource.newInstance(64 * 1024, 64));
    SimApp large = job("a");
    List<Container> running = large.allocate(anywhere(100_000, 4));
    SimApp small = job("a");
    small.allocate(anywhere(1, 4));

    assertThat(running).hasSize(16);
    waits(small, Cause.CLUSTER_FULL, null, "It is next in line.");
    waits(large, Cause.OTHERS_AHEAD, null, "1 in its queue", "the least work left first");

    cluster.nodes().get(0).finish(running.get(0).getId(), 0);
    isServed(small);
  }

  @Test
  void anUnknownOrderRefusesTheRefresh() {
    assertThatThrownBy(() -> set(ORDER, "fair"))
        .hasStackTraceContaining(ORDER)
        .hasStackTraceContaining("fair")
        .hasStackTraceContaining("least-work or none");
  }
}
