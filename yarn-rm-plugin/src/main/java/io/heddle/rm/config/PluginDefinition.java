package io.heddle.rm.config;

import io.heddle.common.settings.Problem;
import io.heddle.common.settings.Setting;
import io.heddle.common.settings.SettingsReader;
import io.heddle.common.settings.Spelling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.util.StringUtils;
import org.jspecify.annotations.Nullable;

/** An operator's placement rule as configured. */
@InterfaceAudience.Private
public final class PluginDefinition {
  /** A plugin's keys are this prefix, the plugin's name, a dot, and a key. */
  public static final String PREFIX = "heddle.scheduler.plugins.";

  private static final String CLASS = "class";

  static final Setting<List<String>> NAMES =
      Setting.of(
          "plugins",
          "",
          "a list of names, made of letters, digits, - and _",
          "The placement rules of your own that are in force.",
          text -> list(text, "[\\w-]+"));

  private static final Setting<List<String>> QUEUES =
      Setting.of(
          "queues",
          "root",
          "a list of full queue paths, such as root.etl,root.ml",
          "The queues that a plugin applies to, with all below them.",
          text -> list(text, "root(\\.[^.]+)*"));

  private final String name;
  private final String className;
  private final List<String> queues;
  private final Map<String, String> settings;

  private PluginDefinition(String name, Map<String, String> own, List<Problem> problems) {
    SettingsReader reader = new SettingsReader(PREFIX + name + ".", own, problems);
    this.name = name;
    this.className = own.getOrDefault(CLASS, "").trim();
    this.queues = reader.get(QUEUES);
    if (className.isEmpty()) {
      reader.reject(CLASS, "must name a class that implements NodeFilter or NodeScorer");
    }
    Map<String, String> rest = new TreeMap<>(own);
    rest.remove(CLASS);
    rest.remove(QUEUES.key());
    rest.replaceAll((key, value) -> value.trim());
    this.settings = Collections.unmodifiableMap(rest);
  }

  /** Reads the listed plugins from the keys under {@link #PREFIX}. Others may stay defined. */
  static List<PluginDefinition> readAll(
      List<String> names, Map<String, String> keys, List<Problem> problems) {
    Map<String, Map<String, String>> byName = new LinkedHashMap<>();
    names.forEach(name -> byName.put(name, new HashMap<>()));
    for (Map.Entry<String, String> entry : new TreeMap<>(keys).entrySet()) {
      String[] parts = entry.getKey().split("\\.", 2);
      Map<String, String> own = byName.get(parts[0]);
      if (own != null && parts.length == 2) {
        own.put(parts[1], entry.getValue());
      } else if (parts.length == 1 || !keys.containsKey(parts[0] + "." + CLASS)) {
        String hint =
            Spelling.closest(parts[0], names)
                .map(
                    meant ->
                        "did you mean "
                            + PREFIX
                            + meant
                            + "."
                            + (parts.length == 2 ? parts[1] : CLASS)
                            + "?")
                .orElse(
                    "a plugin needs a .class key and a place in "
                        + SchedulerSettings.PREFIX
                        + NAMES.key());
        problems.add(
            new Problem(
                PREFIX + entry.getKey(), entry.getValue(), "belongs to no plugin; " + hint));
      }
    }
    List<PluginDefinition> plugins = new ArrayList<>();
    byName.forEach((name, own) -> plugins.add(new PluginDefinition(name, own, problems)));
    return Collections.unmodifiableList(plugins);
  }

  private static List<String> list(String text, String pattern) {
    List<String> items = Arrays.asList(StringUtils.getTrimmedStrings(text));
    Setting.require(items.stream().allMatch(item -> item.matches(pattern)));
    return items;
  }

  public String name() {
    return name;
  }

  public String className() {
    return className;
  }

  /** The keys that are the plugin's own, without their prefix. */
  public Map<String, String> settings() {
    return settings;
  }

  public boolean appliesTo(String queuePath) {
    return queues.stream().anyMatch(queue -> (queuePath + ".").startsWith(queue + "."));
  }

  /** A problem with the plugin's class. */
  public Problem problem(String message) {
    return new Problem(PREFIX + name + "." + CLASS, className, message);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof PluginDefinition)) {
      return false;
    }
    PluginDefinition that = (PluginDefinition) other;
    return name.equals(that.name)
        && className.equals(that.className)
        && queues.equals(that.queues)
        && settings.equals(that.settings);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, className, queues, settings);
  }

  @Override
  public String toString() {
    return name + " (" + className + ") in " + queues;
  }
}
