package io.heddle.rm.config;

import io.heddle.common.settings.Problem;
import io.heddle.common.settings.SettingsReader;
import io.heddle.rm.score.LoadLimits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;

/** A named policy as configured. Two are equal when they rank alike, whatever their names. */
@InterfaceAudience.Private
public final class PolicyDefinition {
  public static final String SPREAD_CLASS = "io.heddle.rm.policy.SpreadPolicy";
  public static final String PACK_CLASS = "io.heddle.rm.policy.PackPolicy";

  private final String name;
  private final String className;
  private final long sortingIntervalMillis;
  final Map<String, Double> weights;
  private final double threshold;
  private final boolean keepsRoom;
  private final LoadLimits loadLimits;

  /** Reads the settings that a policy of this class has. */
  PolicyDefinition(String name, String className, SettingsReader reader) {
    this.name = name;
    this.className = className;
    sortingIntervalMillis = reader.get(PolicySettings.SORTING_INTERVAL);
    weights = isIndexed() ? reader.get(PolicySettings.WEIGHTS) : Collections.emptyMap();
    threshold =
        isPack() ? reader.get(PolicySettings.THRESHOLD) : PolicySettings.THRESHOLD.defaultValue();
    keepsRoom = className.equals(SPREAD_CLASS) && reader.get(PolicySettings.KEEP_ROOM);
    loadLimits =
        new LoadLimits(
            reader.get(PolicySettings.CPU_THRESHOLD),
            reader.get(PolicySettings.MEMORY_THRESHOLD),
            reader.get(PolicySettings.WARM_UP));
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
    return withDefaults(PolicyRule.SPREAD, SPREAD_CLASS);
  }

  public static PolicyDefinition defaultPack() {
    return withDefaults(PolicyRule.PACK, PACK_CLASS);
  }

  public static PolicyDefinition withDefaults(String name, String className) {
    return new PolicyDefinition(
        name, className, new SettingsReader("", Collections.emptyMap(), new ArrayList<>()));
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

  /** Whether this is one of Heddle's policies, which an index serves. */
  public boolean isIndexed() {
    return isPack() || className.equals(SPREAD_CLASS);
  }

  public boolean isPack() {
    return className.equals(PACK_CLASS);
  }

  /** The weights of the first {@code types} resource types. A type on its own needs none. */
  public double[] weights(int types) {
    return types == 1
        ? new double[] {1}
        : resourceTypes().stream()
            .limit(types)
            .mapToDouble(type -> weights.getOrDefault(type, 1.0))
            .toArray();
  }

  public double threshold() {
    return threshold;
  }

  public boolean keepsRoom() {
    return keepsRoom;
  }

  public LoadLimits loadLimits() {
    return loadLimits;
  }

  static List<String> resourceTypes() {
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
        && keepsRoom == that.keepsRoom
        && loadLimits.equals(that.loadLimits);
  }

  @Override
  public int hashCode() {
    return Objects.hash(
        className, sortingIntervalMillis, weights, threshold, keepsRoom, loadLimits);
  }

  @Override
  public String toString() {
    return name + " (" + className + ")";
  }
}
