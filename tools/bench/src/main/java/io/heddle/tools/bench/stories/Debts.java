package io.heddle.tools.bench.stories;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * Chooses victims for one wait, on paper. It takes only from queues that stay well above their
 * guarantee in what the wait lacks, so that no reading of Hadoop's shares would spare them.
 */
final class Debts {
  /** Twice the margin that Hadoop ignores by default. */
  private static final double WELL_ABOVE = 1.2;

  private final Stage stage;
  private final Wait wait;
  private final Limits limits;
  private Map<CSQueue, Resource> taken = new HashMap<>();

  Debts(Stage stage, Wait wait) {
    this.stage = stage;
    this.wait = wait;
    this.limits = new Limits(stage, wait, wait.label());
  }

  boolean anyTaken() {
    return !taken.isEmpty();
  }

  Resource takenFrom(CSQueue queue) {
    return taken.getOrDefault(queue, Resources.none());
  }

  /**
   * Moves containers from {@code candidates} into {@code room} until one more of the wait's fits.
   * If it cannot, it returns false, and no queue has lost anything.
   */
  boolean clear(Resource room, List<RMContainer> candidates) {
    Map<CSQueue, Resource> before = new HashMap<>(taken);
    for (RMContainer container : List.copyOf(candidates)) {
      List<Integer> lacking = lacking(room);
      CSQueue leaf = stage.scheduler().getQueue(container.getQueueName());
      if (!lacking.isEmpty() && leaf != null && mayTake(container, leaf, lacking)) {
        candidates.remove(container);
        Resources.addTo(room, container.getAllocatedResource());
        Limits.chain(leaf)
            .forEach(queue -> taken.merge(queue, container.getAllocatedResource(), Resources::add));
      }
    }
    if (!lacking(room).isEmpty()) {
      taken = before;
      return false;
    }
    return true;
  }

  private boolean mayTake(RMContainer container, CSQueue leaf, List<Integer> lacking) {
    List<CSQueue> theirs = Limits.chain(leaf);
    List<CSQueue> ours = Limits.chain(wait.job().queue());
    ours.removeAll(theirs);
    theirs.removeAll(Limits.chain(wait.job().queue()));
    return !container.isAMContainer()
        && !theirs.isEmpty()
        && ours.stream().allMatch(limits::isWithinGuarantee)
        && theirs.stream()
            .allMatch(
                queue -> !queue.getPreemptionDisabled() && staysAbove(queue, container, lacking));
  }

  private boolean staysAbove(CSQueue queue, RMContainer container, List<Integer> lacking) {
    Resource left = Resources.clone(queue.getQueueResourceUsage().getUsed(wait.label()));
    Resources.subtractFrom(left, queue.getQueueResourceUsage().getReserved(wait.label()));
    Resources.subtractFrom(left, takenFrom(queue));
    Resources.subtractFrom(left, container.getAllocatedResource());
    Resource guarantee = queue.getEffectiveCapacity(wait.label());
    return lacking.stream()
        .allMatch(type -> (double) of(left, type) >= WELL_ABOVE * (double) of(guarantee, type));
  }

  private List<Integer> lacking(Resource room) {
    List<Integer> types = new ArrayList<>();
    for (int type = 0; type < (stage.setup.hasGpus() ? room.getResources().length : 1); type++) {
      if (of(room, type) < of(wait.size(), type)) {
        types.add(type);
      }
    }
    return types;
  }

  private static long of(Resource amount, int type) {
    return amount.getResourceInformation(type).getValue();
  }
}
