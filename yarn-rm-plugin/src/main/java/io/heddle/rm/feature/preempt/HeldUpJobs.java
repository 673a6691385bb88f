package io.heddle.rm.feature.preempt;

import io.heddle.rm.nodes.ChangeTracker;
import java.util.HashSet;
import java.util.Set;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/** The applications that were refused something because a kill's room was kept for another. */
final class HeldUpJobs {
  private final ChangeTracker changes;
  private final Set<FiCaSchedulerApp> apps = new HashSet<>();

  HeldUpJobs(ChangeTracker changes) {
    this.changes = changes;
  }

  void add(FiCaSchedulerApp app) {
    apps.add(app);
  }

  /** Some of that room is no longer kept. */
  void wake() {
    apps.forEach(app -> changes.applicationChanged(app, true));
    apps.clear();
  }
}
