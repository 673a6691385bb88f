package io.heddle.tools.check;

import static org.apache.hadoop.yarn.conf.YarnConfiguration.RM_SCHEDULER;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS;

import io.heddle.rm.HeddleScheduler;
import io.heddle.rm.HeddleSchema;
import io.heddle.rm.config.QueuePlacementRules;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.feature.lending.LendingSettings;
import io.heddle.rm.settings.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;

/** Checks the choice of scheduler and HeddleScheduler's settings, and then the policies. */
final class SchedulerRules {
  static final String NO_START = "The ResourceManager does not start.";
  static final String NO_START_OR_REFRESH =
      "The ResourceManager does not start, and a running one refuses -refreshQueues.";

  private static final String JAR = "yarn-rm-plugin";
  private static final String HEDDLE = HeddleScheduler.class.getName();
  private static final String CAPACITY = CapacityScheduler.class.getName();
  private static final List<String> WITHOUT_POLICIES =
      List.of(FairScheduler.class.getName(), FifoScheduler.class.getName());
  private static final ClassKey SCHEDULER_CLASS =
      new ClassKey(
          ResourceScheduler.class,
          List.of(
              HeddleScheduler.class,
              CapacityScheduler.class,
              FairScheduler.class,
              FifoScheduler.class),
          NO_START);

  private final String scheduler;
  private final boolean takesPolicies;
  private final boolean live;
  private final Keys keys;

  SchedulerRules(ConfSource source) throws BrokenFileException {
    Keys site = source.site();
    live = source.isLive();
    scheduler = SCHEDULER_CLASS.check(site, RM_SCHEDULER, site.trimmed(RM_SCHEDULER));
    if (!site.padded(RM_SCHEDULER).equals(site.trimmed(RM_SCHEDULER))) {
      site.error(
          RM_SCHEDULER,
          "It has space or a line break around it, and Hadoop does not trim this key.",
          NO_START,
          "Write the name right between <value> and </value>.");
    }
    // An unknown class may be someone's subclass of the Capacity Scheduler.
    takesPolicies =
        !isOtherScheduler()
            && (source.hasSchedulerKeys() || (!live && (scheduler.equals(HEDDLE) || isStock())));
    keys = takesPolicies ? source.withSchedulerKeys() : site;
  }

  /** Returns the configuration as the scheduler sees it. */
  Keys keys() {
    return keys;
  }

  /** Whether the scheduler is known to be no Capacity Scheduler. */
  boolean isOtherScheduler() {
    return WITHOUT_POLICIES.contains(scheduler);
  }

  boolean isStock() {
    return scheduler.equals(CAPACITY);
  }

  /** Whether the scheduler ignores vcores and further resource types. */
  boolean countsMemoryOnly() {
    return takesPolicies && countsMemoryOnly(keys);
  }

  static boolean countsMemoryOnly(Keys keys) {
    String calculator = keys.trimmed(CapacitySchedulerConfiguration.RESOURCE_CALCULATOR_CLASS);
    return calculator.isEmpty() || calculator.equals(DefaultResourceCalculator.class.getName());
  }

  /** Whether the scheduler's keys come from a store, and not from capacity-scheduler.xml. */
  static boolean hasStore(Keys keys) {
    return !keys.trimmed(SCHEDULER_CONFIGURATION_STORE_CLASS)
        .equals(YarnConfiguration.FILE_CONFIGURATION_STORE);
  }

  /** Checks, and returns the state of the scheduler and of the policies. */
  List<Plugin> check() {
    boolean heddle = scheduler.equals(HEDDLE);
    List<Problem> problems = new ArrayList<>();
    SchedulerSettings settings = new SchedulerSettings(keys.conf(), HeddleSchema.ALL, problems);
    QueuePlacementRules queues = new QueuePlacementRules(keys.conf(), HeddleSchema.ALL, problems);
    Map<String, String> rules = queues.pathsByKey();

    String consequence =
        heddle ? NO_START_OR_REFRESH : "Under HeddleScheduler the ResourceManager would not start.";
    problems.forEach(problem -> keys.error(problem, consequence));
    if (heddle) {
      checkLocalityDelay();
      new LendingRules(keys, new LendingSettings(settings)).check(rules.keySet());
    } else {
      keys.firstUnder(HeddleKeys.SCHEDULER)
          .or(() -> rules.keySet().stream().findFirst())
          .ifPresent(
              key ->
                  keys.warn(
                      key,
                      "It is a setting of HeddleScheduler, which is off.",
                      "It has no effect.",
                      "To turn that on, set " + RM_SCHEDULER + " to " + HEDDLE + "."));
    }
    Plugin state = new Plugin(JAR, "scheduler", heddle, scheduler);
    if (!takesPolicies && live && !isOtherScheduler()) {
      keys.warn(
          RM_SCHEDULER,
          "Without a configuration store, only HeddleScheduler shows its configuration.",
          "Queues and policies were not checked.",
          "Check the ResourceManager's folder too.");
      return List.of(state);
    }
    if (!takesPolicies) {
      return List.of(state, new Plugin(JAR, "policies", false, "they need the Capacity Scheduler"));
    }
    List<String> policies = new PolicyRules(keys, heddle).check(queues);
    checkCalculator();
    checkStore();
    return List.of(
        state, new Plugin(JAR, "policies", !policies.isEmpty(), String.join(", ", policies)));
  }

  /** Of the keys that HeddleScheduler ignores, this one has a wish that it would go against. */
  private void checkLocalityDelay() {
    String delay = CapacitySchedulerConfiguration.NODE_LOCALITY_DELAY;
    String wait = HeddleKeys.SCHEDULER + "locality-wait";
    if (NumberUtils.toLong(keys.trimmed(delay), 1) <= 0 && !keys.isSet(wait)) {
      keys.warn(
          delay,
          "It turns waiting for locality off, but HeddleScheduler does not read it.",
          "Asks wait for their busy hosts again.",
          "Set " + wait + " to 0.");
    }
  }

  private void checkCalculator() {
    List<String> further =
        keys.conf().getTrimmedStringCollection(YarnConfiguration.RESOURCE_TYPES).stream()
            .filter(
                type ->
                    !List.of(ResourceInformation.MEMORY_URI, ResourceInformation.VCORES_URI)
                        .contains(type))
            .toList();
    if (countsMemoryOnly() && !further.isEmpty()) {
      keys.error(
          CapacitySchedulerConfiguration.RESOURCE_CALCULATOR_CLASS,
          "The calculator counts memory alone, but the cluster has "
              + String.join(", ", further)
              + ".",
          NO_START,
          "Set it to " + DominantResourceCalculator.class.getName() + ".");
    }
  }

  /** Also where the files have nothing of Heddle's: after a roll-back, the store still may. */
  private void checkStore() {
    String store = keys.trimmed(SCHEDULER_CONFIGURATION_STORE_CLASS);
    if (!live && hasStore(keys)) {
      keys.warn(
          SCHEDULER_CONFIGURATION_STORE_CLASS,
          "The scheduler's configuration is kept in a \""
              + store
              + "\" store, and capacity-scheduler.xml only fills an empty one.",
          "What was checked may not be in force. If the store names Heddle's policies and the jar is gone, the ResourceManager dies.",
          "Add and remove policies with yarn schedulerconf. To check what is in force, run heddle check --rm URL.");
    }
  }
}
