package io.heddle.am.internal.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.am.Specs;
import io.heddle.am.internal.client.ClientLink;
import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Grant;
import io.heddle.am.internal.model.Host;
import io.heddle.am.internal.model.SchedulerLimits;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.impl.AMRMClientImpl;
import org.junit.jupiter.api.Test;

/** A master that runs for years, with Hadoop's own client. */
class FlatHeapTest implements Effects {
  private static final ApplicationAttemptId ATTEMPT =
      ApplicationAttemptId.newInstance(ApplicationId.newInstance(1, 1), 1);

  private final Client client = new Client();
  private final ClientLink link = ClientLink.to(client);
  private long now;
  private final AllocatorState allocator =
      new AllocatorState(SchedulerLimits.UNKNOWN, Timeouts.DEFAULT, () -> now, new Random(1), this);
  private Round open;
  private long replacements;

  private static final class Client extends AMRMClientImpl<ContainerRequest> {
    void heartbeat() {
      ask.clear();
    }
  }

  /** A table for each round would take 100 MB. */
  @Test
  void millionReplacementsLeaveTheHeapFlat() {
    client.init(new Configuration(false));
    allocator.add(List.of(Specs.rulesOf(World.group("stores", 1).keepTrying())), false);
    // By then every bounded memory is full.
    long before = heapAfter(190_000);

    assertThat(heapAfter(1_000_000) - before).isLessThan(10_000_000);
    Reference.reachabilityFence(this);
  }

  private long heapAfter(int total) {
    while (replacements < total) {
      // Each container is on a host that has just joined.
      String name = "h" + replacements;
      Host host = new Host(name, "/r0", "/r0");
      host.nodes.add(new Host.Node(1, "", World.SIZE, null));
      Cluster cluster = new Cluster(List.of(host), false, null);
      now += 1000;
      while (allocator.advance()) {
        allocator.reports.succeeded(now, cluster);
      }
      ContainerId id = ContainerId.newContainerId(ATTEMPT, ++replacements);
      Container container =
          Container.newInstance(id, NodeId.newInstance(name, 1), "", World.SIZE, null, null);
      container.setAllocationRequestId(open.id);
      allocator.onGrant(new Grant(container, Long.MAX_VALUE, 1));
      allocator.onCompleted(
          ContainerStatus.newInstance(
              id, ContainerState.COMPLETE, "", ContainerExitStatus.ABORTED));
      client.heartbeat();
    }
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  @Override
  public void ask(Round round) {
    open = round;
    link.ask(round);
  }

  @Override
  public void withdraw(Round round) {
    link.withdraw(round);
  }

  @Override
  public void release(ContainerId id) {
    throw new AssertionError("released " + id);
  }

  @Override
  public void handedOver(GroupState group, Container container, boolean adopted) {}

  @Override
  public void notAdopted(GroupState group, Container container) {}

  @Override
  public void ended(GroupState group, Container container, ContainerStatus status) {}

  @Override
  public void givenBack(GroupState group, Container container) {}

  @Override
  public void draining(GroupState group, Container container) {}

  @Override
  public void preemptionWarning(GroupState group, Container container) {}

  @Override
  public void settled(GroupState group) {}

  @Override
  public boolean isStarting(GroupState group, ContainerId id) {
    return false;
  }

  @Override
  public boolean isUnheard(GroupState group, ContainerId id) {
    return false;
  }
}
