package io.heddle.tools.replay;

import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.PREFIX;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.VirtualClock;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Size;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.util.StringUtils;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.ManagedParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy;
import org.jspecify.annotations.Nullable;

/** The leaf queues that a history's jobs land in, after the site's mappings and templates. */
public final class Leaves {
  private static final String NO_LABEL = "";

  /**
   * A leaf, and its limits.
   *
   * @param userLimitFactor negative where there is none
   * @param masterShare its maximum-am-resource-percent
   * @param labelled whether its jobs run on nodes with a label, by default or for want of a share
   *     of the others
   */
  public record Leaf(
      SiteQueue queue,
      double userLimitFactor,
      double masterShare,
      boolean fair,
      boolean labelled) {}

  private final Site site;
  private final Map<String, Leaf> byPath = new TreeMap<>();
  private final Map<List<String>, Leaf> bySubmitter = new HashMap<>();

  private Leaves(Site site) {
    this.site = site;
  }

  /** Asks a ResourceManager of its own. */
  public static Leaves of(History history, Site site) throws BadInputException {
    Leaves leaves = new Leaves(site);
    try (SimCluster cluster = ReplayCluster.start(site, Scheme.STOCK, new VirtualClock())) {
      Masters masters = new Masters(cluster, site);
      Map<List<String>, CSQueue> found = new HashMap<>();
      for (Job job : history.jobs()) {
        if (!found.containsKey(submitter(job.owner()))) {
          found.put(submitter(job.owner()), masters.queueOf(job));
        }
      }
      // Only now, since each queue that is created takes from its siblings' guarantees.
      found.forEach(
          (submitter, queue) ->
              leaves.bySubmitter.put(
                  submitter,
                  leaves.byPath.computeIfAbsent(queue.getQueuePath(), path -> leaves.read(queue))));
    }
    return leaves;
  }

  private static List<String> submitter(Job.Owner owner) {
    return List.of(owner.queue(), owner.user());
  }

  /** Returns the leaves in the order of their paths. */
  public List<Leaf> all() {
    return List.copyOf(byPath.values());
  }

  public Leaf leafOf(Job.Owner owner) {
    return Objects.requireNonNull(bySubmitter.get(submitter(owner)));
  }

  private Leaf read(CSQueue leaf) {
    return new Leaf(
        describe(leaf, "leaf"),
        (Float) Masters.get(leaf, "getUserLimitFactor"),
        leaf.getQueueCapacities().getMaxAMResourcePercentage(NO_LABEL),
        Masters.get(leaf, "getOrderingPolicy") instanceof FairOrderingPolicy,
        isLabelled(leaf));
  }

  private boolean isLabelled(CSQueue leaf) {
    String label = leaf.getDefaultNodeLabelExpression();
    Pattern share =
        Pattern.compile(
            Pattern.quote(PREFIX + leaf.getQueuePath())
                + "\\.accessible-node-labels\\.[^.]+\\.capacity");
    return (label != null && !label.isBlank())
        || (leaf.getEffectiveCapacity(NO_LABEL).getMemorySize() == 0
            && site.settings().keySet().stream().anyMatch(share.asMatchPredicate()));
  }

  private SiteQueue describe(CSQueue queue, String kind) {
    CSQueue parent = queue.getParent();
    return new SiteQueue(
        queue.getQueuePath(),
        parent == null ? null : describe(parent, "parent"),
        templateOf(queue, kind),
        counted(queue.getEffectiveCapacity(NO_LABEL)),
        counted(queue.getEffectiveMaxCapacity(NO_LABEL)));
  }

  private @Nullable String templateOf(CSQueue queue, String kind) {
    if (isDeclared(queue)) {
      return null;
    }
    return PREFIX
        + pattern(queue.getParent())
        + (queue.getParent() instanceof ManagedParentQueue
            ? ".leaf-queue-template."
            : ".auto-queue-creation-v2." + kind + "-template.");
  }

  /** Returns a queue's path, with a star for each part that was created on demand. */
  private String pattern(CSQueue queue) {
    return isDeclared(queue) ? queue.getQueuePath() : pattern(queue.getParent()) + ".*";
  }

  private boolean isDeclared(CSQueue queue) {
    CSQueue parent = queue.getParent();
    return parent == null
        || StringUtils.getTrimmedStringCollection(
                site.settings().get(PREFIX + parent.getQueuePath() + ".queues"))
            .contains(queue.getQueueShortName());
  }

  private Size counted(Resource resource) {
    return new Size(
        site.types().stream().collect(Collectors.toMap(type -> type, resource::getResourceValue)));
  }
}
