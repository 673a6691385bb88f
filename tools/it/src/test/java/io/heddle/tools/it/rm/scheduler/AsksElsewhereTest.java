package io.heddle.tools.it.rm.scheduler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.heddle.opportunistic.rm.OpportunisticProcessor;
import io.heddle.rm.placement.Cause;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.it.fixture.TestCluster;
import io.heddle.tools.it.fixture.Why;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ExecutionTypeRequest;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.ResourceSizing;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.api.resource.PlacementConstraints;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Asks that a processor keeps from the scheduler are counted among those that wait. */
@Tag("every-version")
class AsksElsewhereTest {

  @RegisterExtension
  static final TestCluster FIXTURE =
      new TestCluster(
          SimCluster.builder()
              .heddle()
              .withoutExpiry()
              .set(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, "placement-processor")
              .set(YarnConfiguration.OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED, true)
              .set(
                  YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS,
                  OpportunisticProcessor.class.getName())
              .set("heddle.opportunistic.place-in-resourcemanager", true));

  private final SimCluster cluster = FIXTURE.sim();
  private final Resource size = Resource.newInstance(1024, 1);

  @Test
  void thoseInTheConstraintProcessorUntilItPlacesOrRejectsThem() throws Exception {
    cluster.addNodes(2, Resource.newInstance(8192, 8));
    SimApp app = cluster.startApp("default");
    SchedulingRequest apart =
        SchedulingRequest.newBuilder()
            .priority(Priority.newInstance(1))
            .allocationRequestId(7)
            .executionType(ExecutionTypeRequest.newInstance(ExecutionType.GUARANTEED))
            .allocationTags(Set.of("mine"))
            .placementConstraintExpression(
                PlacementConstraints.targetNotIn(
                        PlacementConstraints.NODE,
                        PlacementConstraints.PlacementTargets.allocationTag("mine"))
                    .build())
            .resourceSizing(ResourceSizing.newInstance(5, size))
            .build();
    int granted =
        app.send(AllocateRequest.newBuilder().schedulingRequests(List.of(apart)).build())
            .getAllocatedContainers()
            .size();

    assertThat(Why.now(cluster).applications)
        .singleElement()
        .satisfies(
            one -> assertThat(one.cause).isEqualTo(Cause.PROCESSOR),
            one -> assertThat(one.containers).isEqualTo(5L - granted));
    cluster.heartbeatUntil(
        "two grants and three rejections",
        () -> {
          app.allocate();
          return Why.asksOf(app).isEmpty();
        });
  }

  @Test
  void opportunisticOnesInHeddlesProcessor() throws Exception {
    // It takes no opportunistic container, since it reports no queue for them.
    cluster.addNodes(1, Resource.newInstance(8192, 8));
    SimApp app = cluster.startApp("default");
    ResourceRequest ask = SimApp.ask(1, size, 40);
    ask.setExecutionTypeRequest(
        ExecutionTypeRequest.newInstance(ExecutionType.OPPORTUNISTIC, true));
    int granted = app.allocate(ask).size();

    assertThat(Why.now(cluster).applications)
        .extracting(one -> one.cause, one -> one.containers)
        .containsExactly(tuple(Cause.OPPORTUNISTIC, 40L - granted));
    ask.setNumContainers(0);
    app.allocate(ask);
    assertThat(Why.now(cluster).applications).isEmpty();
  }
}
