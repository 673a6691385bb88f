package io.heddle.tools.bench.allocator;

import com.sun.management.ThreadMXBean;
import io.heddle.am.Allocator;
import io.heddle.am.ContainerGroup;
import io.heddle.am.GroupSpec;
import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimMaster;
import io.heddle.tools.cluster.sim.SimRacks;
import io.heddle.tools.report.Table;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.util.Records;

/**
 * Measures one offer as its room grows, by more hosts and by a higher cap: the time and the memory
 * allocated from the request until the client holds the ask, and the size of the heartbeat. The
 * node reports are made beforehand, so that only the allocator and Hadoop's client are measured.
 */
final class Growth {
  private static final int[][] HOSTS_AND_CAPS = {
    {1000, 1}, {2000, 1}, {4000, 1}, {8000, 1}, {1000, 2}, {1000, 4}, {1000, 8}
  };
  private static final int REPEATS = 7;
  private static final int WARM_UPS = 4;

  /** Eight times the room costs 1 times as much for each unit if linear, and 8 if quadratic. */
  private static final double TOLERANCE = 2;

  private Growth() {}

  private record Cost(int room, long nanos, long bytes, long message) {
    boolean isLinearWith(Cost base) {
      double allowed = TOLERANCE * room / base.room;
      return nanos <= allowed * base.nanos
          && bytes <= allowed * base.bytes
          && message <= allowed * base.message;
    }
  }

  /** Prints the table, and returns whether every cost grows linearly. */
  static boolean run(PrintWriter out) {
    Table table = new Table("hosts", "cap", "room", "time", "allocated", "message");
    List<Cost> costs = new ArrayList<>();
    try (SimCluster cluster = SimCluster.builder().start()) {
      // A first row that ran cold would flatter all the others.
      for (int i = 0; i < WARM_UPS; i++) {
        best(cluster, 4000, 1);
      }
      for (int[] each : HOSTS_AND_CAPS) {
        Cost cost = best(cluster, each[0], each[1]);
        costs.add(cost);
        table.row(
            "%,d".formatted(each[0]),
            each[1],
            "%,d".formatted(cost.room),
            "%.1f ms".formatted(cost.nanos / 1e6),
            "%,d KB".formatted(cost.bytes / 1024),
            "%,d KB".formatted(cost.message / 1024));
      }
    }
    out.println("One offer, as its room grows");
    out.println(table);
    return costs.stream().allMatch(cost -> cost.isLinearWith(costs.get(0)));
  }

  private static Cost best(SimCluster cluster, int hosts, int cap) {
    List<NodeReport> reports = IntStream.range(0, hosts).mapToObj(Growth::report).toList();
    GroupSpec spec = GroupSpec.builder("workers", hosts * cap, Trial.SIZE).maxPerHost(cap).build();
    long nanos = Long.MAX_VALUE;
    long bytes = Long.MAX_VALUE;
    try (SimMaster master = new SimMaster(cluster, cluster.submit("user", submission -> {}))) {
      RegisterApplicationMasterResponse registration = master.register();
      for (int i = 0; i < REPEATS; i++) {
        try (Allocator allocator =
            Allocator.builder(master.client(), registration, () -> reports).build()) {
          Map<Long, Long> before = allocatedByThread();
          long start = System.nanoTime();
          ContainerGroup group = allocator.request(spec);
          nanos = Math.min(nanos, System.nanoTime() - start);
          long allocated = 0;
          for (Map.Entry<Long, Long> thread : allocatedByThread().entrySet()) {
            allocated += thread.getValue() - before.getOrDefault(thread.getKey(), 0L);
          }
          bytes = Math.min(bytes, allocated);
          master.heartbeat();
          if (master.pending() != hosts * cap) {
            throw new ClusterException("The offer did not reach the scheduler: " + group);
          }
        }
        master.heartbeat();
      }
      return new Cost(hosts * cap, nanos, bytes, master.client().largestMessage());
    }
  }

  private static NodeReport report(int index) {
    String host = SimRacks.host(index / 40, index % 40);
    NodeReport report = Records.newRecord(NodeReport.class);
    report.setNodeId(NodeId.newInstance(host, SimCluster.NODE_PORT));
    report.setNodeState(NodeState.RUNNING);
    report.setRackName(SimRacks.rackOf(host));
    report.setCapability(AllocatorBench.HOST);
    return report;
  }

  /** The bytes that each live thread has allocated so far. The RM's are idle meanwhile. */
  private static Map<Long, Long> allocatedByThread() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long[] ids = threads.getAllThreadIds();
    long[] bytes = threads.getThreadAllocatedBytes(ids);
    Map<Long, Long> byThread = new HashMap<>();
    for (int i = 0; i < ids.length; i++) {
      if (bytes[i] >= 0) {
        byThread.put(ids[i], bytes[i]);
      }
    }
    return byThread;
  }
}
