package io.heddle.tools.cluster.sim;

import io.heddle.rm.measure.ApplicationUse;
import io.heddle.rm.measure.ContainerUse;
import io.heddle.rm.measure.LocalFiles;
import io.heddle.rm.measure.NodeUse;
import io.heddle.rm.measure.UseTotals;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;

/**
 * Makes a {@link SimNode}'s reports from a model of what each container uses. A container is
 * measured from the first heartbeat that finds it running until the first that does not. A new
 * {@code SimUse} on the same node is a restarted NodeManager.
 */
public final class SimUse {
  private final SimNode node;
  private final LongSupplier clock;
  private final ToLongFunction<Container> memoryMb;
  private final long since;
  private final Map<ApplicationId, UseTotals> totals = new LinkedHashMap<>();
  private final Map<ApplicationId, Long> data = new HashMap<>();
  private Map<ContainerId, Measured> running = Map.of();
  private volatile ToLongFunction<Container> milliCores = any -> 0;
  private volatile boolean guarded;
  private long reportedAt;

  private record Measured(Container container, long mb, long peakMb, long cpu, long peakCpu) {
    ContainerUse use(boolean ended) {
      ContainerId id = container.getId();
      return new ContainerUse(
          id.getApplicationAttemptId().getAttemptId(),
          id.getContainerId(),
          container.getResource().getMemorySize(),
          ended ? 0 : mb,
          peakMb,
          ended ? 0 : cpu,
          peakCpu,
          ended);
    }

    UseTotals over(long millis) {
      return new UseTotals(
          container.getResource().getMemorySize() * millis,
          mb * millis,
          container.getResource().getVirtualCores() * millis,
          cpu * millis / 1000);
    }
  }

  private SimUse(SimNode node, LongSupplier clock, ToLongFunction<Container> memoryMb) {
    this.node = node;
    this.clock = clock;
    this.memoryMb = memoryMb;
    this.since = clock.getAsLong();
  }

  /** Has every later heartbeat of the node carry a report. The clock gives milliseconds. */
  public static SimUse on(SimNode node, LongSupplier clock, ToLongFunction<Container> memoryMb) {
    SimUse use = new SimUse(node, clock, memoryMb);
    node.measure(use::report);
    return use;
  }

  /** Sets what containers use of the processors, a busy core making 1,000. Else it is none. */
  public SimUse cpu(ToLongFunction<Container> use) {
    milliCores = use;
    return this;
  }

  /**
   * Sets whether the node claims to end borrowed containers itself. Doing so is up to the caller.
   */
  public SimUse guarded(boolean on) {
    guarded = on;
    return this;
  }

  /** Sets the shuffle data or blocks that an application keeps on the node. Else it has none. */
  public void holds(ApplicationId app, long dataBytes) {
    synchronized (node) {
      totals.putIfAbsent(app, UseTotals.NONE);
      data.put(app, dataBytes);
    }
  }

  /** Drops an application that has ended from the reports. */
  public void forget(ApplicationId app) {
    synchronized (node) {
      totals.remove(app);
      data.remove(app);
    }
  }

  /** The next report. */
  public NodeUse report() {
    synchronized (node) {
      long now = clock.getAsLong();
      Map<ApplicationId, List<ContainerUse>> listed = new HashMap<>();
      Map<ContainerId, Measured> before = running;
      running = new LinkedHashMap<>();
      for (Container container : node.containers()) {
        Measured last = before.get(container.getId());
        long mb = memoryMb.applyAsLong(container);
        long cpu = milliCores.applyAsLong(container);
        Measured next =
            last == null
                ? new Measured(container, mb, mb, cpu, cpu)
                : new Measured(
                    container, mb, Math.max(mb, last.peakMb()), cpu, Math.max(cpu, last.peakCpu()));
        running.put(container.getId(), next);
        listOf(container.getId(), listed).add(next.use(false));
      }
      before.forEach(
          (id, last) -> {
            totals.merge(appOf(id), last.over(now - reportedAt), UseTotals::plus);
            if (!running.containsKey(id)) {
              listOf(id, listed).add(last.use(true));
            }
          });
      reportedAt = now;

      List<ApplicationUse> apps = new ArrayList<>();
      totals.forEach(
          (app, sums) -> {
            List<ContainerUse> containers = listed.getOrDefault(app, List.of());
            long bytes = data.getOrDefault(app, 0L);
            LocalFiles files = new LocalFiles(bytes, bytes, containers.isEmpty());
            apps.add(
                new ApplicationUse(
                    app.getClusterTimestamp(), app.getId(), sums, files, containers));
          });
      return new NodeUse(since, guarded, apps);
    }
  }

  private List<ContainerUse> listOf(ContainerId id, Map<ApplicationId, List<ContainerUse>> listed) {
    totals.putIfAbsent(appOf(id), UseTotals.NONE);
    return listed.computeIfAbsent(appOf(id), none -> new ArrayList<>());
  }

  private static ApplicationId appOf(ContainerId container) {
    return container.getApplicationAttemptId().getApplicationId();
  }
}
