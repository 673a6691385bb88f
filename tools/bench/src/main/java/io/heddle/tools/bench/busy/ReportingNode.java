package io.heddle.tools.bench.busy;

import io.heddle.tools.bench.shared.CpuClock;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimUse;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;

/**
 * Reports as often as the listener does while nothing is borrowed: in every sixth heartbeat, and
 * after the end of the node's last container or of one that no report has listed. A heartbeat
 * stands for a second.
 */
final class ReportingNode {
  private static final int HEARTBEATS_PER_REPORT = 6;

  private final SimNode node;
  private final SimUse use;
  private final Set<ContainerId> listed = new HashSet<>();
  private List<Container> before = List.of();
  private long heartbeats;

  private ReportingNode(SimNode node) {
    this.node = node;
    this.heartbeats = Math.floorMod(node.id().hashCode(), HEARTBEATS_PER_REPORT);
    this.use =
        SimUse.on(node, () -> 1000 * heartbeats, one -> one.getResource().getMemorySize() / 2);
  }

  /** Adds to {@code ownNanos} the CPU time that a real NodeManager would spend, and not the RM. */
  static void attachTo(SimNode node, boolean sends, LongAdder ownNanos) {
    ReportingNode reporting = new ReportingNode(node);
    node.measure(() -> null);
    node.report(
        status -> {
          long start = CpuClock.threadNanos();
          NodeHealthStatus plain = status.getNodeHealthStatus();
          reporting.addAnyReport(status);
          if (!sends) {
            status.setNodeHealthStatus(plain);
          }
          ownNanos.add(CpuClock.threadNanos() - start);
        });
  }

  private void addAnyReport(NodeStatus status) {
    List<Container> running = node.containers();
    boolean urgent =
        before.stream()
            .map(Container::getId)
            .anyMatch(id -> running.isEmpty() || !(listed.contains(id) || node.runs(id)));
    before = running;
    if (++heartbeats % HEARTBEATS_PER_REPORT == 0 || urgent) {
      listed.clear();
      running.forEach(one -> listed.add(one.getId()));
      SimNode.addReport(status, use.report());
    }
  }
}
