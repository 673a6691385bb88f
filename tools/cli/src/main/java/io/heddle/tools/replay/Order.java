package io.heddle.tools.replay;

import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import java.util.List;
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

  private final String value;

  Order(String value) {
    this.value = value;
  }

  /** Returns the settings that give these leaves this order. The rule is set for all queues. */
  public Map<String, String> settingsFor(List<Leaves.Leaf> leaves, Site site) {
    if (this == LEAST_WORK) {
      return Map.of(CapacitySchedulerConfiguration.PREFIX + "root" + RULE, value);
    }
    Map<String, String> settings = new TreeMap<>();
    for (Leaves.Leaf leaf : leaves) {
      settings.put(leaf.queue().keyOf("ordering-policy", site.settings()), value);
    }
    return settings;
  }

  /** Returns a site on which all of a history's queues have this order, whatever they had. */
  public Site imposeOn(Site site, History history) throws BadInputException {
    Map<String, String> settings = new TreeMap<>(site.settings());
    settings.keySet().removeIf(key -> key.endsWith(RULE));
    return new Site(site.nodes(), settings, site.queues())
        .with(settingsFor(this == LEAST_WORK ? List.of() : Leaves.of(history, site).all(), site));
  }

  @Override
  public String toString() {
    return value;
  }
}
