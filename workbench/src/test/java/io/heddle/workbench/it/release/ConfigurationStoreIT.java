package io.heddle.workbench.it.release;

import static org.apache.hadoop.yarn.conf.YarnConfiguration.DEFAULT_RM_SCHEDULER;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.RM_SCHEDULER;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.workbench.cluster.local.LocalCluster;
import io.heddle.workbench.cluster.local.RemoteMaster;
import io.heddle.workbench.cluster.sim.SimApp;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.cli.SchedConfCLI;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/install.md in and out again where the scheduler's settings are in a store. */
@Tag("long")
class ConfigurationStoreIT {
  private static final String POLICY = "yarn.scheduler.capacity.multi-node-sorting.policy";

  @TempDir Path folder;

  @Test
  void theResourceManagerRunsWithoutTheJarOnceThePoliciesHaveLeftTheStore() throws Exception {
    try (LocalCluster cluster =
        LocalCluster.builder()
            .stock()
            .nodes(1)
            .recoverable()
            .set(YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS, "leveldb")
            .set(YarnConfiguration.RM_SCHEDCONF_STORE_PATH, folder.resolve("store"))
            .set(YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, 0)
            .start()) {
      RemoteMaster am = RemoteMaster.start(cluster, submission -> {});

      restart(cluster, "io.heddle.rm.HeddleScheduler");
      change(cluster, "%1$s.names=pack,%1$s.pack.class=io.heddle.rm.policy.PackPolicy,%1$s=pack");
      assertThat(cluster.rm().logText()).containsPattern("HeddleScheduler refreshed: .*pack");
      assertServed(cluster, am);

      change(cluster, "%1$s.names=,%1$s.pack.class=,%1$s=");
      assertThat(cluster.rm().get("ws/v1/cluster/scheduler-conf").toString())
          .contains("root.queues")
          .doesNotContain("io.heddle.rm.policy");
      cluster.rm().useJars(Files.createDirectory(folder.resolve("no-jars")));
      restart(cluster, DEFAULT_RM_SCHEDULER);
      assertServed(cluster, am);
    }
  }

  private static void restart(LocalCluster cluster, String scheduler) {
    cluster.rm().set(Map.of(RM_SCHEDULER, scheduler)).restart();
    cluster.awaitReady();
  }

  private static void change(LocalCluster cluster, String settings) throws Exception {
    String[] arguments = {"-global", settings.formatted(POLICY)};
    assertThat(ToolRunner.run(cluster.conf(), new SchedConfCLI(), arguments)).isZero();
  }

  private static void assertServed(LocalCluster cluster, RemoteMaster am) {
    am.register();
    if (am.allocate(SimApp.ask(1, Resource.newInstance(128, 1), 1)).isEmpty()) {
      cluster.await("a container", () -> !am.allocate().isEmpty());
    }
  }
}
