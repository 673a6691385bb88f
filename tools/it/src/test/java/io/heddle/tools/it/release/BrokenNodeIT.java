package io.heddle.tools.it.release;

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
import java.util.List;
import java.util.Map;
import java.util.Set;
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
      occupy(cluster, Loopback.name(1));
      occupy(cluster, Loopback.name(2));
      int attempts = YarnConfiguration.DEFAULT_RM_AM_MAX_ATTEMPTS;

      List<LocalApp> jobs =
          List.of(SparkSum.submit(cluster, "", attempts), SparkSum.submit(cluster, "", attempts));

      for (LocalApp job : jobs) {
        job.awaitSuccess();
        assertThat(job.masterOutput()).contains("first sum 500500", "second sum 500500");
        assertThat(job.ranOn().values().stream().map(Daemon::name))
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

  /** Leaves a job on a host, until the cluster stops. */
  private static void occupy(LocalCluster cluster, String host) {
    cluster.setAttribute(host, "name", host);
    RemoteMaster.start(
        cluster,
        submission ->
            submission.setApplicationTags(Set.of("heddle.am.nodes.require=name=" + host)));
  }
}
