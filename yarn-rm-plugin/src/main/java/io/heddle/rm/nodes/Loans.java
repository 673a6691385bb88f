package io.heddle.rm.nodes;

import io.heddle.rm.index.NodeState;
import io.heddle.rm.seam.LentTotals;
import io.heddle.rm.seam.QueueLimits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * All nodes' {@link Loan}s, added up by queue. Hadoop charges borrowed containers to their queues,
 * and its shares grow with the total; this says what both would be without them.
 */
@InterfaceAudience.Private
public final class Loans {
  /** One borrowed container, and the sums that it counts in. */
  static final class Charge {
    final Resource size;
    private final List<Resource> sums = new ArrayList<>(3);

    private Charge(Resource size) {
      this.size = size;
    }
  }

  private final CapacityScheduler scheduler;
  private final LentTotals totals;
  private final Set<Loan> open = new LinkedHashSet<>();

  /** By partition, and then by the path of a queue at any level. */
  private final Map<String, Map<String, Resource>> sums = new HashMap<>();

  private volatile boolean any;

  public Loans(CapacityScheduler scheduler, LentTotals totals) {
    this.scheduler = scheduler;
    this.totals = totals;
  }

  /** Whether anything is borrowed anywhere. Needs no lock. */
  public boolean any() {
    return any;
  }

  public Resource borrowedIn(String partition) {
    return borrowedBy(CapacitySchedulerConfiguration.ROOT, partition);
  }

  public Resource borrowedBy(String queuePath, String partition) {
    return sums.getOrDefault(partition, Collections.emptyMap())
        .getOrDefault(queuePath, Resources.none());
  }

  /** What a queue holds outside lent room. */
  public Resource ownUseOf(CSQueue queue, String partition) {
    return Resources.subtract(
        queue.getQueueResourceUsage().getUsed(partition),
        borrowedBy(queue.getQueuePath(), partition));
  }

  /** What one of a queue's shares or limits would be, were its partition at its true size. */
  public Resource trueShare(Resource share, CSQueue queue, String partition) {
    Resource added = totals.addedTo(partition);
    if (!Amounts.isAnyAboveZero(added) || QueueLimits.isAbsolute(queue, partition)) {
      return share;
    }
    Resource size = QueueLimits.sizeOf(partition, scheduler);
    Resource truth = Resources.clone(share);
    for (int type = 0; type < NodeState.FIRST_DEVICE; type++) {
      double lent = (double) Amounts.of(added, type) / Math.max(1, Amounts.of(size, type));
      // Hadoop has rounded the share down.
      truth.setResourceValue(type, (long) Math.ceil(Amounts.of(share, type) * (1 - lent)));
    }
    return truth;
  }

  /** What turns a queue's used capacity into its own use over its true guarantee. */
  float trueUseFactor(CSQueue queue, String partition) {
    if (!any) {
      return 1;
    }
    long used = queue.getQueueResourceUsage().getUsed(partition).getMemorySize();
    long borrowed = borrowedBy(queue.getQueuePath(), partition).getMemorySize();
    long size = QueueLimits.sizeOf(partition, scheduler).getMemorySize();
    long added =
        QueueLimits.isAbsolute(queue, partition) ? 0 : totals.addedTo(partition).getMemorySize();
    return (float) Math.max(0, used - borrowed)
        / Math.max(1, used)
        * size
        / Math.max(1, size - added);
  }

  /**
   * To be called when an application has moved to another queue, or a node to another partition.
   */
  public void recount() {
    open.forEach(Loan::recount);
  }

  /** Has Hadoop {@code change} its table of nodes, whose sum and largest size must stay true. */
  public void withTrueSizes(Runnable change) {
    List<Loan> hidden = new ArrayList<>(open);
    hidden.forEach(Loan::hide);
    try {
      change.run();
    } finally {
      hidden.forEach(Loan::show);
    }
  }

  void track(Loan loan, boolean isOpen) {
    if (isOpen) {
      open.add(loan);
    } else if (open.remove(loan) && open.isEmpty()) {
      sums.clear();
    }
    any = !open.isEmpty();
  }

  Charge charge(RMContainer container, Resource size, TrackedNode node) {
    Charge charge = new Charge(Resources.clone(size));
    FiCaSchedulerApp app = scheduler.getApplicationAttempt(container.getApplicationAttemptId());
    Map<String, Resource> byQueue = sums.computeIfAbsent(node.partition(), none -> new HashMap<>());
    for (CSQueue queue = app == null ? scheduler.getRootQueue() : (CSQueue) app.getQueue();
        queue != null;
        queue = queue.getParent()) {
      Resource sum =
          byQueue.computeIfAbsent(queue.getQueuePath(), none -> Resources.createResource(0, 0));
      charge.sums.add(Resources.addTo(sum, size));
    }
    return charge;
  }

  void discharge(Charge charge) {
    charge.sums.forEach(sum -> Resources.subtractFrom(sum, charge.size));
  }
}
