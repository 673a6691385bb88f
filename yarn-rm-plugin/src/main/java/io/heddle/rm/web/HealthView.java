package io.heddle.rm.web;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.heddle.rm.queues.SchedulerParts;
import io.heddle.rm.report.SchedulerMetrics;

/** How the scheduler is doing. It takes none of the scheduler's locks, so it answers in a hang. */
final class HealthView {
  private final SchedulerParts parts;
  private final ConfigView config;

  HealthView(SchedulerParts parts, ConfigView config) {
    this.parts = parts;
    this.config = config;
  }

  ObjectNode all(Call call) {
    SchedulerMetrics metrics = parts.metrics;
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("version", HealthView.class.getPackage().getImplementationVersion())
            .put("user", call.userName())
            .put("takenAt", parts.clock.wallMillis())
            .put("activeSince", parts.scheduler.getStartTime());
    json.putObject("metrics")
        .put("SecondsSinceLastPass", metrics.secondsSinceLastPass())
        .put("PassAvgMicros", metrics.recentPassMicros())
        .put("Placements", metrics.placements.value())
        .put("SameCallGrants", metrics.sameCallGrants.value())
        .put("PassesCutShort", metrics.passesCutShort.value())
        .put("LockTimeouts", metrics.lockTimeouts.value())
        .put("ReservationsMade", metrics.reservationsMade.value())
        .put("ReservationsMoved", metrics.reservationsMoved.value())
        .put("NodesCleared", metrics.nodesCleared.value())
        .put("GangTimeouts", metrics.gangTimeouts.value())
        .put("PolicyFailures", metrics.policyFailures.value())
        .put("PluginFailures", metrics.pluginFailures.value())
        .put("PassFailures", metrics.passFailures.value());
    if (call.isAdmin()) {
      config.putSummary(json);
    }
    return json;
  }
}
