package io.heddle.rm.config;

import io.heddle.common.settings.Problem;
import io.heddle.rm.hadoop.HadoopVersion;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** Everything that one version of the configuration says to HeddleScheduler. */
@InterfaceAudience.Private
public final class SchedulerConfig {
  public final Schema schema;
  public final SchedulerSettings settings;

  /** Hadoop's {@code reservations-continue-look-all-nodes}. */
  public final boolean looksBeyondReservations;

  /** Those that Hadoop's keys define, by name. */
  public final Map<String, PolicyDefinition> policies;

  public final QueuePolicies choices;
  public final QueuePlacementRules rules;
  public final List<ConfigWarning> warnings;

  /**
   * Reads a configuration.
   *
   * @throws IllegalArgumentException listing everything that is wrong
   */
  public SchedulerConfig(CapacitySchedulerConfiguration conf, Schema schema) {
    this.schema = schema;
    List<Problem> problems = new ArrayList<>();
    settings = new SchedulerSettings(conf, schema, problems);
    looksBeyondReservations = conf.getReservationContinueLook();
    policies = Collections.unmodifiableMap(PolicyDefinition.readAll(conf, problems));
    choices = QueuePolicies.read(conf, policies.keySet(), problems);
    rules = new QueuePlacementRules(conf, schema, problems);
    PolicyRule.checkWeights(rules, PolicyDefinition.resourceTypes(), problems);
    if (HadoopVersion.IS_3_3) {
      choices.rejectOldTemplates(problems);
    }
    Problem.throwIfAny(problems);
    warnings = IneffectiveKeys.find(conf, schema, rules);
  }

  /** A queue's policy, with its settings. One that chooses none spreads. */
  public PolicyDefinition policyOf(String queuePath) {
    String name = choices.of(queuePath);
    return choices.isDefinedByClass(queuePath)
        ? Objects.requireNonNull(policies.get(name))
        : PolicyRule.define(name.isEmpty() ? PolicyRule.SPREAD : name, rules.inForce(queuePath));
  }
}
