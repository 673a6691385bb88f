package io.heddle.rm.config;

import static io.heddle.rm.config.PolicySettings.PREFIX;

import io.heddle.common.settings.Problem;
import io.heddle.common.settings.Setting;
import io.heddle.common.settings.SettingsReader;
import io.heddle.common.settings.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy;

/** Reads the keys under {@link PolicySettings#PREFIX}: Hadoop's, Heddle's and third parties'. */
final class PolicyReader {
  private static final String NAMES = "names";
  private static final String CLASS_SUFFIX = "." + PolicySettings.CLASS.key();
  private static final String SPREAD = PolicyDefinition.SPREAD_CLASS;
  private static final String PACK = PolicyDefinition.PACK_CLASS;
  private static final String STOCK = ResourceUsageMultiNodeLookupPolicy.class.getName();

  /** Hadoop gives the policy of this name its own class if none is set. */
  private static final String STOCK_NAME = "default";

  private final Map<String, String> values;
  private final List<String> resourceTypes;
  private final List<Problem> problems;

  /** Takes the values by key without the prefix. */
  PolicyReader(Map<String, String> values, List<String> resourceTypes, List<Problem> problems) {
    this.values = new TreeMap<>(values);
    this.resourceTypes = resourceTypes;
    this.problems = problems;
  }

  /**
   * The listed policies, in their order. Those that are defined but not listed are only checked.
   */
  Map<String, PolicyDefinition> read() {
    Set<String> listed = new LinkedHashSet<>();
    for (String name : values.getOrDefault(NAMES, "").split("[,\n]", -1)) {
      if (!name.trim().isEmpty()) {
        listed.add(name.trim());
      }
    }
    Map<String, PolicyDefinition> policies = new LinkedHashMap<>();
    groupByPolicy(listed).forEach((name, own) -> policies.put(name, readPolicy(name, own)));
    policies.keySet().retainAll(listed);
    return policies;
  }

  private Map<String, Map<String, String>> groupByPolicy(Set<String> listed) {
    Map<String, Map<String, String>> groups = new LinkedHashMap<>();
    listed.forEach(name -> groups.put(name, new HashMap<>()));
    for (String key : values.keySet()) {
      // Under a listed name, a deeper ".class" key is that policy's own business.
      if (key.endsWith(CLASS_SUFFIX) && !ownerOf(key, listed).isPresent()) {
        groups.put(key.substring(0, key.length() - CLASS_SUFFIX.length()), new HashMap<>());
      }
    }
    values.forEach(
        (key, value) -> {
          Optional<String> owner = ownerOf(key, groups.keySet());
          if (owner.isPresent()) {
            groups
                .computeIfAbsent(owner.get(), name -> new HashMap<>())
                .put(key.substring(owner.get().length() + 1), value);
          } else if (!key.equals(NAMES) && !key.startsWith(STOCK_NAME + ".")) {
            problems.add(new Problem(PREFIX + key, value, explainOrphan(key, groups.keySet())));
          }
        });
    return groups;
  }

  /** Names may contain dots, so a key belongs to the longest name that it starts with. */
  private static Optional<String> ownerOf(String key, Set<String> names) {
    return names.stream()
        .filter(name -> key.startsWith(name + "."))
        .max(Comparator.comparingInt(String::length));
  }

  private static String explainOrphan(String key, Set<String> names) {
    int dot = key.indexOf('.');
    Optional<String> meant =
        dot < 0
            ? Spelling.closest(key, Arrays.asList(NAMES))
            : Spelling.closest(key.substring(0, dot), names).map(name -> name + key.substring(dot));
    return "belongs to no policy; "
        + meant
            .map(spelling -> "did you mean " + PREFIX + spelling + "?")
            .orElse("a policy needs a .class key and a place in " + PREFIX + NAMES);
  }

  private PolicyDefinition readPolicy(String name, Map<String, String> own) {
    String className = own.getOrDefault(PolicySettings.CLASS.key(), "").trim();
    if (className.isEmpty() && name.equals(STOCK_NAME)) {
      className = STOCK;
    }
    boolean spread = className.equals(SPREAD);
    boolean pack = className.equals(PACK);
    List<Setting<?>> known = new ArrayList<>(PolicySettings.HADOOP);
    known.addAll(PolicySettings.of(className));
    if (!spread && !pack && !className.equals(STOCK) && !className.isEmpty()) {
      // A third party's policy may have keys of its own. Only the load guard's are Heddle's.
      own.keySet().removeIf(key -> !isAmong(key, known) && !isMeantForTheLoadGuard(key));
    }
    SettingsReader reader = new SettingsReader(PREFIX + name + ".", own, problems);
    if (className.isEmpty() || (!spread && !pack && className.startsWith("io.heddle.rm.policy."))) {
      reader.reject(
          PolicySettings.CLASS.key(),
          "must be " + SPREAD + ", " + PACK + " or another MultiNodeLookupPolicy");
    }
    reader.rejectUnknown(known);
    PolicyDefinition policy = new PolicyDefinition(name, className, reader);
    PolicySettings.faultsOf(policy.weights, resourceTypes)
        .forEach(fault -> reader.reject(PolicySettings.WEIGHTS.key(), fault));
    return policy;
  }

  private static boolean isMeantForTheLoadGuard(String key) {
    return Spelling.closest(key.split("\\.", -1)[0], Arrays.asList("load-guard")).isPresent();
  }

  private static boolean isAmong(String key, List<Setting<?>> settings) {
    return settings.stream().anyMatch(setting -> setting.key().equals(key));
  }
}
