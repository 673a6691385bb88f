package io.heddle.tools.selftest;

import static io.heddle.tools.selftest.Probe.expect;
import static io.heddle.tools.selftest.Stories.anywhere;
import static io.heddle.tools.selftest.Stories.gb;
import static io.heddle.tools.selftest.Stories.obtain;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Stories about what the ResourceManager's web server shows. */
final class WebStories {
  private WebStories() {}

  static void hostsAreServed(SimCluster.Builder builder) throws IOException {
    try (SimCluster cluster = builder.web().start()) {
      String host = cluster.addNode(gb(16)).host();
      expect("The empty host is listed", get(cluster, "/heddle/hosts").contains(host), true);
    }
  }

  static void activitiesAreTrue(SimCluster.Builder builder) throws IOException {
    try (SimCluster cluster = builder.web().start()) {
      cluster.addNodes(3, gb(16));
      obtain(cluster.startApp("default"), anywhere(3, 10));
      SimApp large = cluster.startApp("default");
      large.allocate(anywhere(1, 8));
      for (String path : List.of("app-activities/" + large.id(), "activities")) {
        String page = "/ws/v1/cluster/scheduler/" + path;
        cluster.heartbeatUntil(
            path + " to name the reservation",
            () -> get(cluster, page).contains("reserved for this request"));
        expect(
            "An ask for any node is said to want locality",
            get(cluster, page).contains("locality"),
            false);
      }
    }
  }

  private static String get(SimCluster cluster, String path) throws IOException {
    URI page =
        URI.create("http://" + cluster.settings().get(YarnConfiguration.RM_WEBAPP_ADDRESS) + path);
    return IOUtils.toString(page, StandardCharsets.UTF_8);
  }
}
