package io.heddle.tools.replay;

import io.heddle.tools.cluster.sim.SimCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Nodes report in turn, each once a second, as under Hadoop's default. While anyone waits, nodes
 * report for one round after the last change. Left out are those that are full, and those with no
 * more room than one of their size that has just been given nothing.
 */
final class StockHeartbeats implements Heartbeats {
  static final long INTERVAL_MILLIS = 1000;

  /** Reservations that come and go prolong the reports, but not for ever. */
  private static final int MOST_ROUNDS = 10;

  private final SimCluster cluster;
  private final CapacityScheduler scheduler;
  private final Fleet fleet;

  /** The nodes' positions, in the order in which they report. */
  private final List<Integer> nodes;

  private final List<SchedulerNode> passedOver = new ArrayList<>();

  private final Random random = new Random(1);

  /** Whose turn comes first. Histories are often in whole seconds, which must not favour a node. */
  private int shift;

  private boolean quiet = true;

  // Turns are numbered from the start, round after round.
  private long turn;
  private long firstUnsent;
  private long quietFrom;
  private long quietAtTheLatest;

  StockHeartbeats(SimCluster cluster, Fleet fleet) {
    this.cluster = cluster;
    this.scheduler = cluster.scheduler();
    this.nodes = Rotation.inReportingOrder(IntStream.range(0, fleet.size()).boxed().toList());
    this.fleet = fleet;
  }

  @Override
  public void changed(long now) {
    if (quiet) {
      shift = random.nextInt(nodes.size());
      quiet = false;
    }
    turn = Math.max(firstUnsent, (now * nodes.size() + INTERVAL_MILLIS - 1) / INTERVAL_MILLIS);
    quietAtTheLatest = turn + (long) MOST_ROUNDS * nodes.size();
    beginRound();
  }

  private void beginRound() {
    quietFrom = Math.min(turn + nodes.size(), quietAtTheLatest);
    passedOver.clear();
  }

  @Override
  public long next(boolean anyoneWaits) {
    for (; anyoneWaits && turn < quietFrom; turn++) {
      if (fleet.isUp(position()) && mayGetAnything(fleet.inScheduler(position()))) {
        return turn * INTERVAL_MILLIS / nodes.size();
      }
    }
    quiet = true;
    return NEVER;
  }

  private int position() {
    return nodes.get((int) ((turn + shift) % nodes.size()));
  }

  private boolean mayGetAnything(SchedulerNode node) {
    if (node.getReservedContainer() != null) {
      return true;
    }
    Resource room = node.getUnallocatedResource();
    if (!fits(scheduler.getMinimumResourceCapability(), room)) {
      return false;
    }
    return passedOver.stream()
        .noneMatch(
            other ->
                other.getTotalResource().equals(node.getTotalResource())
                    && fits(room, other.getUnallocatedResource()));
  }

  private boolean fits(Resource size, Resource room) {
    return Resources.fitsIn(scheduler.getResourceCalculator(), size, room);
  }

  @Override
  public void send(long now) {
    SchedulerNode node = fleet.inScheduler(position());
    int reservations = scheduler.getRootQueueMetrics().getReservedContainers();
    fleet.at(position()).heartbeat();
    cluster.drain();
    firstUnsent = ++turn;
    if (scheduler.getRootQueueMetrics().getReservedContainers() != reservations) {
      beginRound();
    } else if (node.getReservedContainer() == null) {
      passedOver.add(node);
    }
  }
}
