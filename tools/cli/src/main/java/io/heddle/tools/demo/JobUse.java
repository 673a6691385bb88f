package io.heddle.tools.demo;

import com.fasterxml.jackson.databind.JsonNode;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.report.Table;

/** What the listeners have measured of the demo's jobs. */
final class JobUse {
  private JobUse() {}

  /** Waits until the ResourceManager has heard of each job's use. */
  static Table table(LocalCluster cluster) {
    cluster.await(
        "the listeners to report each job's use",
        () -> {
          for (JsonNode job : jobs(cluster)) {
            if (!job.path("usedMbSeconds").isNumber()) {
              return false;
            }
          }
          return true;
        });
    Table table = new Table("Job", "Held, MB-s", "Measured", "Used", "Share used", "CPU, s");
    for (JsonNode job : jobs(cluster)) {
      double measured = job.path("measuredMbSeconds").asDouble();
      double used = job.path("usedMbSeconds").asDouble();
      table.row(
          job.path("name").asText(),
          Table.number("%,.0f", job.path("allocatedMbSeconds").asDouble()),
          Table.number("%,.0f", measured),
          Table.number("%,.0f", used),
          Table.number("%.0f%%", 100 * used / measured),
          Table.number("%.0f", job.path("usedCpuSeconds").asDouble()));
    }
    return table;
  }

  private static JsonNode jobs(LocalCluster cluster) {
    return cluster.rm().get("heddle/usage").path("applications");
  }
}
