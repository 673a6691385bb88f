package io.heddle.rm.feature.autoscale;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.Resources;

/** So many hosts of one kind, and how many containers the limits allow once they have joined. */
final class LimitLift {
  /** If more would help, a later survey finds that. */
  private static final long MOST_HOSTS = 1000;

  final HostKind kind;
  final long hosts;
  final long allowed;

  private LimitLift(HostKind kind, long hosts, long allowed) {
    this.kind = kind;
    this.hosts = hosts;
    this.allowed = allowed;
  }

  /**
   * Finds about the fewest hosts that allow the most of the wanted containers. Limits can also fall
   * as hosts join, so it tries one number after another, in steps of up to an eighth.
   *
   * @param kinds at least one; of those that do equally well, the first wins
   * @param planned the growth that comes anyway
   * @param allowedAfter how many of the containers a growth allows
   */
  static LimitLift best(
      List<HostKind> kinds, Resource planned, long wanted, ToLongFunction<Resource> allowedAfter) {
    LimitLift best = new LimitLift(kinds.get(0), 0, allowedAfter.applyAsLong(planned));
    Map<Resource, HostKind> bySize = new LinkedHashMap<>();
    kinds.forEach(kind -> bySize.putIfAbsent(kind.size, kind));
    for (long hosts = 1;
        hosts <= MOST_HOSTS && best.allowed < wanted;
        hosts += Math.max(1, hosts / 8)) {
      for (HostKind kind : bySize.values()) {
        Resource growth = Resources.add(planned, Resources.multiply(kind.size, (double) hosts));
        long allowed = allowedAfter.applyAsLong(growth);
        best = allowed > best.allowed ? new LimitLift(kind, hosts, allowed) : best;
      }
    }
    return best;
  }
}
