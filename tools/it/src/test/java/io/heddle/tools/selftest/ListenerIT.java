package io.heddle.tools.selftest;

import static io.heddle.tools.it.fixture.Grants.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.opportunistic.nm.OpportunisticListener;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.local.Daemon;
import io.heddle.tools.cluster.local.GatedJob;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.RemoteMaster;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.jobs.GuardedNode;
import io.heddle.tools.jobs.Placement;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the proxy and the queue do to jobs, on one real NodeManager. */
@Tag("long")
@Tag("every-version")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ListenerIT {
  private LocalCluster cluster;

  @BeforeAll
  void startCluster() {
    cluster = NodeProbes.cluster().start();
  }

  @AfterAll
  void stopCluster() {
    cluster.close();
  }

  static List<Probe<LocalCluster>> probes() {
    return NodeProbes.ALL;
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("probes")
  void theSelfTestsStoryPasses(Probe<LocalCluster> probe) throws Exception {
    probe.story().play(cluster);
  }

  @Test
  void theSelfTestsStoryOfTheGuardPasses() throws Exception {
    NodeProbes.GUARD.story().play(GuardedNode::new);
  }

  /** 2.1 times 10 GB is rounded up, and 2.1 times 30 GB is not. */
  @Test
  void guaranteedContainersFillANodeThatChecksVirtualMemory() {
    Resource third = Resource.newInstance(10_240, 1);
    try (LocalCluster checking =
            NodeProbes.cluster()
                .set(YarnConfiguration.NM_PMEM_MB, 3 * third.getMemorySize())
                .set(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB, third.getMemorySize())
                .start();
        GatedJob job =
            new GatedJob(
                RemoteMaster.start(
                    checking,
                    submission -> {
                      LocalApp.optOut(submission);
                      submission.setResource(third);
                    }))) {
      job.ask(SimApp.ask(1, third, 2));

      job.awaitStarted(2);

      assertThat(job.failures()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      classes = {NodeManager.DefaultContainerStateListener.class, OpportunisticListener.class})
  @Order(Order.DEFAULT + 1)
  void theProxysAddressInEveryContainersEnvironmentFailsNoAm(Class<?> listener) {
    cluster
        .nodes()
        .get(0)
        .set(
            Map.of(
                YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS,
                listener.getName(),
                YarnConfiguration.NM_ADMIN_USER_ENV + ".YARN_AM_SCHEDULER",
                "127.0.0.1:8049"))
        .restart();
    cluster.awaitReady();

    NodeProbes.expectOnlyOptedInJobsAtTheProxy(cluster);
  }

  /** Runs last, since it leaves a NodeManager that sends no new AM to the proxy. */
  @Test
  @Order(Order.DEFAULT + 2)
  void anAmKeepsItsProxyOverTheRestartThatBeginsARollBack() {
    GatedJob earlier = new GatedJob(RemoteMaster.start(cluster, submission -> {}));
    Daemon node = earlier.master().node();

    node.set(Map.of("heddle.opportunistic.proxied-masters", "none")).restart();
    cluster.awaitReady();

    earlier.ask(Master.ask(1, 128, 1));
    earlier.awaitStarted(1);
    assertThat(ids(earlier.granted())).allMatch(Placement::isMinted);
    assertThat(RemoteMaster.start(cluster, submission -> {}).isProxied()).isFalse();
    cluster.await(
        "the count of the AMs that need the proxy",
        () ->
            node.jmx("Hadoop:service=NodeManager,name=HeddleOpportunisticNM")
                    .path("ProxiedMasters")
                    .asInt()
                == 1);
  }
}
