package io.heddle.tools.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.RmSettings;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.it.fixture.TestCluster;
import java.io.IOException;
import java.time.Duration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * The features that need another ResourceManager than {@link CapacityFeaturesTest}'s: one of an HA
 * pair that stores its state, counts vcores, expects a heartbeat a minute, and leaves placement
 * constraints to the processor.
 */
@Tag("every-version")
@ParameterizedClass
@FieldSource("io.heddle.tools.it.rm.conformance.ScenarioSettings#BOTH_OFF_AND_BOTH_ON")
class HighAvailabilityTest {
  static final Duration HEARTBEAT = Duration.ofMinutes(1);
  static final Duration RECOVERY_WAIT = Duration.ofMillis(300);

  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  @Parameter Scheme scheme;

  @BeforeParameterizedClassInvocation
  static void start(Scheme scheme) throws IOException {
    SimCluster.Builder builder =
        SimCluster.builder(scheme)
            .recoverable()
            .dominantResources()
            .setAll(RmSettings.addresses(".rm1"))
            .setAll(RmSettings.addresses(".rm2"));
    ScenarioSettings.start(
        FIXTURE,
        builder,
        "yarn.resourcemanager.ha.enabled=true",
        "yarn.resourcemanager.ha.rm-ids=rm1,rm2",
        "yarn.resourcemanager.ha.id=rm1",
        "yarn.resourcemanager.ha.automatic-failover.enabled=false",
        "yarn.resourcemanager.placement-constraints.handler=placement-processor",
        YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS + "=" + HEARTBEAT.toMillis(),
        YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS
            + "="
            + RECOVERY_WAIT.toMillis(),
        "root.queues=a,p,users",
        "root.users.capacity=0",
        // Hadoop 3.3 would otherwise allow a queue with no guarantee no applications.
        "global-queue-max-application=100",
        "root.users.auto-create-child-queue.enabled=true",
        "root.users.leaf-queue-template.capacity=0",
        "root.users.leaf-queue-template.maximum-capacity=50",
        "root.users.leaf-queue-template.user-limit-factor=100",
        "queue-mappings=u:guest:users.guest");
  }

  @Nested
  class ProcessorConstraints extends ConstraintScenarios {}

  @Nested
  class Recovery extends RecoveryScenarios {}

  @Nested
  class Silence extends SilenceScenarios {}

  @Nested
  class Queues extends Scenarios {
    @Test
    void vcoresBindANodeAndAQueue() throws Exception {
      cluster.configure("root.a.maximum-capacity=50");
      cluster.nodes(2, Resource.newInstance(64 * 1024, 8));

      cluster.expect(cluster.job("a").ask(Ask.of(8, 1).vcores(2)), 4);
      cluster.expect(cluster.job("b").ask(Ask.of(8, 1).vcores(2)), 4);
    }

    @Test
    void aQueueCreatedForItsUserIsServed() throws Exception {
      cluster.nodes(2, 8);
      Job job = cluster.job("default", "guest").ask(1, 1);

      cluster.expect(job, 1);
      assertThat(cluster.usedGb("root.users.guest", "")).isEqualTo(1);
    }
  }
}
