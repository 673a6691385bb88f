package io.heddle.tools.bench.busy;

import io.heddle.rm.measure.NodeUse;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.SimUse;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.api.records.Container;
import org.jspecify.annotations.Nullable;

/**
 * Reports as often as the listener does: in every third heartbeat, and in each one after a
 * container has ended. A heartbeat stands for a second.
 */
final class ReportingNode implements Supplier<@Nullable NodeUse> {
  private final SimNode node;
  private final SimUse use;
  private List<Container> before = List.of();
  private long heartbeats;

  private ReportingNode(SimNode node) {
    this.node = node;
    this.use =
        SimUse.on(node, () -> 1000 * heartbeats, one -> one.getResource().getMemorySize() / 2);
  }

  static void attachTo(SimNode node) {
    node.measure(new ReportingNode(node));
  }

  @Override
  public @Nullable NodeUse get() {
    List<Container> running = node.containers();
    boolean anyEnded = !before.stream().allMatch(one -> node.runs(one.getId()));
    before = running;
    return ++heartbeats % 3 == 0 || anyEnded ? use.report() : null;
  }
}
