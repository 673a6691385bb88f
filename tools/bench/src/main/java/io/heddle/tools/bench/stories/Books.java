package io.heddle.tools.bench.stories;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;

/** Holds the amounts of queues and nodes against their containers and asks. */
final class Books {
  private record Entry(String queue, String kind, String partition) {}

  private final Stage stage;
  private final Check check;
  private final Map<Entry, Long> expected = new HashMap<>();

  private Books(Stage stage, Check check) {
    this.stage = stage;
    this.check = check;
  }

  static void addUp(Stage stage) {
    Books books = new Books(stage, Check.BOOKS_ADD_UP);
    for (SchedulerApplication<FiCaSchedulerApp> app :
        stage.scheduler().getSchedulerApplications().values()) {
      if (app.getCurrentAppAttempt() != null) {
        books.expect(app.getCurrentAppAttempt());
      }
    }
    books.compareQueues();
    stage.scheduler().getAllNodes().forEach(books::compare);
  }

  /** No story gives a parent more such queues than its template leaves room for. */
  static void newQueuesHaveGuarantees(Stage stage) {
    for (Job job : stage.liveJobs()) {
      CSQueue parent = job.queue().getParent();
      if (stage.setup.isOn(parent.getQueuePath() + ".auto-create-child-queue.enabled")
          && parent.getEffectiveCapacity("").getMemorySize() > 0
          && job.queue().getEffectiveCapacity("").getMemorySize() == 0) {
        stage.ledger.fail(
            Check.NEW_QUEUES_HAVE_GUARANTEES,
            "%s is guaranteed nothing",
            job.queue().getQueuePath());
      }
    }
  }

  /** For when every job has ended, and the nodes have confirmed that. */
  static void endAtZero(Stage stage) {
    new Books(stage, Check.BOOKS_END_AT_ZERO).compareQueues();
    for (SchedulerNode node : stage.scheduler().getAllNodes()) {
      if (node.getAllocatedResource().getMemorySize() != 0 || node.getReservedContainer() != null) {
        stage.ledger.fail(
            Check.BOOKS_END_AT_ZERO,
            "%s has %s allocated, and the reservation %s",
            stage.fleet.host(node.getNodeID()).name,
            node.getAllocatedResource(),
            node.getReservedContainer());
      }
    }
    QueueMetrics root = stage.scheduler().getRootQueueMetrics();
    if (root.getAllocatedMB() != 0 || root.getPendingMB() != 0 || root.getReservedMB() != 0) {
      stage.ledger.fail(
          Check.METRICS_END_AT_ZERO,
          "the root has AllocatedMB %d, PendingMB %d and ReservedMB %d",
          root.getAllocatedMB(),
          root.getPendingMB(),
          root.getReservedMB());
    }
  }

  private void expect(FiCaSchedulerApp app) {
    CSQueue leaf = (CSQueue) app.getQueue();
    for (RMContainer container : app.getLiveContainers()) {
      add(leaf, "used", partitionOf(container), container.getAllocatedResource());
    }
    for (RMContainer reservation : app.getReservedContainers()) {
      add(leaf, "used", partitionOf(reservation), reservation.getReservedResource());
      add(leaf, "reserved", partitionOf(reservation), reservation.getReservedResource());
    }
    app.getTotalPendingRequestsPerPartition()
        .forEach((partition, pending) -> add(leaf, "pending", partition, pending));
  }

  /** A reservation that has moved still gives its first node as its id. */
  private String partitionOf(RMContainer container) {
    SchedulerNode node = stage.scheduler().getNode(container.getAllocatedNode());
    return node == null ? "a node that has left" : node.getPartition();
  }

  private void add(CSQueue leaf, String kind, String partition, Resource amount) {
    for (CSQueue queue = leaf; queue != null; queue = queue.getParent()) {
      expected.merge(
          new Entry(queue.getQueuePath(), kind, partition), amount.getMemorySize(), Long::sum);
    }
  }

  private void compareQueues() {
    Set<String> partitions =
        new TreeSet<>(stage.cluster.context().getNodeLabelManager().getClusterNodeLabelNames());
    partitions.add("");
    // What a rule holds back need not count as pending.
    boolean discounts = stage.liveJobs().stream().anyMatch(job -> new Rules(stage, job).any());
    List<CSQueue> queues = new ArrayList<>(List.of(stage.scheduler().getRootQueue()));
    for (int i = 0; i < queues.size(); i++) {
      CSQueue queue = queues.get(i);
      String path = queue.getQueuePath();
      ResourceUsage usage = queue.getQueueResourceUsage();
      for (String partition : partitions) {
        compare(new Entry(path, "used", partition), usage.getUsed(partition), false);
        compare(new Entry(path, "reserved", partition), usage.getReserved(partition), false);
        compare(new Entry(path, "pending", partition), usage.getPending(partition), discounts);
      }
      if (queue.getChildQueues() != null) {
        queues.addAll(queue.getChildQueues());
      }
    }
  }

  private void compare(Entry entry, Resource booked, boolean mayBeLess) {
    long sum = expected.getOrDefault(entry, 0L);
    long mb = booked.getMemorySize();
    if (mb > sum || mb < (mayBeLess ? 0 : sum)) {
      stage.ledger.fail(
          check,
          "%s has %d MB %s in partition '%s', and its jobs have %d",
          entry.queue(),
          mb,
          entry.kind(),
          entry.partition(),
          sum);
    }
  }

  private void compare(SchedulerNode node) {
    Resource sum = Resource.newInstance(0, 0);
    node.getCopiedListOfRunningContainers()
        .forEach(container -> Resources.addTo(sum, container.getAllocatedResource()));
    // Lazy preemption hands a victim's room on before the node has stopped it. So does a release
    // before the node has reported the launch, and a restart then brings the container back.
    Resource running =
        node.getCopiedListOfRunningContainers().stream()
            .filter(
                container ->
                    !container.completed()
                        && !stage.ledger.released.contains(container.getContainerId()))
            .map(RMContainer::getAllocatedResource)
            .reduce(Resources.none(), Resources::add);
    Fleet.Host host = stage.fleet.host(node.getNodeID());
    boolean overfull =
        !stage.setup.lends()
            && node.getRMNode().getState() == NodeState.RUNNING
            && !stage.scheduler().getResourceCalculator().fitsIn(running, host.node.capacity());
    if (overfull || !sum.equals(node.getAllocatedResource())) {
      stage.ledger.fail(
          check,
          "%s of %s has %s allocated, and its containers have %s",
          host.name,
          host.node.capacity(),
          node.getAllocatedResource(),
          sum);
    }
  }
}
