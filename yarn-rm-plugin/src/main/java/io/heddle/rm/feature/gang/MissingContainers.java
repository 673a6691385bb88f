package io.heddle.rm.feature.gang;

import io.heddle.rm.engine.Ask;
import io.heddle.rm.placement.Request;
import io.heddle.rm.queues.Limits;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.ToIntBiFunction;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/** The containers that a gang still lacks: the first that its asks would be served. */
final class MissingContainers {
  /** How many of the gang the master has asked for, or has been granted. */
  final int asked;

  final Resource total = Resources.createResource(0, 0);
  final Set<String> partitions = new HashSet<>();
  private final FiCaSchedulerApp app;
  private final Map<Ask, Integer> counts = new LinkedHashMap<>();

  MissingContainers(Gang gang, List<Ask> asks) {
    this.app = gang.app;
    int found = gang.withheld().count();
    partitions.addAll(gang.withheld().partitions);
    for (Ask ask : asks) {
      int count = ask.isUpdate() ? 0 : Math.min(ask.wanted(), gang.size - found);
      if (count > 0) {
        counts.put(ask, count);
        found += count;
        partitions.add(ask.partition());
        Resources.addTo(total, Resources.multiply(ask.resource, count));
      }
    }
    this.asked = found;
  }

  Set<Ask> asks() {
    return counts.keySet();
  }

  /** The total of so many of each ask's containers. */
  Resource part(ToIntBiFunction<Ask, Integer> howMany) {
    Resource part = Resources.createResource(0, 0);
    counts.forEach(
        (ask, count) ->
            Resources.addTo(
                part, Resources.multiply(ask.resource, howMany.applyAsInt(ask, count))));
    return part;
  }

  /**
   * Why a partition's limits would never let it have them all but what runs {@code elsewhere}; null
   * if they might.
   */
  @Nullable String whyNever(Limits limits, Resource elsewhere) {
    Resource largest =
        counts.keySet().stream()
            .map(ask -> ask.resource)
            .reduce(Resources.none(), Resources::componentwiseMax);
    return total.equals(elsewhere)
        ? null
        : limits.whyNever(app, Resources.subtract(total, elsewhere), largest);
  }

  /**
   * Whether each size finds slots for itself and for all that are no smaller. That errs on the side
   * of yes, since a gang that is wrongly refused would wait for ever.
   *
   * @param hasSlots says whether there are so many for an ask
   */
  boolean fit(BiPredicate<Ask, Integer> hasSlots) {
    Set<List<Object>> counted = new HashSet<>();
    for (Map.Entry<Ask, Integer> one : counts.entrySet()) {
      Ask ask = one.getKey();
      boolean strict = !ask.relaxesTo(Request.ANYWHERE);
      if ((strict || counted.add(Arrays.asList(ask.resource, ask.partition())))
          && !hasSlots.test(ask, strict ? one.getValue() : noSmallerThan(ask))) {
        return false;
      }
    }
    return true;
  }

  private int noSmallerThan(Ask ask) {
    return counts.entrySet().stream()
        .filter(
            other ->
                other.getKey().partition().equals(ask.partition())
                    && Resources.fitsIn(ask.resource, other.getKey().resource))
        .mapToInt(Map.Entry::getValue)
        .sum();
  }
}
