package io.heddle.tools.it.am;

import static io.heddle.tools.it.fixture.Grants.hostsOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.heddle.am.AllocationException;
import io.heddle.am.ContainerAllocator;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.sim.SimMaster;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.async.AMRMClientAsync;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The blocking front, used the way Alluxio's master uses its own. */
class ContainerAllocatorTest extends TwelveHosts {
  private final Resource size = Resource.newInstance(1024, 1);

  private SimMaster master;
  private AMRMClientAsync<ContainerRequest> client;
  private volatile ContainerAllocator current;

  @BeforeEach
  void register() {
    master = FIXTURE.closeLater(new SimMaster(cluster, cluster.submit("user", app -> {})));
    master.registerAsync(
        10,
        async -> {
          client = async.client();
          return new SimMaster.Callbacks(
              grants -> grants.forEach(current::allocateContainer), statuses -> {});
        });
  }

  private List<Container> allocate(ContainerAllocator allocator) throws Exception {
    current = allocator;
    FutureTask<List<Container>> call = new FutureTask<>(allocator::allocateContainers);
    new Thread(call).start();
    cluster.heartbeatUntil("the containers", call::isDone);
    return call.get();
  }

  @Test
  void masterOnItsHostThenWorkersUnderTheCap() throws Exception {
    String home = hosts.get(7).host();

    List<Container> masters =
        allocate(new ContainerAllocator("master", 1, 1, size, master.yarn(), client, home));
    List<Container> workers =
        allocate(new ContainerAllocator("worker", 20, 2, size, master.yarn(), client, "any"));

    assertThat(hostsOf(masters)).containsExactly(home);
    assertThat(masters.get(0).getPriority().getPriority()).isEqualTo(100);
    List<String> used = hostsOf(workers);
    assertThat(used).hasSize(20).allMatch(host -> Collections.frequency(used, host) == 2);
    assertThat(workers).allMatch(worker -> worker.getPriority().getPriority() == 101);
    assertThat(current.allocateContainers()).isEqualTo(workers);
    assertThat(master.client().releases()).isZero();
  }

  @Test
  void surplusThatIsPassedInIsReleased() throws Exception {
    List<Container> workers =
        allocate(new ContainerAllocator("worker", 2, 1, size, master.yarn(), client));

    current.allocateContainer(workers.get(0));
    client.addContainerRequest(new ContainerRequest(size, null, null, Priority.newInstance(5)));

    cluster.heartbeatUntil(
        "the release",
        () ->
            master.client().grants() == 3 && master.inScheduler().getLiveContainers().size() == 2);
    assertThat(master.client().releases()).isOne();
  }

  @Test
  void sizeAboveTheMaximumFailsWithoutBreakingTheClient() throws Exception {
    Resource manyCores = Resource.newInstance(1024, 9);

    assertThatThrownBy(
            () -> allocate(new ContainerAllocator("w", 1, 1, manyCores, master.yarn(), client)))
        .hasCauseInstanceOf(AllocationException.class)
        .hasMessageContaining("above the maximum allocation");

    assertThat(allocate(new ContainerAllocator("w", 1, 1, size, master.yarn(), client))).hasSize(1);
  }

  /** This scheduler counts only memory, and without a registration that cannot be known. */
  @Test
  void coresThatTheSchedulerIgnoresDoNotHoldItUp() throws Exception {
    Resource wide = Resource.newInstance(1024, 8);

    assertThat(allocate(new ContainerAllocator("w", 30, 3, wide, master.yarn(), client)))
        .hasSize(30);
  }

  @Test
  void interruptLeavesNothingPendingOrHeld() {
    current = new ContainerAllocator("worker", 10, 1, size, master.yarn(), client);
    FutureTask<List<Container>> call = new FutureTask<>(current::allocateContainers);
    Thread thread = new Thread(call);
    thread.start();
    Await.until("the ask", () -> master.pending() == 10);
    hosts.get(0).heartbeat();
    Await.until("a grant", () -> master.client().grants() == 1);

    thread.interrupt();

    assertThatThrownBy(call::get).hasCauseInstanceOf(InterruptedException.class);
    Await.until(
        "nothing to be left",
        () -> master.pending() == 0 && master.inScheduler().getLiveContainers().isEmpty());
  }
}
