package io.heddle.rm.hadoop;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;

/**
 * The nodes that Hadoop is shown for one ask. It allocates on the first with room, or else reserves
 * the last.
 *
 * <p>The last may be a probe, which the ask turns down. Before 3.5.0 Hadoop checks a queue's
 * headroom only with a node in hand, and that check is what saves up headroom for a large ask.
 */
@InterfaceAudience.Private
public final class ShownNodes {
  public static final ShownNodes NONE = new ShownNodes(Collections.emptyList(), false);

  private final List<FiCaSchedulerNode> nodes;
  private final boolean endsInProbe;

  private ShownNodes(List<FiCaSchedulerNode> nodes, boolean endsInProbe) {
    this.nodes = nodes;
    this.endsInProbe = endsInProbe;
  }

  public static ShownNodes of(FiCaSchedulerNode node) {
    return new ShownNodes(Collections.singletonList(node), false);
  }

  public static ShownNodes probe(FiCaSchedulerNode node) {
    return new ShownNodes(Collections.singletonList(node), true);
  }

  /** A probe of which the activities API shows only what {@code recordTruth} gives it. */
  public static ShownNodes unrecordedProbe(FiCaSchedulerNode node, Runnable recordTruth) {
    return probe(new UnrecordedProbe(node, recordTruth));
  }

  /** These nodes, to fall back on if {@code first} does not work out. */
  public ShownNodes after(FiCaSchedulerNode first) {
    List<FiCaSchedulerNode> all = new ArrayList<>();
    all.add(first);
    all.addAll(nodes);
    return new ShownNodes(all, endsInProbe);
  }

  int size() {
    return nodes.size();
  }

  FiCaSchedulerNode node(int index) {
    return nodes.get(index);
  }

  boolean isProbe(int index) {
    return endsInProbe && index == nodes.size() - 1;
  }
}
