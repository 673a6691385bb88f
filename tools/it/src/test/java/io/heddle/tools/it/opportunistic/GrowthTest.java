package io.heddle.tools.it.opportunistic;

import static org.apache.hadoop.yarn.api.records.ContainerUpdateType.DECREASE_RESOURCE;
import static org.apache.hadoop.yarn.api.records.ContainerUpdateType.DEMOTE_EXECUTION_TYPE;
import static org.apache.hadoop.yarn.api.records.ContainerUpdateType.INCREASE_RESOURCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.UpdateContainerError;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.RMServerUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Either server jar alone keeps Hadoop from miscounting an opportunistic container's growth. */
@Tag("every-version")
class GrowthTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private SimCluster cluster;
  private SimNode node;
  private SimApp app;
  private Container container;

  /** One node of 4 GB, which runs a guaranteed container of 2. */
  private void startWith(String part) {
    cluster =
        FIXTURE.start(
            part.equals("processor")
                ? NodeManagers.withProcessor()
                : SimCluster.builder(Scheme.HEDDLE)
                    .set(YarnConfiguration.OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED, true));
    node = cluster.addNode(Resource.newInstance(4096, 16));
    app = cluster.startApp("default");
    container = app.await(1, SimApp.ask(1, Resource.newInstance(2048, 1), 1)).get(0);
    cluster.heartbeatAll();
  }

  /** Sends one update, and returns the reasons for which it was refused. */
  private List<String> update(ContainerUpdateType type, long memoryMb) {
    boolean demotion = type == DEMOTE_EXECUTION_TYPE;
    AllocateRequest request = Master.request();
    request.setUpdateRequests(
        List.of(
            UpdateContainerRequest.newInstance(
                container.getVersion(),
                container.getId(),
                type,
                demotion ? null : Resource.newInstance(memoryMb, 1),
                demotion ? ExecutionType.OPPORTUNISTIC : null)));
    AllocateResponse reply = app.send(request);
    cluster.drain();
    reply.getUpdatedContainers().forEach(updated -> container = updated.getContainer());
    return reply.getUpdateErrors().stream().map(UpdateContainerError::getReason).toList();
  }

  private void releaseAndCheckTheBooks() {
    for (int beat = 0; beat < 5; beat++) {
      cluster.heartbeatAll();
      app.allocate(List.of(), beat == 2 ? List.of(container.getId()) : List.of());
      cluster.drain();
    }
    assertThat(node.inScheduler().getAllocatedResource().getMemorySize()).isZero();
    assertThat(cluster.scheduler().getRootQueue().getUsedResources().getMemorySize()).isZero();
  }

  @Test
  void theSchedulerChargesAContainerWholeThatHadoopPromotesInsteadOfGrowing() {
    startWith("scheduler");
    assertThat(update(DEMOTE_EXECUTION_TYPE, 0)).isEmpty();
    cluster.heartbeatAll();

    assertThat(update(INCREASE_RESOURCE, 3072)).isEmpty();

    assertThat(container.getExecutionType()).isEqualTo(ExecutionType.GUARANTEED);
    assertThat(node.inScheduler().getAllocatedResource()).isEqualTo(container.getResource());
    releaseAndCheckTheBooks();
  }

  @Test
  void theProcessorLetsAnOpportunisticContainerShrinkButNotGrow() {
    startWith("processor");
    assertThat(update(DEMOTE_EXECUTION_TYPE, 0)).isEmpty();
    cluster.heartbeatAll();

    assertThat(update(INCREASE_RESOURCE, 3072))
        .containsExactly("an opportunistic container cannot grow; promote it first");
    assertThat(update(DECREASE_RESOURCE, 1024)).isEmpty();

    releaseAndCheckTheBooks();
  }

  @ParameterizedTest
  @CsvSource({"processor, false", "processor, true", "scheduler, false", "scheduler, true"})
  void aContainerThatWaitsToGrowIsNotDemoted(String part, boolean roomIsFound) {
    startWith(part);
    Container neighbour = app.await(1, SimApp.ask(2, Resource.newInstance(2048, 1), 1)).get(0);
    cluster.heartbeatAll();
    assertThat(update(INCREASE_RESOURCE, 3072)).isEmpty();
    if (roomIsFound) {
      cluster.finish(neighbour);
      cluster.heartbeatAll();
    }

    assertThat(update(DEMOTE_EXECUTION_TYPE, 0))
        .containsExactly(
            part.equals("processor")
                ? "a container cannot be demoted while it waits to grow"
                : RMServerUtils.UPDATE_OUTSTANDING_ERROR);

    app.allocate(List.of(), List.of(neighbour.getId()));
    releaseAndCheckTheBooks();
  }
}
