package io.heddle.tools.it.rm.conformance;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;

/** The Capacity Scheduler's features under HeddleScheduler, on one ResourceManager per mode. */
abstract class CapacityFeatures {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  @Parameter Scheme scheme;

  @BeforeParameterizedClassInvocation
  static void start(Scheme scheme) throws IOException {
    ScenarioSettings.start(
        FIXTURE,
        SimCluster.builder(scheme).web(),
        "yarn.resourcemanager.placement-constraints.handler=scheduler",
        "yarn.resourcemanager.opportunistic-container-allocation.enabled=true");
  }

  @Nested
  class Limits extends LimitScenarios {}

  @Nested
  class Ordering extends OrderingScenarios {}

  @Nested
  class Partitions extends PartitionScenarios {}

  @Nested
  class Nodes extends NodeScenarios {}

  @Nested
  class Moves extends MoveScenarios {}

  @Nested
  class Updates extends UpdateScenarios {}

  @Nested
  class Preemption extends PreemptionScenarios {}

  @Nested
  class Constraints extends SchedulerConstraintScenarios {}

  @Nested
  class OwnAllocators extends OwnAllocatorScenarios {}

  @Nested
  class Plugins extends PluginScenarios {}

  @Nested
  class Masters extends MasterScenarios {}

  @Nested
  class Monitoring extends MonitoringScenarios {}
}
