package io.heddle.rm.feature.lending;

import io.heddle.rm.nodes.TrackedNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** All nodes' {@link Loan}s, and what they add up to for each queue. */
final class Loans {
  /** One borrowed container, and the sums that it counts in. */
  static final class Charge {
    final Resource size;
    private final List<Resource> sums = new ArrayList<>(3);

    private Charge(Resource size) {
      this.size = size;
    }
  }

  private final CapacityScheduler scheduler;

  private final Map<NodeId, Loan> byNode = new ConcurrentHashMap<>();
  private final Set<Loan> open = new LinkedHashSet<>();

  /** By partition, and then by the path of a queue at any level. */
  private final Map<String, Map<String, Resource>> sums = new HashMap<>();

  private volatile boolean any;

  Loans(CapacityScheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Whether anything is borrowed anywhere. Needs no lock. */
  boolean any() {
    return any;
  }

  Loan of(TrackedNode node) {
    return byNode.computeIfAbsent(node.node.getNodeID(), id -> new Loan(node, this));
  }

  /** Null if the node has never offered anything. Needs no lock. */
  @Nullable Loan find(NodeId node) {
    return byNode.get(node);
  }

  /** Whether anything is borrowed on a node. Needs no lock. */
  boolean isAnyOn(NodeId node) {
    Loan loan = any ? find(node) : null;
    return loan != null && loan.borrowed().getMemorySize() > 0;
  }

  boolean isBorrowed(RMContainer container) {
    Loan loan = any ? find(container.getAllocatedNode()) : null;
    return loan != null && loan.containers().contains(container);
  }

  /** The node has left the cluster. */
  void cancel(TrackedNode node) {
    Loan loan = byNode.remove(node.node.getNodeID());
    if (loan != null) {
      loan.cancel();
    }
  }

  Resource borrowedIn(String partition) {
    return borrowedBy(CapacitySchedulerConfiguration.ROOT, partition);
  }

  Resource borrowedBy(String queuePath, String partition) {
    return sums.getOrDefault(partition, Collections.emptyMap())
        .getOrDefault(queuePath, Resources.none());
  }

  /**
   * To be called when an application has moved to another queue, or a node to another partition.
   */
  void recount() {
    open.forEach(Loan::recount);
  }

  /** Has Hadoop {@code change} its table of nodes, whose sum and largest size must stay true. */
  void withTrueSizes(Runnable change) {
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
