package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Grants.nodesOf;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.heddle;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.policy;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Grants in the allocate call that asked for them, and the bounds on that work. */
@Tag("every-version")
class SameCallTest {
  private static AllocateResponse call(SimApp app, ResourceRequest ask) {
    return app.allocate(List.of(ask), List.of());
  }

  @Test
  void theReplyHasTheContainersTheirTokensAndTheHeadroomThatIsLeft() {
    try (SimCluster cluster = heddle().start()) {
      cluster.addNodes(4, gb(64));
      SimApp app = cluster.startApp("default");

      AllocateResponse reply = call(app, anywhere(3, 8));

      assertThat(reply.getAllocatedContainers())
          .hasSize(3)
          .allMatch(one -> one.getContainerToken() != null);
      assertThat(reply.getNMTokens())
          .extracting(NMToken::getNodeId)
          .containsExactlyInAnyOrderElementsOf(nodesOf(reply.getAllocatedContainers()));
      assertThat(reply.getAvailableResources().getMemorySize()).isEqualTo((256 - 24) * 1024);
      assertThat(reply.getNumClusterNodes()).isEqualTo(4);
      assertThat(app.allocate()).as("and only once").isEmpty();
    }
  }

  @Test
  void roomThatACallerFreesGoesToTheQueueThatIsOwedIt() {
    try (SimCluster cluster = twoQueues().start()) {
      cluster.addNodes(2, gb(64));
      SimApp borrower = cluster.startApp("a");
      List<ContainerId> held =
          borrower.allocate(anywhere(16, 8)).stream().map(Container::getId).toList();
      SimApp owed = cluster.startApp("b");
      assertThat(owed.allocate(anywhere(3, 8))).isEmpty();

      AllocateResponse reply = borrower.allocate(List.of(anywhere(4, 8)), held.subList(0, 4));

      assertThat(reply.getAllocatedContainers()).hasSize(1);
      assertThat(owed.allocate()).hasSize(3);
    }
  }

  @Test
  void aHugeAskIsServedInBoundedPasses() {
    try (SimCluster cluster = heddle().set("heddle.scheduler.pass.max-containers", 50).start()) {
      cluster.addNodes(10, gb(64));
      SimApp app = cluster.startApp("default");

      assertThat(app.allocate(anywhere(480, 1))).hasSize(50);
      cluster.drain();

      assertThat(app.allocate()).as("the rest, with no heartbeat").hasSize(430);
      assertThat(metric("PassesCutShort")).isEqualTo(9);
      assertThat(metric("SameCallGrants")).isEqualTo(50);
    }
  }

  @Test
  void aPassAlsoEndsWhenItsTimeIsUp() {
    try (SimCluster cluster =
        heddle()
            .set("heddle.scheduler.pass.max-time", "1ms")
            .set("heddle.scheduler.pass.max-containers", 1_000_000)
            .start()) {
      cluster.addNodes(20, gb(64));
      SimApp app = cluster.startApp("default");

      int first = app.allocate(anywhere(1000, 1)).size();
      cluster.drain();

      assertThat(first).isLessThan(1000);
      assertThat(app.allocate()).hasSize(1000 - first);
    }
  }

  @Test
  void aRoundThatPlacesNothingDoesNotUseUpAPass() throws Exception {
    try (SimCluster cluster =
        twoQueues()
            .set("heddle.scheduler.pass.max-containers", 1)
            .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
            .start()) {
      List<SimNode> nodes = cluster.addNodes(2, gb(64));
      cluster.admin().addLabel("spare", false);
      cluster.admin().label(nodes.get(1).host(), "spare");
      SimApp app = cluster.startApp("a");

      // One fits in the default partition. Its next round finds nothing, and then one is borrowed.
      List<Container> granted = new ArrayList<>(app.allocate(anywhere(3, 40)));
      cluster.drain();
      granted.addAll(app.allocate());

      assertThat(nodesOf(granted)).containsExactly(nodes.get(0).id(), nodes.get(1).id());
    }
  }

  /** Holds the scheduler's lock for as long as a test likes, by taking its time over a lookup. */
  public static final class SlowPolicy extends ResourceUsageMultiNodeLookupPolicy<SchedulerNode> {
    static final CompletableFuture<Void> ENTERED = new CompletableFuture<>();
    static final CompletableFuture<Void> MAY_GO_ON = new CompletableFuture<>();

    @Override
    public Iterator<SchedulerNode> getPreferredNodeIterator(
        Collection<SchedulerNode> nodes, String partition) {
      ENTERED.complete(null);
      MAY_GO_ON.join();
      return nodes.iterator();
    }
  }

  @Test
  void aCallDoesNotWaitLongForTheLock() throws Exception {
    try (SimCluster cluster =
        twoQueues()
            .set("heddle.scheduler.pass.max-time", "100ms")
            .setAll(policy("slow", SlowPolicy.class.getName()))
            .start()) {
      cluster.addNodes(2, gb(64));
      SimApp slow = cluster.startApp("a");
      SimApp app = cluster.startApp("b");
      CompletableFuture<?> holder = CompletableFuture.runAsync(() -> slow.allocate(anywhere(1, 1)));
      try {
        SlowPolicy.ENTERED.get(1, TimeUnit.MINUTES);

        assertThat(
                CompletableFuture.supplyAsync(
                    () -> app.allocate(anywhere(2, 1)), task -> new Thread(task).start()))
            .succeedsWithin(Duration.ofMinutes(1))
            .isEqualTo(List.of());
        assertThat(metric("LockTimeouts")).isEqualTo(1);
      } finally {
        SlowPolicy.MAY_GO_ON.complete(null);
      }
      holder.join();
      cluster.drain();
      assertThat(app.allocate()).hasSize(2);
    }
  }
}
