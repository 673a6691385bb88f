package io.heddle.tools.check;

import io.heddle.rm.settings.Problem;
import io.heddle.tools.check.Finding.Severity;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** The configuration as one part of a daemon sees it, with the place where each key is set. */
final class Keys {
  private final Configuration conf = new Configuration(/* loadDefaults= */ false);
  private final Map<String, Property> inForce = new LinkedHashMap<>();
  private final List<Property> written;
  private final UnaryOperator<String> homeOf;
  private final Consumer<Finding> findings;

  /**
   * Applies properties in order: a later one wins, unless it is empty or the earlier one is final.
   *
   * @param homeOf where a key that is not set would belong
   */
  Keys(List<Property> properties, UnaryOperator<String> homeOf, Consumer<Finding> findings) {
    this.written = List.copyOf(properties);
    this.homeOf = homeOf;
    this.findings = findings;
    Configuration defaults = new Configuration(/* loadDefaults= */ false);
    defaults.addResource("core-default.xml");
    defaults.addResource("yarn-default.xml");
    defaults.forEach(entry -> conf.set(entry.getKey(), entry.getValue()));
    Map<String, Property> finals = new LinkedHashMap<>();
    for (Property property : properties) {
      String value = property.value();
      if (value != null && !finals.containsKey(property.key())) {
        inForce.put(property.key(), property);
        conf.set(property.key(), value);
      }
      if (property.isFinal()) {
        finals.putIfAbsent(property.key(), property);
      }
    }
    inForce.keySet().forEach(this::dropIfEndless);
  }

  private void dropIfEndless(String key) {
    try {
      conf.get(key);
    } catch (IllegalStateException e) {
      warn(
          key,
          "Its variables refer to each other, or there are more than 20.",
          "Whatever reads the key fails. The check takes it as not set.",
          "Write the value out.");
      conf.unset(key);
    }
  }

  /** Returns Hadoop's view, which expands variables. */
  Configuration conf() {
    return conf;
  }

  /** Returns the properties of the files that took effect, by key. */
  Map<String, Property> inForce() {
    return Collections.unmodifiableMap(inForce);
  }

  /** Returns every property of the files, whether or not it took effect. */
  List<Property> written() {
    return written;
  }

  /** Returns the first key that the files set under a prefix. */
  Optional<String> firstUnder(String prefix) {
    return inForce.keySet().stream().filter(key -> key.startsWith(prefix)).findFirst();
  }

  boolean isSet(String key) {
    return inForce.containsKey(key);
  }

  /** Returns a value with its padding, as {@link Configuration#get} does. */
  String padded(String key) {
    return conf.get(key, "");
  }

  /** Returns a value with its variables as they are written. */
  String raw(String key) {
    return Objects.toString(conf.getRaw(key), "");
  }

  String trimmed(String key) {
    return padded(key).trim();
  }

  /** Reads a switch that is off by default. Hadoop takes anything but "true" for off. */
  boolean isOn(String key) {
    String value = trimmed(key);
    if (!value.isEmpty() && !value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      error(key, is(value), "Hadoop silently takes it for false.", "Write true or false.");
    }
    return conf.getBoolean(key, false);
  }

  /** Reads a whole number, or reports it and returns null. */
  @Nullable Integer integer(String key, int defaultValue, String daemon) {
    try {
      return conf.getInt(key, defaultValue);
    } catch (NumberFormatException e) {
      error(key, is(trimmed(key)), "The " + daemon + " does not start.", "Write a whole number.");
      return null;
    }
  }

  /** Words what a value is, for the start of a finding. */
  static String is(String value) {
    return "It is \""
        + value
        + (value.contains("${") ? "\", with a variable that is not set." : "\".");
  }

  void error(String key, String problem, String consequence, String fix) {
    report(Severity.ERROR, key, problem, consequence, fix);
  }

  void warn(String key, String problem, String consequence, String fix) {
    report(Severity.WARNING, key, problem, consequence, fix);
  }

  /** Reports what a plugin's own settings code found. */
  void error(Problem problem, String consequence) {
    String[] parts = StringUtils.splitByWholeSeparator(problem.message(), "; ", 2);
    String advice = sentence(parts[parts.length - 1]);
    if (parts.length == 2) {
      error(problem.key(), sentence(parts[0]), consequence, advice);
    } else {
      String state = isSet(problem.key()) ? is(problem.value().trim()) : "It is not set.";
      error(problem.key(), state, consequence, advice.replaceFirst("^Must ", "The value must "));
    }
  }

  private static String sentence(String clause) {
    return StringUtils.capitalize(clause)
        + (clause.endsWith("?") || clause.endsWith(".") ? "" : ".");
  }

  void report(Severity severity, String key, String problem, String consequence, String fix) {
    findings.accept(new Finding(severity, placeOf(key), key, problem, consequence, fix));
  }

  String placeOf(String key) {
    Property property = inForce.get(key);
    return property == null ? homeOf.apply(key) : property.place();
  }
}
