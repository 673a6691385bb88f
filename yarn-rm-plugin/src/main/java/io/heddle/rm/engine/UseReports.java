package io.heddle.rm.engine;

import io.heddle.common.hadoop.UseCarrier;
import io.heddle.common.log.ThrottledLog;
import io.heddle.common.measure.NodeUse;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.report.SchedulerLog;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeStatusEvent;
import org.jspecify.annotations.Nullable;

/**
 * Reads what NodeManagers have measured out of their heartbeats, which the scheduler's own events
 * no longer hold. It runs on the ResourceManager's central dispatcher, and takes no lock.
 */
@InterfaceAudience.Private
public final class UseReports implements EventHandler<RMNodeEvent> {
  private volatile @Nullable Reader reader;

  /** To be called once, before Hadoop registers its own handler. */
  public void register(RMContext context) {
    context.getDispatcher().register(RMNodeEventType.class, this);
  }

  /** Passes the reports on from now. */
  public void deliverTo(NodeTable nodes, Features features, Clock clock) {
    reader = new Reader(nodes, features, clock);
  }

  @Override
  public void handle(RMNodeEvent event) {
    Reader current = reader;
    if (current != null) {
      current.read(event);
    }
  }

  private static final class Reader {
    private final NodeTable nodes;
    private final Features features;
    private final Clock clock;
    private final ThrottledLog log;

    Reader(NodeTable nodes, Features features, Clock clock) {
      this.nodes = nodes;
      this.features = features;
      this.clock = clock;
      this.log = new ThrottledLog(SchedulerLog.LOG, clock::millis);
    }

    /** An exception on this thread would end the ResourceManager. */
    void read(RMNodeEvent event) {
      NodeId id = event.getNodeId();
      try {
        if (event instanceof RMNodeStatusEvent) {
          NodeHealthStatus status = ((RMNodeStatusEvent) event).getNodeHealthStatus();
          NodeUse use = UseCarrier.in(status);
          if (use != null) {
            keep(id, UseCarrier.kept(status));
            features.forEach(feature -> feature.useReported(id, use));
          }
        } else if (event.getType() == RMNodeEventType.RECONNECTED) {
          // It may have come back without the listener.
          keep(id, null);
        }
      } catch (IOException e) {
        keep(id, null);
        log.warn(() -> "Ignoring the report of use from " + id + ": " + e.getMessage(), null);
      } catch (RuntimeException | LinkageError e) {
        log.error(() -> "Failed to take in the report of use from " + id, e);
      }
    }

    private void keep(NodeId id, @Nullable Supplier<NodeUse> use) {
      TrackedNode node = nodes.get(id);
      if (node != null) {
        node.reported(use, clock.millis());
      }
    }
  }
}
