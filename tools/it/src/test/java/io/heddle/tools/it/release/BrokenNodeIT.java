package io.heddle.tools.it.release;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.tools.cluster.Loopback;
import io.heddle.tools.cluster.local.Daemon;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.RemoteMaster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Unmodified Spark on three NodeManagers, of which one reports healthy and has a {@code java} that
 * exits with 1. The others are in use, so Spread would send it every container.
 */
@Tag("long")
class BrokenNodeIT {
  private static final String BROKEN = Loopback.name(3);

  @TempDir Path javaHome;

  @Test
  void sparkJobsFinishAndTheNodeIsNamed() throws Exception {
    try (LocalCluster cluster =
        LocalCluster.builder().nodes(3).setOn(BROKEN, brokenJava()).start()) {
      occupyTheOthers(cluster);
      int attempts = YarnConfiguration.DEFAULT_RM_AM_MAX_ATTEMPTS;

      LocalApp first = SparkSum.submit(cluster, "", attempts);
      cluster.await("the first job's second attempt", () -> first.ranOn().size() > 1);
      LocalApp second = SparkSum.submit(cluster, "", attempts);

      for (LocalApp job : List.of(first, second)) {
        job.awaitSuccess();
        assertThat(job.masterOutput()).contains("first sum 500500", "second sum 500500");
        assertThat(job.ranOn().values().stream().map(Daemon::name).toList())
            .as("the hosts of %s, its first AM's first", job.id())
            .startsWith(BROKEN)
            .containsOnlyOnce(BROKEN);
      }
      assertThat(cluster.rm().get("heddle/health").get("notices"))
          .singleElement()
          .extracting(JsonNode::toString)
          .asString()
          .containsPattern(BROKEN + ":\\d+ fails containers");
      cluster.await(
          "the metric that names the node",
          () ->
              cluster
                      .rm()
                      .jmx("Hadoop:service=ResourceManager,name=HeddleScheduler")
                      .path("FailingHost." + BROKEN)
                      .asInt()
                  == 1);
    }
  }

  private Map<String, String> brokenJava() throws IOException {
    Path java = Files.createDirectory(javaHome.resolve("bin")).resolve("java");
    Files.writeString(java, "#!/bin/sh\nexit 1\n");
    Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwxr-xr-x"));
    return Map.of(YarnConfiguration.NM_ADMIN_USER_ENV + ".JAVA_HOME", javaHome.toString());
  }

  /**
   * Leaves an AM on the first host and two containers on the second. So the broken node is the
   * emptiest, and never the last one without an AM, which AMs would leave alone. The containers are
   * small, or Spread would keep the empty node for more of their size.
   */
  private static void occupyTheOthers(LocalCluster cluster) {
    cluster.setAttribute(Loopback.name(1), "for", "master");
    cluster.setAttribute(Loopback.name(2), "for", "worker");
    Set<String> rules =
        Set.of("heddle.am.nodes.require=for=master", "heddle.nodes.require=for=worker");
    RemoteMaster master =
        RemoteMaster.start(cluster, submission -> submission.setApplicationTags(rules));
    ResourceRequest two = anywhere(2, 1);
    two.setCapability(Resource.newInstance(512, 1));
    List<Container> held = new ArrayList<>(master.allocate(two));
    cluster.await(
        "two containers on the second host",
        () -> {
          held.addAll(master.allocate());
          return held.size() == 2;
        });
  }
}
