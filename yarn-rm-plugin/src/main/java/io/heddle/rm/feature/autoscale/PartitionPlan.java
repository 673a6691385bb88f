package io.heddle.rm.feature.autoscale;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.queues.LimitGrowth;
import io.heddle.rm.queues.LimitsSource;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** One partition's room, the hosts to add to it, and the size that its queues' limits need. */
final class PartitionPlan {
  final HostAdvice.PartitionNeed need;
  final LimitGrowth growth;
  final Shortfall<HostKind> shortfall = new Shortfall<>();

  final NodeRooms inService = new NodeRooms();
  final NodeRooms marked = new NodeRooms();

  private final int types;
  private final long[] least;

  /** The least size that each kind is to be added for. */
  private final Map<HostKind, long[]> leastByKind = new LinkedHashMap<>();

  /** The hosts that limits need beyond those. */
  private final Map<HostKind, Long> further = new LinkedHashMap<>();

  /** Without the idle room of the hosts that are to go. */
  private final long[] size;

  PartitionPlan(String name, CapacityScheduler scheduler, LimitsSource limits, int types) {
    this.need = new HostAdvice.PartitionNeed(name);
    this.growth = new LimitGrowth(scheduler, limits, name, types);
    this.types = types;
    this.least = new long[types];
    this.size = Amounts.toArray(limits.inOwnRoom(name).size(), types);
  }

  /** No host may go that would leave the partition smaller than this. */
  void keep(long[] atLeast) {
    raise(least, atLeast);
  }

  /** Likewise, and hosts of a kind are added until it is so large. */
  void growTo(long[] atLeast, Supplier<HostKind> kind) {
    keep(atLeast);
    if (!covers(size, atLeast)) {
      raise(leastByKind.computeIfAbsent(kind.get(), none -> new long[types]), atLeast);
    }
  }

  /** What the hosts that are planned so far would add, if no host went. */
  Resource plannedGrowth() {
    long[] planned = plannedSize();
    Resource growth = Resource.newInstance(0, 0);
    IntStream.range(0, types)
        .forEach(type -> growth.setResourceValue(type, planned[type] - size[type]));
    return growth;
  }

  /** Adds hosts beyond those that are planned so far, and lets none go. */
  void addToPlanned(HostKind kind, long hosts) {
    further.merge(kind, hosts, Long::sum);
    keep(plannedSize());
  }

  private long[] plannedSize() {
    long[] planned = size.clone();
    shortfall.hosts().forEach((kind, hosts) -> grow(planned, kind.room(types), hosts));
    hostsForLimits(planned);
    return planned;
  }

  /** The hosts that a size lacks for the limits. It grows by them. */
  private Map<HostKind, Long> hostsForLimits(long[] from) {
    Map<HostKind, Long> lacking = new LinkedHashMap<>();
    leastByKind.forEach(
        (kind, atLeast) -> {
          long[] room = kind.room(types);
          long hosts =
              IntStream.range(0, types)
                  .filter(type -> room[type] > 0 && atLeast[type] > from[type])
                  .mapToLong(type -> (atLeast[type] - from[type] - 1) / room[type] + 1)
                  .max()
                  .orElse(0);
          lacking.put(kind, hosts);
          grow(from, room, hosts);
        });
    further.forEach(
        (kind, hosts) -> {
          lacking.merge(kind, hosts, Long::sum);
          grow(from, kind.room(types), hosts);
        });
    lacking.values().removeIf(hosts -> hosts == 0);
    return lacking;
  }

  /** Keeps marked hosts, and then adds new ones, for the sizes above. Call it once, last. */
  void settleSize() {
    shortfall.hosts().forEach((kind, hosts) -> grow(size, kind.room(types), hosts));
    for (int i = marked.all.size() - 1; i >= 0; i--) {
      NodeRoom room = marked.all.get(i);
      room.host.needed = room.host.needed || !giveUp(idleRoomOf(room.node));
    }
    hostsForLimits(size)
        .forEach((kind, hosts) -> shortfall.addEmpty(kind, kind.room(types), hosts));
    need.hostsNeeded = shortfall.hosts().values().stream().mapToLong(Long::longValue).sum();
  }

  /** Whether the limits could do without a node, beside those that were given up before. */
  boolean canSpare(TrackedNode node) {
    return canSpare(idleRoomOf(node));
  }

  void giveUp(TrackedNode node) {
    giveUp(idleRoomOf(node));
  }

  private boolean giveUp(long[] room) {
    boolean spare = canSpare(room);
    grow(size, room, spare ? -1 : 0);
    return spare;
  }

  private boolean canSpare(long[] room) {
    return IntStream.range(0, types)
        .allMatch(type -> room[type] == 0 || size[type] - room[type] >= least[type]);
  }

  /** The rest goes only with its containers, which lowers the limits' needs too. */
  private long[] idleRoomOf(TrackedNode node) {
    return Amounts.toArray(node.node.getUnallocatedResource(), types);
  }

  private static void grow(long[] amounts, long[] room, long hosts) {
    Arrays.setAll(amounts, type -> amounts[type] + hosts * room[type]);
  }

  private static void raise(long[] amounts, long[] atLeast) {
    Arrays.setAll(amounts, type -> Math.max(amounts[type], atLeast[type]));
  }

  private static boolean covers(long[] amounts, long[] atLeast) {
    return Shortfall.copies(atLeast, amounts) > 0;
  }
}
