package io.heddle.rm;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;

/**
 * The nodes that Hadoop is shown for one ask. It allocates on the first with room, or else reserves
 * the last.
 *
 * <p>The last may be a probe, which the ask turns down. Before 3.5.0 Hadoop checks a queue's
 * headroom only with a node in hand, and that check is what saves up headroom for a large ask.
 */
final class Offer {
  static final Offer NONE = new Offer(Collections.emptyList(), false);

  private final List<FiCaSchedulerNode> nodes;
  private final boolean endsInProbe;

  private Offer(List<FiCaSchedulerNode> nodes, boolean endsInProbe) {
    this.nodes = nodes;
    this.endsInProbe = endsInProbe;
  }

  static Offer of(FiCaSchedulerNode node) {
    return new Offer(Collections.singletonList(node), false);
  }

  static Offer probe(FiCaSchedulerNode node) {
    return new Offer(Collections.singletonList(node), true);
  }

  /** This offer, to fall back on if {@code first} does not work out. */
  Offer after(FiCaSchedulerNode first) {
    List<FiCaSchedulerNode> all = new ArrayList<>();
    all.add(first);
    all.addAll(nodes);
    return new Offer(all, endsInProbe);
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
