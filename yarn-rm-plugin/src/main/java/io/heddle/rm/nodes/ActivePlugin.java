package io.heddle.rm.nodes;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.api.NodeFilter;
import io.heddle.rm.api.NodeScorer;
import io.heddle.rm.api.NodeView;
import io.heddle.rm.api.Plugin;
import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import io.heddle.rm.config.PluginDefinition;
import io.heddle.rm.report.Failures;
import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.classification.InterfaceAudience;

/** An operator's plugin in force. Whatever it throws ends here, counted and logged. */
@InterfaceAudience.Private
public final class ActivePlugin implements NodeFilter {
  final PluginDefinition definition;

  private final Plugin plugin;
  private final Set<String> attributes;
  private final Failures failures;
  private final Verdict failed;

  /** Builds the plugin, or throws. */
  ActivePlugin(PluginDefinition definition, ClassLoader loader, Failures failures)
      throws ReflectiveOperationException {
    this.definition = definition;
    this.plugin = build(Class.forName(definition.className(), true, loader), definition.settings());
    this.attributes = Collections.unmodifiableSet(new TreeSet<>(plugin.attributes()));
    this.failures = failures;
    this.failed = Verdict.notNow("Plugin " + definition.name() + " failed");
  }

  private static Plugin build(Class<?> type, Map<String, String> settings)
      throws ReflectiveOperationException {
    if (!NodeFilter.class.isAssignableFrom(type) && !NodeScorer.class.isAssignableFrom(type)) {
      throw new IllegalArgumentException("it implements neither");
    }
    for (Constructor<?> constructor : type.getConstructors()) {
      if (Arrays.equals(constructor.getParameterTypes(), new Class<?>[] {Map.class})) {
        return (Plugin) constructor.newInstance(settings);
      }
    }
    if (!settings.isEmpty()) {
      throw new IllegalArgumentException("it takes no settings, but has " + settings.keySet());
    }
    return (Plugin) type.getConstructor().newInstance();
  }

  static double sumOfScores(List<ActivePlugin> scorers, NodeView node) {
    double sum = 0;
    for (int i = 0; i < scorers.size(); i++) {
      sum += scorers.get(i).score(node);
    }
    return sum;
  }

  public String name() {
    return definition.name();
  }

  boolean isFilter() {
    return plugin instanceof NodeFilter;
  }

  boolean isScorer() {
    return plugin instanceof NodeScorer;
  }

  @Override
  public Set<String> attributes() {
    return attributes;
  }

  @Override
  public Verdict filter(RequestView request, NodeView node) {
    try {
      return requireNonNull(((NodeFilter) plugin).filter(request, node), "it gave no verdict");
    } catch (Throwable e) {
      failures.report(() -> "Plugin " + definition + " failed for " + request.application(), e);
      return failed;
    }
  }

  private double score(NodeView node) {
    try {
      double score = ((NodeScorer) plugin).score(node);
      if (!Double.isFinite(score)) {
        throw new ArithmeticException("it gave the score " + score);
      }
      return score;
    } catch (Throwable e) {
      failures.report(() -> "Plugin " + definition + " failed for " + node.host(), e);
      return 0;
    }
  }
}
