package io.heddle.tools.cluster.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class LocalClusterIT {
  /** Registers, prints its argument and its process id, and stays. */
  public static final class Lingerer {
    public static void main(String[] args) throws Exception {
      AMRMClient<?> rm = AMRMClient.createAMRMClient();
      rm.init(new YarnConfiguration());
      rm.start();
      rm.registerApplicationMaster("", 0, "");
      System.out.println("argument " + args[0] + "\npid " + ProcessHandle.current().pid() + " .");
      Thread.sleep(600_000);
    }
  }

  @Test
  void closingEndsEvenAContainerThatOutlivedItsNodeManager() {
    String awkward = "it's \"$HOME\" `id` \\n";
    ProcessHandle master;
    try (LocalCluster cluster =
        LocalCluster.builder()
            .stock()
            .nodes(1)
            .set(YarnConfiguration.AMRM_PROXY_ENABLED, true)
            .start()) {
      LocalApp app = LocalApp.submit(cluster, Lingerer.class, awkward);
      cluster.await("the AM", () -> app.masterOutput().endsWith(" .\n") || app.hasEnded());
      assertThat(app.masterOutput()).contains("argument " + awkward + "\n");
      long pid = Long.parseLong(app.masterOutput().replaceAll("(?s).*\npid (\\d+).*", "$1"));
      master = ProcessHandle.of(pid).orElseThrow();
      cluster.node("host1").kill();
      assertThat(master.info().command()).isPresent();
    }
    assertThat(master.info().command()).isEmpty();
  }

  @Test
  void aDaemonThatDoesNotStartIsNamedWithItsLogAndNothingIsLeft() {
    LocalCluster.Builder broken =
        LocalCluster.builder().stock().nodes(1).set(YarnConfiguration.RM_SCHEDULER, "no.Such");
    assertThatThrownBy(broken::start)
        .hasMessageMatching("ResourceManager rm exited with code \\d+; its log is /.*daemon.log");
    List<ProcessHandle> left = ProcessHandle.current().descendants().toList();
    assertThat(left).isEmpty();
  }
}
