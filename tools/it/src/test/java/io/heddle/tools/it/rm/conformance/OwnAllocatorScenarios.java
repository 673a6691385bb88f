package io.heddle.tools.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.LocalityAppPlacementAllocator;
import org.junit.jupiter.api.Test;

/** Applications that name a placement allocator of their own, and so bypass Heddle's. */
abstract class OwnAllocatorScenarios extends Scenarios {
  @Test
  void theyAreServedAndTheirStrictAsksHonoured() throws Exception {
    NodeId wanted = cluster.nodes(4, 4).get(2);
    Job job = jobWithOwnAllocator().ask(Ask.of(6, 1).onlyOn(wanted.getHost()));
    cluster.expect(job, 4);
    assertThat(job.nodes()).containsOnly(wanted);

    cluster.expect(job.ask(20, 1), 16);
  }

  @Test
  void oneThatWaitsForRoomHoldsNobodyElseUp() throws Exception {
    cluster.fill("b", cluster.nodes(40, 8), 3);
    // Enough to want more reservations than Heddle allows, and too few to leave no node free.
    Job large = jobWithOwnAllocator().ask(12, 6);
    cluster.awaitReservation();

    cluster.expect(cluster.job("b").ask(3, 1), 3);
    assertThat(large.live()).isEmpty();
  }

  private Job jobWithOwnAllocator() {
    Map<String, String> choice =
        Map.of("APPLICATION_PLACEMENT_TYPE_CLASS", OwnAllocator.class.getName());
    return cluster.job("a", app -> app.setApplicationSchedulingPropertiesMap(choice));
  }

  /** Behaves as Hadoop's does. */
  public static final class OwnAllocator extends LocalityAppPlacementAllocator<SchedulerNode> {}
}
