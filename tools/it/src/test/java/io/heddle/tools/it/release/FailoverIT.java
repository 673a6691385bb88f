package io.heddle.tools.it.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.CommandRun;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.local.Daemon;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.LocalZooKeeper;
import io.heddle.tools.cluster.local.RemoteMaster;
import io.heddle.tools.demo.Exhibits;
import io.heddle.tools.it.fixture.Browser;
import java.nio.file.Path;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands and the page on a real pair of ResourceManagers. */
@Tag("long")
class FailoverIT {
  @Test
  void aStandbyLeadsToTheActiveOneAndAnOpenPageFollowsAFailover(
      @TempDir Path folder, @TempDir Path profile) throws Exception {
    try (TestingServer zooKeeper = LocalZooKeeper.start(folder);
        LocalCluster cluster =
            LocalCluster.builder()
                .nodes(1)
                .highAvailability("localhost:" + zooKeeper.getPort())
                .set("yarn.resourcemanager.zk-timeout-ms", 4000)
                .set("hadoop.zk.timeout-ms", 4000)
                .start()) {
      LocalApp app = Exhibits.submitWithoutANode(cluster);
      cluster.await("both web servers", () -> cluster.rms().stream().allMatch(FailoverIT::answers));
      boolean firstIsActive = stateOf(cluster.rm()).equals("ACTIVE");
      Daemon active = cluster.rms().get(firstIsActive ? 0 : 1);
      Daemon standby = cluster.rms().get(firstIsActive ? 1 : 0);

      RemoteMaster.start(cluster, LocalApp::optOut);
      cluster.await("the master's use to be known", () -> knowsUse(active));

      CommandRun why = CommandRun.of("why", app.id(), "--rm", standby.web());
      assertThat(why.out()).as(why.err()).contains("An ApplicationMaster of ");
      CommandRun check = CommandRun.of("check", "--rm", standby.web());
      assertThat(check.out())
          .as(check.err())
          .contains("pack (PackPolicy)")
          .endsWith("0 errors, 0 warnings.\n");

      try (Browser browser = new Browser(profile)) {
        browser.open(standby.web() + "heddle/#/waiting");
        browser.awaitText(".waiters", app.id().toString());
        assertThat(browser.eval("location.href")).isEqualTo(active.web() + "heddle/#/waiting");

        // It goes on accepting connections, and later finds that it is the standby.
        active.freeze();
        try {
          browser.awaitText("#trouble", "out of date");
          assertThat(browser.text("#status")).isEqualTo("No answer");
          cluster.await("the failover", () -> stateOf(standby).equals("ACTIVE"));
        } finally {
          active.thaw();
        }
        cluster.await(
            "the page to follow",
            () -> browser.eval("location.href").equals(standby.web() + "heddle/#/waiting"));
        browser.awaitText(".waiters", app.id().toString());
      }
      cluster.await("the new ResourceManager to know it too", () -> knowsUse(standby));
    }
  }

  private static boolean knowsUse(Daemon rm) {
    return rm.get("heddle/usage").findValues("usedMb").stream().anyMatch(mb -> mb.asLong() > 0);
  }

  private static boolean answers(Daemon rm) {
    try {
      return !stateOf(rm).isEmpty();
    } catch (ClusterException notYet) {
      return false;
    }
  }

  private static String stateOf(Daemon rm) {
    return rm.get("ws/v1/cluster/info").at("/clusterInfo/haState").asText();
  }
}
