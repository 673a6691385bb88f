package io.heddle.tools.selftest;

import static io.heddle.tools.selftest.Probe.expect;
import static io.heddle.tools.selftest.Stories.CAPACITY;
import static io.heddle.tools.selftest.Stories.anywhere;
import static io.heddle.tools.selftest.Stories.gb;
import static io.heddle.tools.selftest.Stories.obtain;
import static java.util.Objects.requireNonNull;

import io.heddle.rm.borrow.BorrowedTag;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** How unused room is lent. */
final class LendingStories {
  private LendingStories() {}

  static void roomIsLentAndTakenBack(SimCluster.Builder builder) {
    builder
        .set("heddle.scheduler.lending.enabled", true)
        .set("heddle.scheduler.lending.window", "1ms")
        .set(CAPACITY + "root.heddle.use-lent-room", true);
    try (SimCluster cluster = builder.start()) {
      SimNode node = cluster.addNode(gb(16));
      node.claimGuard();
      SimApp app = cluster.startApp("default");
      obtain(app, anywhere(100, 2));
      use(node, 4);
      for (Container borrowed : app.await(2)) {
        expect(
            "Whether a token says borrowed",
            BorrowedTag.isAmong(requireNonNull(SimNode.tokenOf(borrowed)).getAllcationTags()),
            true);
      }
      expect("Containers beyond the ratio", obtain(app).size(), 0);
      CapacityScheduler scheduler = cluster.scheduler();
      cluster.heartbeatUntil(
          "a total of 20 GB", () -> scheduler.getClusterResource().getMemorySize() == 20 * 1024);

      cluster.admin().decommission(node.id());
      obtain(app);
      expect(
          "The draining node's MB",
          scheduler.getNode(node.id()).getRMNode().getTotalCapability().getMemorySize(),
          16 * 1024L);
      expect(
          "The maximum allocation's MB",
          scheduler.getNodeTracker().getMaxAllowedAllocation().getMemorySize(),
          16 * 1024L);
      use(node, 16);
      cluster.heartbeatUntil("room to be taken back", () -> node.containers().size() < 10);
    }
  }

  private static void use(SimNode node, int gigabytes) {
    node.report(
        status ->
            status.setNodeUtilization(ResourceUtilization.newInstance(gigabytes * 1024, 0, 0)));
  }
}
