package io.heddle.tools.it.rm.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.RmSettings;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.it.fixture.Browser;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PageStandbyTest {
  @Test
  void thePageKeepsItsViewWhileNoResourceManagerIsActive(@TempDir Path profile) throws Exception {
    try (Browser browser = new Browser(profile);
        SimCluster cluster =
            SimCluster.builder()
                .heddle()
                .web()
                .withoutExpiry()
                .setAll(RmSettings.addresses(".rm1"))
                .setAll(RmSettings.addresses(".rm2"))
                .set("yarn.resourcemanager.ha.enabled", true)
                .set("yarn.resourcemanager.ha.rm-ids", "rm1,rm2")
                .set("yarn.resourcemanager.ha.id", "rm1")
                .set("yarn.resourcemanager.ha.automatic-failover.enabled", false)
                .set("ipc.client.connect.max.retries", 0)
                .start()) {
      cluster.admin().becomeActive();
      String view =
          "http://"
              + cluster.settings().get("yarn.resourcemanager.webapp.address.rm1")
              + "/heddle/#/health";
      browser.open(view);
      browser.awaitText("#status", "Healthy");

      cluster.admin().becomeStandby();
      browser.awaitText("#trouble", "is not active");
      assertThat(browser.text("#status")).isNotEqualTo("Healthy");

      cluster.admin().becomeActive();
      browser.awaitText("#status", "Healthy");
      assertThat(browser.eval("location.href")).isEqualTo(view);
    }
  }
}
