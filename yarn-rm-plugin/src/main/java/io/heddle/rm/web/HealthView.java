package io.heddle.rm.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.heddle.rm.engine.Features;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.report.SchedulerMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/**
 * How the scheduler is doing. It waits only briefly for the scheduler's lock, so it answers in a
 * hang.
 */
final class HealthView {
  private final StallProbe stall;
  private final CapacityScheduler scheduler;
  private final ConfigView config;
  private final Features features;
  private final SchedulerMetrics metrics;
  private final Clock clock;

  HealthView(
      CapacityScheduler scheduler,
      ConfigView config,
      Features features,
      StallProbe stall,
      SchedulerMetrics metrics,
      Clock clock) {
    this.stall = stall;
    this.features = features;
    this.scheduler = scheduler;
    this.config = config;
    this.metrics = metrics;
    this.clock = clock;
  }

  ObjectNode all(Call call) {

    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("version", HealthView.class.getPackage().getImplementationVersion())
            .put("user", call.userName())
            .put("stalled", stall.isStalled())
            .put("takenAt", clock.wallMillis())
            .put("activeSince", scheduler.getStartTime());
    ObjectNode figures =
        json.putObject("metrics")
            .put("SecondsSinceLastPass", metrics.secondsSinceLastPass())
            .put("PassAvgMicros", metrics.recentPassMicros());
    metrics.counts().forEach(figures::put);
    ArrayNode notices = json.putArray("notices");
    features.notices().forEach(notices::add);
    if (call.isAdmin()) {
      config.putSummary(json);
    }
    return json;
  }
}
