package io.heddle.rm.queues;

import io.heddle.rm.nodes.Amounts;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.seam.QueueLimits;
import io.heddle.rm.select.Miss;
import io.heddle.rm.select.Ramp;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.jspecify.annotations.Nullable;

/** Says whether an ask whose turn has come must wait for something other than room. */
final class Admission {
  private final SchedulerParts parts;
  private final Gate gate;
  private final TrueLimits trueLimits;

  /** By queue or by user in a queue, either of which may go away, and then by partition. */
  private final Map<Object, Map<String, Ramp>> ramps = new WeakHashMap<>();

  Admission(SchedulerParts parts, Gate gate) {
    this.gate = gate;
    this.parts = parts;
    this.trueLimits = new TrueLimits(parts);
  }

  /** Null if the ask may look for a node. */
  @Nullable Miss objectionTo(PendingRequest request, Partition partition, long now) {
    Miss objection = objectionInAnyRoom(request, partition, now);
    return objection != null ? objection : trueLimits.objectionTo(request, partition, now);
  }

  /** Likewise for lent room. */
  @Nullable Miss objectionInAnyRoom(PendingRequest request, Partition partition, long now) {
    Miss objection = gate.objectionTo(request, partition, now);
    if (objection != null || parts.settings().ramp.isZero() || gate.isRushing(request.app)) {
      return objection;
    }
    long ready = readyAt(request.app, partition.name(), now);
    request.state().ramped = ready > now;
    return ready > now ? Miss.heldBack(partition, ready) : null;
  }

  private long readyAt(FiCaSchedulerApp app, String partition, long now) {
    CSQueue queue = (CSQueue) app.getQueue();
    UsersManager users = QueueLimits.usersOf(app);
    UsersManager.User user = users.getUser(app.getUser());
    double guarantee = queue.getQueueCapacities().getAbsoluteCapacity(partition);
    long ready =
        readyAt(queue, queue.getQueueResourceUsage().getUsed(partition), guarantee, partition, now);
    if (user == null) {
      return ready;
    }
    double own = guarantee * Math.min(1, QueueLimits.leastUserShare(users) * user.getWeight());
    return Math.max(ready, readyAt(user, user.getUsed(partition), own, partition, now));
  }

  private long readyAt(Object owner, Resource used, double guarantee, String partition, long now) {
    double share =
        Amounts.share(used, QueueLimits.sizeOf(partition, parts.scheduler), parts.nodes.types());
    return ramps
        .computeIfAbsent(owner, none -> new HashMap<>(2))
        .computeIfAbsent(partition, none -> new Ramp())
        .readyAt(share, guarantee, parts.settings().ramp.toMillis(), now);
  }
}
