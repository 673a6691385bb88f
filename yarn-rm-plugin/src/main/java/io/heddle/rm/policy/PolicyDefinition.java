package io.heddle.rm.policy;

import io.heddle.rm.index.Scorer;
import io.heddle.rm.score.LoadLimits;
import io.heddle.rm.score.PackScorer;
import io.heddle.rm.score.SpreadScorer;
import io.heddle.rm.settings.Problem;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;

/** A named policy as configured. Two are equal when they rank alike, whatever their names. */
@InterfaceAudience.Private
public final class PolicyDefinition {
  private final String name;
  private final String className;
  private final long sortingIntervalMillis;
  private final Map<String, Double> weights;
  private final double threshold;
  private final LoadLimits loadLimits;

  PolicyDefinition(
      String name,
      String className,
      long sortingIntervalMillis,
      Map<String, Double> weights,
      double threshold,
      LoadLimits loadLimits) {
    this.name = name;
    this.className = className;
    this.sortingIntervalMillis = sortingIntervalMillis;
    this.weights = weights;
    this.threshold = threshold;
    this.loadLimits = loadLimits;
  }

  /**
   * Reads the policies that the scheduler's configuration lists, by name. Everything wrong with
   * them is added to {@code problems}, and then the result is not fit for use.
   */
  public static Map<String, PolicyDefinition> readAll(Configuration conf, List<Problem> problems) {
    return readAll(conf, resourceTypes(), problems);
  }

  /** Likewise, for a cluster whose resource types are not those of this process. */
  public static Map<String, PolicyDefinition> readAll(
      Configuration conf, List<String> resourceTypes, List<Problem> problems) {
    return new PolicyReader(conf.getPropsWithPrefix(PolicySettings.PREFIX), resourceTypes, problems)
        .read();
  }

  /** The policy of a queue that names none. */
  public static PolicyDefinition defaultSpread() {
    return withDefaults("spread", SpreadPolicy.class.getName());
  }

  static PolicyDefinition withDefaults(String name, String className) {
    return new PolicyDefinition(
        name,
        className,
        PolicySettings.SORTING_INTERVAL.defaultValue(),
        PolicySettings.WEIGHTS.defaultValue(),
        PolicySettings.THRESHOLD.defaultValue(),
        new LoadLimits(
            PolicySettings.CPU_THRESHOLD.defaultValue(),
            PolicySettings.MEMORY_THRESHOLD.defaultValue(),
            PolicySettings.WARM_UP.defaultValue()));
  }

  public String name() {
    return name;
  }

  public String className() {
    return className;
  }

  public long sortingIntervalMillis() {
    return sortingIntervalMillis;
  }

  /** Whether this is one of Heddle's policies, which {@link #newRanking} serves. */
  public boolean isIndexed() {
    return isPack() || className.equals(SpreadPolicy.class.getName());
  }

  /** An empty ranking for one partition. It counts the types that the calculator counts. */
  public <N extends SchedulerNode> RankedNodes<N> newRanking(ResourceCalculator calculator) {
    if (!isIndexed()) {
      throw new IllegalStateException(className + " keeps its own order");
    }
    List<String> types = resourceTypes();
    double[] byType =
        calculator instanceof DefaultResourceCalculator
            ? new double[] {1}
            : types.stream().mapToDouble(type -> weights.getOrDefault(type, 1.0)).toArray();
    Scorer scorer = isPack() ? new PackScorer(byType, threshold) : new SpreadScorer(byType);
    return new RankedNodes<>(byType.length, scorer, newLoadGuard());
  }

  /** Applies this policy's load guard to an order that someone else's policy made. */
  public <N extends SchedulerNode> Iterator<N> guard(Iterator<N> order) {
    return loadLimits.isOn() ? new DeferringIterator<>(order, newLoadGuard()::isOverloaded) : order;
  }

  private LoadGuard newLoadGuard() {
    // Containers are stamped with the wall clock.
    return new LoadGuard(loadLimits, System::currentTimeMillis);
  }

  private boolean isPack() {
    return className.equals(PackPolicy.class.getName());
  }

  private static List<String> resourceTypes() {
    return Arrays.stream(ResourceUtils.getResourceTypesArray())
        .map(ResourceInformation::getName)
        .collect(Collectors.toList());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof PolicyDefinition)) {
      return false;
    }
    PolicyDefinition that = (PolicyDefinition) other;
    return className.equals(that.className)
        && sortingIntervalMillis == that.sortingIntervalMillis
        && weights.equals(that.weights)
        && threshold == that.threshold
        && loadLimits.equals(that.loadLimits);
  }

  @Override
  public int hashCode() {
    return Objects.hash(className, sortingIntervalMillis, weights, threshold, loadLimits);
  }

  @Override
  public String toString() {
    return name + " (" + className + ")";
  }
}
