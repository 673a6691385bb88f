package io.heddle.rm.nodes;

import io.heddle.common.settings.Problem;
import io.heddle.rm.config.PluginDefinition;
import io.heddle.rm.config.PolicyDefinition;
import io.heddle.rm.config.PolicySettings;
import io.heddle.rm.config.QueuePlacementRules;
import io.heddle.rm.config.SchedulerConfig;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.config.Schema;
import io.heddle.rm.placement.Rules;
import io.heddle.rm.report.Failures;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * One version of the configuration, with its policies and plugins built. It is built whole or not
 * at all, so a refused refresh leaves the one before it in force.
 */
@InterfaceAudience.Private
public final class ActiveConfig {
  /** The configuration as it was read. */
  public final SchedulerConfig source;

  public final SchedulerSettings settings;
  public final boolean looksBeyondReservations;

  /** Serves an ask whose own policy is unknown or broken. */
  public final ActivePolicy spread;

  private final ActivePolicy pack;
  private final Map<String, ActivePolicy> policies = new LinkedHashMap<>();

  /** The policies of the queues' rules, which are built when a queue first needs one. */
  private final Map<PolicyDefinition, ActivePolicy> ruled = new ConcurrentHashMap<>();

  private final Function<PolicyDefinition, ActivePolicy> builder;
  private final List<ActivePlugin> plugins = new ArrayList<>();
  private final Set<String> filteredAttributes = new TreeSet<>();

  private final QueuePlacementRules placementRules;
  private final RMContext context;
  private final SchedulerMetrics metrics;
  private final Map<SchedulerApplicationAttempt, ApplicationRules> byApplication =
      new WeakHashMap<>();

  /**
   * Reads a configuration. What has not changed since {@code previous} is taken over.
   *
   * @throws IllegalArgumentException listing everything that is wrong
   */
  public ActiveConfig(
      CapacitySchedulerConfiguration conf,
      Schema schema,
      RMContext context,
      SchedulerMetrics metrics,
      Clock clock,
      @Nullable ActiveConfig previous) {
    SchedulerConfig config = new SchedulerConfig(conf, schema);
    source = config;
    settings = config.settings;
    looksBeyondReservations = config.looksBeyondReservations;
    placementRules = config.rules;
    this.context = context;
    this.metrics = metrics;
    filteredAttributes.addAll(placementRules.attributes());
    builder = definition -> new ActivePolicy(definition, context, conf, clock);
    spread = builder.apply(PolicyDefinition.defaultSpread());
    pack = builder.apply(PolicyDefinition.defaultPack());
    List<Problem> problems = new ArrayList<>();
    for (PolicyDefinition definition : config.policies.values()) {
      ActivePolicy old = previous == null ? null : previous.policies.get(definition.name());
      try {
        policies.put(
            definition.name(),
            old != null && old.definition.equals(definition) ? old : builder.apply(definition));
      } catch (RuntimeException | LinkageError e) {
        problems.add(
            new Problem(
                PolicySettings.PREFIX + definition.name() + ".class",
                definition.className(),
                "must be a MultiNodeLookupPolicy on the ResourceManager's classpath that can be"
                    + " built without arguments: "
                    + rootCause(e)));
      }
    }
    for (PluginDefinition definition : settings.plugins) {
      ActivePlugin old = previous == null ? null : previous.plugin(definition);
      try {
        plugins.add(
            old != null
                ? old
                : new ActivePlugin(
                    definition,
                    conf.getClassLoader(),
                    new Failures(metrics.pluginFailures, clock::millis)));
      } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
        problems.add(
            definition.problem(
                "must be a public NodeFilter or NodeScorer on the ResourceManager's classpath that"
                    + " can be built with its settings: "
                    + rootCause(e)));
      }
    }
    Problem.throwIfAny(problems);
    plugins.stream()
        .filter(ActivePlugin::isFilter)
        .forEach(plugin -> filteredAttributes.addAll(plugin.attributes()));
  }

  private static Throwable rootCause(Throwable failure) {
    return failure.getCause() == null ? failure : rootCause(failure.getCause());
  }

  ApplicationRules rulesOf(SchedulerApplicationAttempt app) {
    CSQueue queue = (CSQueue) app.getQueue();
    ApplicationRules rules = byApplication.get(app);
    if (rules == null || !queue.equals(rules.queue)) {
      String path = queue.getQueuePath();
      RMApp submitted = context.getRMApps().get(app.getApplicationId());
      Set<String> tags =
          submitted == null ? Collections.emptySet() : submitted.getApplicationTags();
      rules =
          new ApplicationRules(
              path,
              policyOf(path),
              plugins,
              placementRules
                  .of(path)
                  .and(Rules.ofTags(tags, source.schema.rules, new ArrayList<>())),
              metrics);
      rules.queue = queue;
      byApplication.put(app, rules);
    }
    return rules;
  }

  ApplicationRules clusterWideRules() {
    return new ApplicationRules(
        CapacitySchedulerConfiguration.ROOT, clusterWidePolicy(), plugins, Rules.NONE, metrics);
  }

  ActivePolicy clusterWidePolicy() {
    return policyOf(CapacitySchedulerConfiguration.ROOT);
  }

  private ActivePolicy policyOf(String queuePath) {
    PolicyDefinition definition = source.policyOf(queuePath);
    ActivePolicy named = policies.get(definition.name());
    return named != null && named.definition.equals(definition)
        ? named
        : ruled.computeIfAbsent(definition, builder);
  }

  Collection<ActivePolicy> policies() {
    return policies.values();
  }

  boolean has(PolicyDefinition definition) {
    return source.policies.containsValue(definition)
        || placementRules.pathsByKey().values().stream()
            .distinct()
            .anyMatch(path -> source.policyOf(path).equals(definition));
  }

  /**
   * The policy of this name, or else the first of this class, which is how Hadoop names them.
   * Spread and Pack need no definition.
   */
  @Nullable ActivePolicy find(String nameOrClass) {
    ActivePolicy named = policies.get(nameOrClass);
    return named != null
        ? named
        : Stream.concat(
                policies().stream()
                    .filter(policy -> policy.definition.className().equals(nameOrClass)),
                Stream.of(spread, pack)
                    .filter(
                        policy ->
                            policy.name().equals(nameOrClass)
                                || policy.definition.className().equals(nameOrClass)))
            .findFirst()
            .orElse(null);
  }

  List<ActivePlugin> plugins() {
    return plugins;
  }

  /** The attributes that any queue's filters read, in a fixed order. */
  Set<String> filteredAttributes() {
    return filteredAttributes;
  }

  private @Nullable ActivePlugin plugin(PluginDefinition definition) {
    return plugins.stream().filter(one -> one.definition.equals(definition)).findAny().orElse(null);
  }

  @Override
  public String toString() {
    return settings
        + ", policies="
        + policies()
        + ", default policy="
        + clusterWidePolicy().name()
        + ", queue policies="
        + source.choices
        + ", queue rules="
        + placementRules;
  }
}
