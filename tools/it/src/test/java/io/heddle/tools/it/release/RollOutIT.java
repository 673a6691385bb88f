package io.heddle.tools.it.release;

import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_ENABLED;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.DEFAULT_AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.DEFAULT_RM_SCHEDULER;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.RM_SCHEDULER;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.local.Daemon;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.jobs.Placement;
import io.heddle.tools.jobs.Service;
import io.heddle.tools.jobs.Service.Running;
import io.heddle.tools.jobs.WordCount;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Follows the manual from stock to Heddle and back, with applications running throughout. */
@Tag("long")
class RollOutIT {
  private static final String POLICIES = "yarn.scheduler.capacity.multi-node-sorting.policy";
  private static final String PROXIED = "heddle.opportunistic.proxied-masters";
  private final Map<Service, List<Running>> services = new LinkedHashMap<>();
  private LocalCluster cluster;

  @Test
  void nothingIsLostOnTheWayToHeddleOrBack() {
    try (LocalCluster started =
        LocalCluster.builder()
            .stock()
            .nodes(3)
            .recoverable()
            .shuffle()
            .set("yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms", 2000)
            .set("yarn.resourcemanager.opportunistic-container-allocation.enabled", true)
            .set("yarn.nodemanager.opportunistic-containers-max-queue-length", 10)
            .set("yarn.nodemanager.resource.cpu-vcores", 16)
            .start()) {
      cluster = started;
      Service old = start("host1");

      restart(
          cluster.rm(),
          Map.of(
              RM_SCHEDULER,
              "io.heddle.rm.HeddleScheduler",
              POLICIES + ".names",
              "spread",
              POLICIES + ".spread.class",
              "io.heddle.rm.policy.SpreadPolicy",
              POLICIES,
              "spread",
              RM_APPLICATION_MASTER_SERVICE_PROCESSORS,
              "io.heddle.opportunistic.rm.OpportunisticProcessor"));
      assertThat(replace(old, false).byScheduler()).isTrue();

      restart(
          cluster.node("host1"),
          Map.of(
              NM_CONTAINER_STATE_TRANSITION_LISTENERS,
              "io.heddle.opportunistic.nm.OpportunisticListener",
              AMRM_PROXY_ENABLED,
              "true",
              AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE,
              "io.heddle.opportunistic.nm.OpportunisticInterceptor,"
                  + DEFAULT_AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE));
      Service converted = start("host1");
      assertThat(replace(converted, true).byInterceptor()).isTrue();
      assertThat(replace(old, true).byInterceptor()).as("it still dials the RM").isFalse();
      WordCount.submit(cluster, 0).awaitAndCheck();

      restart(cluster.node("host1"), Map.of(PROXIED, "none"));
      assertThat(replace(converted, true).byInterceptor()).as("it keeps its proxy").isTrue();

      converted.finish();
      assertThat(converted.hostsOverCap()).isEmpty();
      services.remove(converted);

      cluster
          .node("host1")
          .unset(
              AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE,
              NM_CONTAINER_STATE_TRANSITION_LISTENERS,
              PROXIED);
      restart(cluster.node("host1"), Map.of(AMRM_PROXY_ENABLED, "false"));

      cluster.rm().unset(POLICIES + ".names", POLICIES, RM_APPLICATION_MASTER_SERVICE_PROCESSORS);
      restart(cluster.rm(), Map.of(RM_SCHEDULER, DEFAULT_RM_SCHEDULER));
      assertThat(replace(old, false).byScheduler()).isFalse();
      old.finish();
      assertThat(old.hostsOverCap()).isEmpty();
    }
  }

  private Service start(String host) {
    Service service = Service.submit(cluster, host);
    services.put(service, service.awaitAgreement());
    return service;
  }

  private void restart(Daemon daemon, Map<String, String> changes) {
    daemon.set(changes).restart();
    cluster.awaitReady();
    services.forEach((service, before) -> assertThat(service.awaitAgreement()).isEqualTo(before));
  }

  /** Kills one worker, to see that the application can still get a container, and from whom. */
  private Placement replace(Service service, boolean opportunistic) {
    List<Running> before = services.get(service);
    service.kill(
        before.stream()
            .filter(one -> one.opportunistic() == opportunistic && !LocalApp.isMaster(one.id()))
            .findFirst()
            .orElseThrow());
    services.put(service, service.awaitAgreement());
    List<Running> added = new ArrayList<>(services.get(service));
    added.removeAll(before);
    assertThat(added).hasSize(1);
    var id = added.get(0).id();
    return Placement.of(new LocalApp(cluster, id.getApplicationAttemptId().getApplicationId()))
        .stream()
        .filter(placement -> placement.id().equals(id))
        .findFirst()
        .orElseThrow();
  }
}
