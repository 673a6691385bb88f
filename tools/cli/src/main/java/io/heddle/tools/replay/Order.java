package io.heddle.tools.replay;

import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** The order in which a leaf serves its applications. */
public enum Order {
  FIFO("fifo"),
  FAIR("fair"),
  /** Heddle's rule, which the stock scheduler ignores. */
  LEAST_WORK("least-work");

  private static final String RULE = ".heddle.order";

  /** The key of Heddle's rule that every queue inherits. */
  public static final String RULE_OF_ROOT = CapacitySchedulerConfiguration.PREFIX + "root" + RULE;

  private final String value;

  Order(String value) {
    this.value = value;
  }

  /** Returns the key that gives a leaf one of Hadoop's orders. */
  private static String policyKeyOf(Leaves.Leaf leaf, Site site) {
    return leaf.queue().keyOf(CapacitySchedulerConfiguration.ORDERING_POLICY, site.settings());
  }

  /** Returns a site on which all of a history's queues have this order, whatever they had. */
  public Site imposeOn(Site site, History history) throws BadInputException {
    Map<String, String> settings = new TreeMap<>(site.settings());
    settings.keySet().removeIf(key -> key.endsWith(RULE));
    if (this == LEAST_WORK) {
      settings.put(RULE_OF_ROOT, value);
    } else {
      Leaves.of(history, site).all().forEach(leaf -> settings.put(policyKeyOf(leaf, site), value));
    }
    return site.withSettings(settings);
  }

  @Override
  public String toString() {
    return value;
  }
}
