package io.heddle.rm.feature.autoscale;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.TrackedNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;

/** What would be lost with one host, over all its NodeManagers. */
final class HostLoad {
  /** An AM takes its whole application with it, so no amount of work outweighs one. */
  static final Comparator<HostLoad> CHEAPEST_FIRST =
      Comparator.<HostLoad>comparingInt(host -> host.masters)
          .thenComparing(HostLoad::isInUse)
          .thenComparingDouble(host -> host.workMillis)
          .thenComparing(host -> host.holdsData)
          .thenComparingLong(host -> host.usedAt)
          .thenComparing(host -> host.name);

  final String name;
  final List<TrackedNode> nodes = new ArrayList<>(1);

  boolean marked = true;
  boolean decommissioning;
  boolean silent;
  boolean hasOpportunistic;

  /** Whether an application that is still running may want data that it has left here. */
  boolean holdsData;

  /** Whether a waiting ask, a rule or a limit cannot do without it. */
  boolean needed;

  int masters;
  long oldestMillis;

  /** When it joined, or a container last ended here. */
  long usedAt = Long.MIN_VALUE;

  private int containers;
  private boolean reserved;

  /** The sum over containers of age times the largest share of their node. */
  private double workMillis;

  HostLoad(String name) {
    this.name = name;
  }

  /**
   * Needs no lock. Each thing is read after what could add to it: a marked node gets no container,
   * and only a container leaves data.
   */
  void add(TrackedNode node, int types, Clock clock) {
    nodes.add(node);
    marked &= node.isMarked();
    RMNode reported = node.node.getRMNode();
    boolean running = reported.getState() == NodeState.RUNNING;
    decommissioning |= reported.getState() == NodeState.DECOMMISSIONING;
    silent |= running && !node.reports(clock.millis());
    reserved |= node.node.getReservedContainer() != null;
    Resource total = reported.getTotalCapability();
    for (RMContainer container : node.node.getCopiedListOfRunningContainers()) {
      long age = Math.max(0, clock.wallMillis() - clock.startOf(container));
      masters += container.isAMContainer() ? 1 : 0;
      oldestMillis = Math.max(oldestMillis, age);
      workMillis +=
          (double) age * Math.min(1, Amounts.share(container.getAllocatedResource(), total, types));
    }
    int all = node.allContainers();
    containers += all;
    hasOpportunistic |= all > node.node.getNumContainers();
    usedAt = Math.max(usedAt, Math.max(node.joinedAt(), node.releasedAt()));
    holdsData |=
        reported.getRunningApps().stream().anyMatch(app -> node.mayHoldDataOf(app, clock.millis()));
  }

  boolean isInUse() {
    return containers > 0 || reserved;
  }

  boolean holdsNothing() {
    return !isInUse() && !holdsData;
  }

  /** Whether it takes containers, or would without its mark. */
  boolean isSound() {
    return !silent && !decommissioning;
  }

  HostAdvice.InUse asInUse() {
    return new HostAdvice.InUse(
        name, containers, masters, TimeUnit.MILLISECONDS.toSeconds(Math.round(workMillis)));
  }

  HostAdvice.Draining asDraining() {
    return new HostAdvice.Draining(name, marked, decommissioning, containers, masters, holdsData);
  }
}
