package io.heddle.tools.bench.packing;

import io.heddle.rm.config.PolicyDefinition;
import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.RankedNodes;
import io.heddle.tools.bench.shared.LiveHeap;
import io.heddle.tools.cluster.Reachable;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.report.Table;
import io.heddle.tools.workload.Size;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Measures the heap that a node costs in the ResourceManager, and in each policy's index. */
@Command(name = "heap", description = "Measures the ResourceManager's heap per node and policy.")
public final class HeapBench implements Callable<Integer> {
  private static final int NODES = SimCluster.MAX_NODES;

  /** Several, so that they stand out from the noise of a running ResourceManager. */
  private static final int INDEXES = 10;

  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Spec
  private CommandSpec spec;

  private record Bytes(long perNode, long perNodeAndIndex) {}

  @Override
  public Integer call() {
    Table table =
        new Table("Resource types", "Stock RM", "RM with HeddleScheduler", "Each further policy");
    for (int types : new int[] {1, 3}) {
      Bytes stock = measure(SimCluster.builder(), types);
      Bytes heddle = measure(SimCluster.builder().heddle(), types);
      table.row(
          types, stock.perNode() + " B", heddle.perNode() + " B", heddle.perNodeAndIndex() + " B");
    }
    PrintWriter out = spec.commandLine().getOut();
    out.printf("Live heap per node at %,d nodes. Both RMs include the synthetic node.%n", NODES);
    out.print(table);
    out.flush();
    return 0;
  }

  private static Bytes measure(SimCluster.Builder builder, int types) {
    try (SimCluster cluster = (types > 1 ? builder.dominantResources(Size.GPU) : builder).start()) {
      Resource size = Resource.newInstance(256 * 1024, 64);
      if (types > 1) {
        size.setResourceValue(Size.GPU, 8);
      }
      // One placement first, so that whatever is built on demand exists.
      cluster.addNode(size);
      SimApp app = cluster.startApp("default");
      List<Object> grants =
          new ArrayList<>(app.allocate(SimApp.ask(1, Resource.newInstance(1024, 1), 1)));
      cluster.heartbeatUntil("a grant", () -> !grants.isEmpty() || grants.addAll(app.allocate()));

      long bare = LiveHeap.bytes();
      cluster.addNodes(NODES - 1, size);
      cluster.heartbeatAll();
      long withNodes = LiveHeap.bytes();

      List<RankedNodes<FiCaSchedulerNode>> indexes = new ArrayList<>();
      for (int i = 0; i < INDEXES; i++) {
        RankedNodes<FiCaSchedulerNode> index =
            new RankedNodes<>(
                PolicyDefinition.defaultSpread(),
                Amounts.typesOf(cluster.scheduler().getResourceCalculator()),
                Clock.SYSTEM);
        cluster
            .scheduler()
            .getAllNodes()
            .forEach(node -> index.index().update(node, index.read(node, Resources.none()), true));
        indexes.add(index);
      }
      try {
        return new Bytes(
            (withNodes - bare) / NODES, (LiveHeap.bytes() - withNodes) / INDEXES / NODES);
      } finally {
        Reachable.untilHere(indexes);
      }
    }
  }
}
