package io.heddle.rm.config;

import io.heddle.common.settings.Problem;
import io.heddle.common.settings.Setting;
import io.heddle.common.settings.SettingsReader;
import io.heddle.rm.placement.Rule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * The rule by which a queue chooses Spread or Pack, and the rules that give that policy's settings.
 * Unlike Hadoop's keys, they name no class, so the stock scheduler can start with them in place.
 */
@InterfaceAudience.Private
public final class PolicyRule {
  static final String SPREAD = "spread";
  static final String PACK = "pack";
  private static final String NONE = "none";

  public static final Rule<String> POLICY =
      Rule.queueOnly(
          Setting.of(
              "policy",
              NONE,
              "spread, pack or none",
              "Which policy chooses the nodes for a queue's containers.",
              text -> {
                Setting.require(Stream.of(SPREAD, PACK, NONE).anyMatch(text::equalsIgnoreCase));
                return text.toLowerCase(Locale.ROOT);
              }));

  /** What the names of the rules for the policy's settings start with. */
  public static final String SETTINGS = POLICY.name() + ".";

  /** Not a {@link Schema}, since that class reads this one while it is being initialised. */
  static final List<Rule<?>> ALL =
      Stream.concat(
              Stream.of(POLICY),
              Stream.of(PolicySettings.SPREAD, PolicySettings.PACK, PolicySettings.LOAD_GUARD)
                  .flatMap(List::stream)
                  .distinct()
                  .map(setting -> Rule.queueOnly(setting.under(SETTINGS))))
          .collect(Collectors.toList());

  private PolicyRule() {}

  /** Whether a rule's full key is one of these. */
  public static boolean isOwn(String key) {
    return ALL.stream().anyMatch(rule -> key.endsWith("." + Rule.PREFIX + rule.name()));
  }

  /** The policy that a rule's value names; empty for none. */
  public static String nameIn(String value) {
    String name = value.trim().toLowerCase(Locale.ROOT);
    return name.equals(NONE) ? "" : name;
  }

  /** The policy of this name, with those of a queue's settings that it has. */
  static PolicyDefinition define(String name, Map<String, Map.Entry<String, String>> inForce) {
    Map<String, String> values = new TreeMap<>();
    settingsFor(name, inForce).forEach((setting, set) -> values.put(setting, set.getValue()));
    return new PolicyDefinition(
        name, classOf(name), new SettingsReader("", values, new ArrayList<>()));
  }

  /** Those of a queue's rules that a policy reads, by the names of its settings. */
  static Map<String, Map.Entry<String, String>> settingsFor(
      String name, Map<String, Map.Entry<String, String>> inForce) {
    Map<String, Map.Entry<String, String>> read = new TreeMap<>();
    for (Setting<?> setting : PolicySettings.of(classOf(name))) {
      read.compute(setting.key(), (key, none) -> inForce.get(SETTINGS + key));
    }
    return read;
  }

  private static String classOf(String name) {
    return name.equals(PACK) ? PolicyDefinition.PACK_CLASS : PolicyDefinition.SPREAD_CLASS;
  }

  /** Reports the weights that do not suit a cluster's resource types. */
  public static void checkWeights(
      QueuePlacementRules rules, List<String> resourceTypes, List<Problem> problems) {
    String weights = PolicySettings.WEIGHTS.key();
    rules
        .valuesOf(SETTINGS + weights)
        .forEach(
            (key, value) -> {
              String prefix = key.substring(0, key.length() - weights.length());
              Map<String, Double> read =
                  new SettingsReader(
                          prefix, Collections.singletonMap(weights, value), new ArrayList<>())
                      .get(PolicySettings.WEIGHTS);
              PolicySettings.faultsOf(read, resourceTypes)
                  .forEach(fault -> problems.add(new Problem(key, value, fault)));
            });
  }
}
