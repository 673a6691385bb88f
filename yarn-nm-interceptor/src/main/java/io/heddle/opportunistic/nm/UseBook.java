package io.heddle.opportunistic.nm;

import io.heddle.common.measure.ApplicationUse;
import io.heddle.common.measure.LocalFiles;
import io.heddle.opportunistic.usage.ApplicationMeter;
import io.heddle.opportunistic.usage.ContainerMeter;
import io.heddle.opportunistic.usage.ProcessTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/**
 * All that a NodeManager has measured, and what of it the ResourceManager has yet to hear.
 * Thread-safe. The dispatcher calls it with a container's lock held, so it takes none of Hadoop's.
 */
final class UseBook {
  private final Map<ApplicationId, ApplicationMeter> applications = new LinkedHashMap<>();
  private int running;
  private long version;
  private long deliveredVersion = -1;

  /** The applications' part of one report. */
  final class Draft {
    final List<ApplicationUse> uses = new ArrayList<>();
    private final Map<ApplicationMeter, List<ContainerMeter>> ended = new HashMap<>();
    private final long drafted = version;

    /** A ResourceManager has taken it in. */
    void delivered() {
      synchronized (UseBook.this) {
        ended.forEach(ApplicationMeter::drop);
        deliveredVersion = drafted;
      }
    }
  }

  synchronized void started(ContainerId id, ContainerMeter meter) {
    meterOf(id.getApplicationAttemptId().getApplicationId()).started(meter);
    running++;
  }

  /**
   * Most ends can wait for the next regular report. A new peak cannot, since its application may be
   * over by then. Nor can a node's last end: the node must not look free of data by an older
   * report.
   */
  synchronized void ended(ContainerId id, ContainerMeter meter, long now) {
    meterOf(id.getApplicationAttemptId().getApplicationId()).ended(meter, now);
    if (--running == 0 || meter.hasNewPeak()) {
      version++;
    }
  }

  synchronized void sampled(ContainerMeter meter, ProcessTable.Tree tree, Resource size, long now) {
    meter.sample(tree, size.getMemorySize(), size.getVirtualCores(), now);
  }

  /** Has the next heartbeat carry a report. */
  synchronized void reportAgain() {
    version++;
  }

  synchronized boolean hasNews() {
    return version != deliveredVersion;
  }

  /** What to pass to {@link #looked}; null if the look is neither {@code due} nor awaited. */
  synchronized @Nullable Long beginLook(ApplicationId app, boolean due) {
    ApplicationMeter meter = meterOf(app);
    return due || meter.awaitsLook() ? meter.changes() : null;
  }

  synchronized void looked(ApplicationId app, LocalFiles found, long begun) {
    meterOf(app).looked(found, begun);
  }

  /** Any other application than the {@code unfinished} is dropped with its last container. */
  synchronized Draft draft(Collection<ApplicationId> unfinished) {
    Set<ApplicationId> kept = new HashSet<>(unfinished);
    kept.forEach(this::meterOf);
    applications
        .entrySet()
        .removeIf(app -> !kept.contains(app.getKey()) && app.getValue().containers().isEmpty());
    Draft draft = new Draft();
    for (ApplicationMeter app : applications.values()) {
      draft.uses.add(app.use());
      for (ContainerMeter container : app.containers()) {
        container.reported();
        if (container.hasEnded()) {
          draft.ended.computeIfAbsent(app, none -> new ArrayList<>()).add(container);
        }
      }
    }
    return draft;
  }

  private ApplicationMeter meterOf(ApplicationId app) {
    return applications.computeIfAbsent(
        app, none -> new ApplicationMeter(app.getClusterTimestamp(), app.getId()));
  }
}
