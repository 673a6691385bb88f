package io.heddle.rm.config;

import io.heddle.common.settings.Problem;
import io.heddle.rm.hadoop.HadoopVersion;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** Everything that one version of the configuration says to HeddleScheduler. */
@InterfaceAudience.Private
public final class SchedulerConfig {
  public final Schema schema;
  public final SchedulerSettings settings;

  /** Hadoop's {@code reservations-continue-look-all-nodes}. */
  public final boolean looksBeyondReservations;

  public final Collection<PolicyDefinition> policies;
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
    Map<String, PolicyDefinition> definitions = PolicyDefinition.readAll(conf, problems);
    policies = Collections.unmodifiableCollection(definitions.values());
    choices = QueuePolicies.read(conf, definitions.keySet(), problems);
    rules = new QueuePlacementRules(conf, schema, problems);
    if (HadoopVersion.IS_3_3) {
      choices.rejectOldTemplates(problems);
    }
    Problem.throwIfAny(problems);
    warnings = IneffectiveKeys.find(conf, schema, rules);
  }
}
