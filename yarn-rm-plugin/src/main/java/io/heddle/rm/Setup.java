package io.heddle.rm;

import io.heddle.rm.policy.PolicyDefinition;
import io.heddle.rm.policy.PolicySettings;
import io.heddle.rm.settings.Problem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one version of the configuration says to Heddle. It is built whole or not at all,
 * so a refused refresh leaves the one before it in force.
 */
final class Setup {
  final SchedulerSettings settings;

  /** Hadoop's {@code reservations-continue-look-all-nodes}. */
  final boolean looksBeyondReservations;

  /** Serves a request whose own policy is unknown or broken. */
  final Policy spread = Policy.defaultSpread();

  private final Map<String, Policy> policies = new LinkedHashMap<>();
  private final QueuePolicies choices;

  /** Weak, because queues that are created on demand also go away. */
  private final Map<CSQueue, Policy> byQueue = new WeakHashMap<>();

  /**
   * Reads a configuration. Policies that have not changed since {@code previous} are taken over.
   *
   * @throws IllegalArgumentException listing everything that is wrong
   */
  Setup(CapacitySchedulerConfiguration conf, RMContext context, @Nullable Setup previous) {
    List<Problem> problems = new ArrayList<>();
    settings = SchedulerSettings.read(conf, problems);
    looksBeyondReservations = conf.getReservationContinueLook();
    Map<String, PolicyDefinition> definitions = PolicyDefinition.readAll(conf, problems);
    choices = QueuePolicies.read(conf, definitions.keySet(), problems);
    if (!HadoopSeams.bearsPolicyInOldTemplate()) {
      choices.rejectOldTemplates(problems);
    }
    Problem.throwIfAny(problems);
    for (PolicyDefinition definition : definitions.values()) {
      Policy old = previous == null ? null : previous.policies.get(definition.name());
      try {
        policies.put(
            definition.name(),
            old != null && old.definition.equals(definition)
                ? old
                : Policy.create(definition, context, conf));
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
    Problem.throwIfAny(problems);
  }

  private static Throwable rootCause(Throwable failure) {
    return failure.getCause() == null ? failure : rootCause(failure.getCause());
  }

  Collection<Policy> policies() {
    return policies.values();
  }

  Policy policyOf(CSQueue queue) {
    Policy policy = byQueue.get(queue);
    if (policy == null) {
      policy = policies.getOrDefault(choices.of(queue.getQueuePath()), spread);
      byQueue.put(queue, policy);
    }
    return policy;
  }

  Policy clusterWidePolicy() {
    return policies.getOrDefault(choices.clusterWide(), spread);
  }

  /** The policy of this name, or else the first of this class, which is how Hadoop names them. */
  @Nullable Policy find(String nameOrClass) {
    Policy named = policies.get(nameOrClass);
    if (named != null) {
      return named;
    }
    for (Policy policy : policies.values()) {
      if (policy.definition.className().equals(nameOrClass)) {
        return policy;
      }
    }
    return null;
  }

  @Override
  public String toString() {
    return settings
        + ", policies="
        + policies.values().stream().map(policy -> policy.definition).collect(Collectors.toList())
        + ", default policy="
        + clusterWidePolicy().name()
        + ", queue policies="
        + choices;
  }
}
