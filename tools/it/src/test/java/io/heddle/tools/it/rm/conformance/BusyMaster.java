package io.heddle.tools.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/**
 * An ApplicationMaster that calls over RPC as fast as it can, with random asks, cancellations,
 * releases and blacklists, and checks every grant.
 */
final class BusyMaster implements AutoCloseable {
  private static final int OPEN_ASKS = 4;

  /** What all masters have seen. */
  record Tally(Set<ContainerId> granted, AtomicInteger preempted) {
    Tally() {
      this(ConcurrentHashMap.newKeySet(), new AtomicInteger());
    }
  }

  private final SimCluster cluster;
  private final List<NodeId> nodes;
  private final Random random;
  private final Tally tally;
  private final ApplicationMasterProtocol rm;
  private final Map<Long, Ask> asks = new HashMap<>();
  private final Map<Long, Integer> kept = new HashMap<>();
  private final Map<ContainerId, Container> held = new LinkedHashMap<>();
  private long lastAskId;
  private int responseId;

  BusyMaster(SimCluster cluster, SimApp app, List<NodeId> nodes, long seed, Tally tally) {
    this.cluster = cluster;
    this.nodes = nodes;
    this.random = new Random(seed);
    this.tally = tally;
    rm =
        app.asMaster(
            () -> ClientRMProxy.createRMProxy(cluster.conf(), ApplicationMasterProtocol.class));
  }

  /** One {@code allocate} call. */
  void call() throws IOException, YarnException {
    AllocateRequest request =
        AllocateRequest.newInstance(responseId, 0, asks(), releases(), blacklist());
    AllocateResponse reply = rm.allocate(request);
    responseId = reply.getResponseId();
    reply.getAllocatedContainers().forEach(this::accept);
    for (ContainerStatus status : reply.getCompletedContainersStatuses()) {
      held.remove(status.getContainerId());
      if (status.getExitStatus() == ContainerExitStatus.PREEMPTED) {
        tally.preempted().incrementAndGet();
      }
    }
  }

  @Override
  public void close() {
    RPC.stopProxy(rm);
  }

  private void accept(Container container) {
    assertThat(tally.granted().add(container.getId())).as("first grant of %s", container).isTrue();
    Ask ask = asks.get(container.getAllocationRequestId());
    assertThat(kept.merge(container.getAllocationRequestId(), 1, Integer::sum))
        .as("grants for %s", ask)
        .isLessThanOrEqualTo(ask.count());
    assertThat(container.getResource().getMemorySize()).isEqualTo(ask.gb() * 1024L);
    if (ask.strict()) {
      assertThat(container.getNodeId().getHost()).isIn(ask.hosts());
    }
    held.put(container.getId(), container);
    // The room of a container that never ran is freed on the thread that releases it.
    if (random.nextBoolean()) {
      cluster.launch(container);
    }
  }

  private List<ResourceRequest> asks() {
    if (random.nextInt(3) > 0) {
      return List.of();
    }
    Ask ask =
        Ask.of(1 + random.nextInt(10), random.nextInt(8) == 0 ? 6 : 1)
            .priority(1 + random.nextInt(3));
    switch (random.nextInt(6)) {
      case 0 -> ask = ask.onlyOn(someHost());
      case 1 -> ask = ask.preferring(someHost());
      default -> {}
    }
    asks.put(++lastAskId, ask);
    List<ResourceRequest> requests = ask.requests(lastAskId);
    if (lastAskId > OPEN_ASKS) {
      long oldest = lastAskId - OPEN_ASKS;
      requests.addAll(asks.get(oldest).cancelled().requests(oldest));
    }
    return requests;
  }

  private List<ContainerId> releases() {
    List<ContainerId> released = new ArrayList<>();
    for (Container container : List.copyOf(held.values())) {
      if (random.nextInt(12) == 0) {
        held.remove(container.getId());
        released.add(container.getId());
        // At times the node reports the end while the master releases the container.
        if (random.nextBoolean()) {
          cluster.node(container.getNodeId()).finish(container.getId(), 0);
        }
      }
    }
    return released;
  }

  private @Nullable ResourceBlacklistRequest blacklist() {
    return random.nextInt(20) > 0
        ? null
        : ResourceBlacklistRequest.newInstance(
            List.of(someHost()), List.of(someHost(), someHost(), someHost()));
  }

  private String someHost() {
    return nodes.get(random.nextInt(nodes.size())).getHost();
  }
}
