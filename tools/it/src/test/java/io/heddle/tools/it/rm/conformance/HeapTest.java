package io.heddle.tools.it.rm.conformance;

import static io.heddle.tools.it.rm.conformance.ScenarioSettings.PLAIN;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.it.fixture.TestCluster;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The ResourceManager's heap stays flat while containers, asks, applications and nodes churn. */
@Tag("long")
class HeapTest {
  private static final int ALLOCATIONS =
      Integer.getInteger("heddle.conformance.allocations", 1_000_000);
  private static final int ASKS_PER_CALL = 5;
  private static final int CONTAINERS_PER_ASK = 100;
  private static final int CALLS_PER_APPLICATION = 10;

  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  /** Under a third of what one leaked object, of the least size, per allocation would come to. */
  private static final long ALLOWED_GROWTH = 4L << 20;

  /** Hadoop remembers finished applications. Its history must be full before the first reading. */
  private static final String SHORT_HISTORY =
      YarnConfiguration.RM_MAX_COMPLETED_APPLICATIONS + "=2";

  private long allocations;

  @Test
  void theHeapIsFlatOverAMillionAllocations() throws Exception {
    ScenarioCluster cluster =
        ScenarioCluster.start(FIXTURE, SimCluster.builder(PLAIN), SHORT_HISTORY);
    Deque<NodeId> nodes = new ArrayDeque<>(cluster.nodes(20, 64));
    Job resident = cluster.job("a");

    churn(cluster, nodes, resident, ALLOCATIONS / 5);
    long settled = liveBytes();
    churn(cluster, nodes, resident, ALLOCATIONS);

    long growth = liveBytes() - settled;
    System.out.printf("The heap grew by %d bytes from %d%n", growth, settled);
    assertThat(growth).isLessThan(ALLOWED_GROWTH);
    cluster.reset();
  }

  /** Half the containers go to an application that stays, half to ones that come and go. */
  private void churn(ScenarioCluster cluster, Deque<NodeId> nodes, Job resident, int until) {
    while (allocations < until) {
      Job visitor = cluster.job("b");
      for (Job job : List.of(resident, visitor)) {
        List<ContainerId> held = List.of();
        for (int call = 0; call < CALLS_PER_APPLICATION; call++) {
          held = exchange(cluster, job.app(), held, nodes.getLast());
        }
        job.app().send(AllocateRequest.newBuilder().releaseList(held).build());
      }
      cluster.kill(visitor);
      cluster.shutDown(nodes.removeFirst());
      nodes.addLast(cluster.node(64));
      resident.app().allocate();
    }
  }

  /** Releases one batch and returns the next. Nothing is launched, which would only cost time. */
  private List<ContainerId> exchange(
      ScenarioCluster cluster, SimApp app, List<ContainerId> old, NodeId wanted) {
    List<ResourceRequest> asks = new ArrayList<>();
    for (int i = 0; i < ASKS_PER_CALL; i++) {
      asks.addAll(Ask.of(CONTAINERS_PER_ASK, 1).requests(allocations + i));
    }
    asks.addAll(Ask.of(1, 1).priority(0).onlyOn(wanted.getHost()).requests(allocations));
    List<ContainerId> granted = new ArrayList<>();
    AllocateRequest.AllocateRequestBuilder request =
        AllocateRequest.newBuilder().askList(asks).releaseList(old);
    app.send(request.build()).getAllocatedContainers().forEach(c -> granted.add(c.getId()));
    cluster
        .sim()
        .heartbeatUntil(
            "the batch",
            () -> {
              app.send(AllocateRequest.newBuilder().build())
                  .getAllocatedContainers()
                  .forEach(c -> granted.add(c.getId()));
              return granted.size() > ASKS_PER_CALL * CONTAINERS_PER_ASK;
            });
    allocations += granted.size();
    return granted;
  }

  /** The serial collector leaves some dead objects in place in three full collections of four. */
  private static long liveBytes() {
    long least = Long.MAX_VALUE;
    for (int i = 0; i < 4; i++) {
      System.gc();
      least = Math.min(least, ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
    }
    return least;
  }
}
