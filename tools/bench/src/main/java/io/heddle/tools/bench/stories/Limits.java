package io.heddle.tools.bench.stories;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueResourceQuotas;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * What the limits of its queues and its user say to a wait in one partition. Hadoop's own sums have
 * corners, so each answer errs on one side: "allow" means surely, and so does "forbid".
 */
final class Limits {
  private final Stage stage;
  private final Wait wait;
  private final String partition;
  private final CSQueue leaf;

  /**
   * What the wait needs, less the reservations and gathered room that it is charged for already.
   */
  private final Resource growth;

  Limits(Stage stage, Wait wait, String partition) {
    this.stage = stage;
    this.wait = wait;
    this.partition = partition;
    this.leaf = wait.job().queue();
    this.growth = Resources.multiply(wait.size(), wait.together());
    for (RMContainer container : wait.job().inScheduler().getLiveContainers()) {
      if (container.getState() == RMContainerState.ALLOCATED && isHere(container)) {
        Resources.subtractFrom(growth, container.getAllocatedResource());
      }
    }
    wait.job().inScheduler().getReservedContainers().stream()
        .filter(one -> isHere(one) && one.getReservedResource().equals(wait.size()))
        .limit(wait.together())
        .forEach(one -> Resources.subtractFrom(growth, one.getReservedResource()));
  }

  /** A queue and those above it, the root last. */
  static List<CSQueue> chain(CSQueue leaf) {
    List<CSQueue> chain = new ArrayList<>();
    for (CSQueue queue = leaf; queue != null; queue = queue.getParent()) {
      chain.add(queue);
    }
    return chain;
  }

  /** Whether a queue, or one above it, holds more than it may of a partition that is not shared. */
  static boolean isOverMaximum(Stage stage, CSQueue leaf) {
    for (CSQueue queue : chain(leaf)) {
      for (String partition : stage.scheduler().getRootQueue().getNodeLabelsForQueue()) {
        if (!stage.fleet.isShared(partition)
            && !stage
                .scheduler()
                .getResourceCalculator()
                .fitsIn(
                    queue.getQueueResourceUsage().getUsed(partition),
                    queue.getEffectiveMaxCapacity(partition))) {
          return true;
        }
      }
    }
    return false;
  }

  boolean allow() {
    return allowUser() && chain(leaf).stream().allMatch(queue -> allow(queue, Resources.none()));
  }

  /** Whether a queue's maximum would allow it once {@code freed} has left that queue. */
  boolean allow(CSQueue queue, Resource freed) {
    Resource most = isGuest() ? size() : queue.getEffectiveMaxCapacity(partition);
    return fits(Resources.subtract(grown(queue), freed), roundedDown(most));
  }

  boolean isWithinGuarantee(CSQueue queue) {
    return fits(grown(queue), roundedDown(queue.getEffectiveCapacity(partition)));
  }

  /** Whether the job is admitted, and its user stays within the least limit that it may have. */
  boolean allowUser() {
    if (user().getPendingApplications() > 0) {
      return false;
    }
    Resource after = Resources.add(user().getUsed(partition), growth);
    Resource guarantee = leaf.getEffectiveCapacity(partition);
    double weight = Math.min(1, weight());
    Resource most = factor() < 0 ? leaf.getEffectiveMaxCapacity(partition) : guarantee;
    if (!fits(after, Resources.multiply(isGuest() ? size() : most, weight * factorOr1()))) {
      return false;
    }
    double share = weight * setting("minimum-user-limit-percent", 100) / 100;
    Resource shared = Resources.componentwiseMax(guarantee, used(leaf));
    return share >= 1 || isAlone() || fits(after, Resources.multiply(shared, share));
  }

  /** Whether its user could not have it even if no one else wanted anything. */
  boolean forbidUser() {
    // Hadoop lets a user who is at the limit have one more, and rounds the limit up twice.
    long slack = wait.size().getMemorySize() + 3 * minimum().getMemorySize();
    long guarantee = leaf.getEffectiveCapacity(partition).getMemorySize();
    return factor() > 0
        && guarantee > 0
        && !stage.setup.hasGpus()
        && wait.size().getMemorySize() * wait.together() - slack
            > Math.max(guarantee, minimum().getMemorySize()) * factor() * weight();
  }

  /** Whether a maximum of its own queue, below the partition's size, leaves too little for it. */
  boolean forbidLeaf() {
    long most = leaf.getEffectiveMaxCapacity(partition).getMemorySize();
    return most < size().getMemorySize()
        && !stage.setup.hasGpus()
        && grown(leaf).getMemorySize() > most;
  }

  /**
   * If it would pass a maximum or a user's limit that follows from a configured amount: its queue,
   * and those above whose maximum is one. Their children share what that leaves. Where several
   * types count, Hadoop may allow that on a cluster of another shape.
   */
  Stream<CSQueue> amountsPassed() {
    double least = setting("minimum-user-limit-percent", 100) / 100;
    double factor = factor() < 0 ? Double.MAX_VALUE : factor();
    factor = least < 1 && !isAlone() ? Math.min(least, factor) : factor;
    Resource beforeLast =
        Resources.subtract(Resources.add(user().getUsed(partition), growth), wait.size());
    QueueResourceQuotas own = leaf.getQueueResourceQuotas();
    boolean asUser =
        passes(beforeLast, own.getConfiguredMinResource(partition), factor * weight())
            || passes(beforeLast, own.getConfiguredMaxResource(partition), weight());
    boolean passes =
        asUser
            || chain(leaf).stream().anyMatch(queue -> passes(grown(queue), fixedMaximum(queue), 1));
    return chain(leaf).stream()
        .filter(
            queue ->
                passes
                    && (queue.equals(leaf)
                        || (queue.getParent() != null && fixedMaximum(queue).getMemorySize() > 0)));
  }

  private Resource fixedMaximum(CSQueue queue) {
    return queue.getQueueResourceQuotas().getConfiguredMaxResource(partition);
  }

  /** An amount of 0 is not set. */
  private boolean passes(Resource held, Resource amount, double times) {
    return Stream.of(wait.size().getResources())
        .filter(type -> type.getValue() > 0)
        .map(ResourceInformation::getName)
        .anyMatch(
            type ->
                amount.getResourceValue(type) > 0
                    && (double) held.getResourceValue(type)
                        > (double) amount.getResourceValue(type) * times);
  }

  /** Whether no other user waits in its queue. */
  private boolean isAlone() {
    return Wait.all(stage).stream()
        .map(Wait::job)
        .noneMatch(job -> job.queue().equals(leaf) && !job.user().equals(wait.job().user()));
  }

  /** Whether it has no label, and would use a non-exclusive partition. */
  private boolean isGuest() {
    return !partition.equals(wait.label());
  }

  private boolean isHere(RMContainer container) {
    return stage.scheduler().getNode(container.getAllocatedNode()).getPartition().equals(partition);
  }

  private Resource size() {
    return stage
        .cluster
        .context()
        .getNodeLabelManager()
        .getResourceByLabel(partition, stage.scheduler().getClusterResource());
  }

  private Resource used(CSQueue queue) {
    return queue.getQueueResourceUsage().getUsed(partition);
  }

  private Resource grown(CSQueue queue) {
    return Resources.add(used(queue), growth);
  }

  private UsersManager.User user() {
    return ((UsersManager) leaf.getAbstractUsersManager()).getUser(wait.job().user());
  }

  private double weight() {
    return setting("user-settings." + wait.job().user() + ".weight", 1);
  }

  /** Negative if there is none, as in a queue that was created on demand by weight. */
  private double factor() {
    boolean flexible =
        stage.setup.get(leaf.getQueuePath() + ".capacity", "").isEmpty()
            && !stage.setup.isOn(
                Setup.parentOf(leaf.getQueuePath()) + ".auto-create-child-queue.enabled")
            && !leaf.getQueuePath().equals("root.default");
    return setting("user-limit-factor", flexible ? -1 : 1);
  }

  private double factorOr1() {
    return isGuest() || factor() < 0 ? 1 : factor();
  }

  private double setting(String key, double otherwise) {
    String value = stage.setup.ofQueue(leaf.getQueuePath(), true, key);
    return value.isEmpty() ? otherwise : Double.parseDouble(value);
  }

  private Resource minimum() {
    return stage.scheduler().getMinimumResourceCapability();
  }

  private Resource roundedDown(Resource amount) {
    return Resources.roundDown(stage.scheduler().getResourceCalculator(), amount, minimum());
  }

  private boolean fits(Resource amount, Resource room) {
    return stage.scheduler().getResourceCalculator().fitsIn(amount, room);
  }
}
