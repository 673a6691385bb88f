package io.heddle.rm.config;

import io.heddle.common.settings.Setting;
import io.heddle.rm.score.LoadLimits;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;

/** The settings that sit beside a policy's {@code .class} key, or a queue's {@link PolicyRule}. */
@InterfaceAudience.Private
public final class PolicySettings {
  /** A policy's keys are this prefix, the policy's name, a dot, and a setting's key. */
  public static final String PREFIX = "yarn.scheduler.capacity.multi-node-sorting.policy.";

  private static final int LARGEST_WEIGHT = 1000;

  static final Setting<String> CLASS =
      Setting.of("class", "", "a class name", "Hadoop's key for the policy's class.", text -> text);

  static final Setting<Long> SORTING_INTERVAL =
      Setting.of(
          "sorting-interval.ms",
          "1000",
          "a number of milliseconds, 0 or more",
          "Hadoop's key for the time between two readings of all nodes.",
          text -> {
            long millis = text.startsWith("0x") ? Long.decode(text) : Long.parseLong(text);
            Setting.require(millis >= 0);
            return millis;
          });

  static final Setting<Map<String, Double>> WEIGHTS =
      Setting.of(
          "weights",
          "",
          "a list such as memory-mb=1,vcores=2,yarn.io/gpu=4, each type once, each weight from 0 to "
              + LARGEST_WEIGHT,
          "How much each resource type counts in the ranking. A type left out has weight 1.",
          PolicySettings::parseWeights);

  static final Setting<Double> THRESHOLD =
      Setting.share(
          "threshold",
          1.0,
          "The share of a node's memory and vcores to pack up to, while another node can take the"
              + " request within it.");

  static final Setting<Boolean> KEEP_ROOM =
      Setting.flag(
          "keep-room", true, "Whether Spread keeps room for the large sizes that it has seen.");

  static final Setting<Double> CPU_THRESHOLD = loadThreshold("cpu", "CPU");
  static final Setting<Double> MEMORY_THRESHOLD = loadThreshold("memory", "memory");

  static final Setting<Duration> WARM_UP =
      Setting.duration(
          "load-guard.warm-up",
          "15s",
          Duration.ZERO,
          Duration.ofHours(1),
          "How long a new container's full size is added to its node's measured load.");

  /** The settings of SpreadPolicy. */
  public static final List<Setting<?>> SPREAD = listOf(WEIGHTS, KEEP_ROOM);

  /** The settings of PackPolicy. */
  public static final List<Setting<?>> PACK = listOf(WEIGHTS, THRESHOLD);

  /** The settings of the load guard, which any policy may have. */
  public static final List<Setting<?>> LOAD_GUARD =
      listOf(CPU_THRESHOLD, MEMORY_THRESHOLD, WARM_UP);

  static final List<Setting<?>> HADOOP = listOf(CLASS, SORTING_INTERVAL);

  private PolicySettings() {}

  /** Heddle's settings for a policy of this class. */
  static List<Setting<?>> of(String className) {
    List<Setting<?>> settings = new ArrayList<>(LOAD_GUARD);
    if (className.equals(PolicyDefinition.PACK_CLASS)) {
      settings.addAll(0, PACK);
    } else if (className.equals(PolicyDefinition.SPREAD_CLASS)) {
      settings.addAll(0, SPREAD);
    }
    return settings;
  }

  /** What is wrong with weights in a cluster of these resource types. */
  static List<String> faultsOf(Map<String, Double> weights, List<String> resourceTypes) {
    List<String> faults = new ArrayList<>();
    for (String type : weights.keySet()) {
      if (!resourceTypes.contains(type)) {
        faults.add("'" + type + "' is not a resource type; the types are " + resourceTypes);
      }
    }
    if (resourceTypes.stream().allMatch(type -> weights.getOrDefault(type, 1.0) == 0)) {
      faults.add("at least one weight must be above 0");
    }
    return faults;
  }

  private static List<Setting<?>> listOf(Setting<?>... settings) {
    return Collections.unmodifiableList(Arrays.asList(settings));
  }

  private static Setting<Double> loadThreshold(String key, String resource) {
    return Setting.of(
        "load-guard." + key + "-threshold",
        "off",
        "off, or a number above 0 and up to 1",
        "Nodes whose measured " + resource + " use is over this share of the machine come last.",
        text -> text.equalsIgnoreCase("off") ? LoadLimits.OFF : Setting.parseShare(text));
  }

  private static Map<String, Double> parseWeights(String text) {
    Map<String, Double> weights = new LinkedHashMap<>();
    if (!text.isEmpty()) {
      for (String pair : text.split(",", -1)) {
        String[] parts = pair.split("=", -1);
        Setting.require(parts.length == 2);
        double weight = new BigDecimal(parts[1].trim()).doubleValue();
        Setting.require(weight >= 0 && weight <= LARGEST_WEIGHT);
        Setting.require(weights.put(parts[0].trim(), weight) == null);
      }
    }
    return Collections.unmodifiableMap(weights);
  }
}
