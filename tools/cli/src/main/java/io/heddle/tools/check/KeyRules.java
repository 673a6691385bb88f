package io.heddle.tools.check;

import static io.heddle.rm.config.IneffectiveKeys.isTypoOf;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration.MULTI_NODE_PLACEMENT_ENABLED;

import io.heddle.opportunistic.settings.OpportunisticSettings;
import io.heddle.rm.HeddleSchema;
import io.heddle.rm.config.ConfigWarning;
import io.heddle.rm.config.IneffectiveKeys;
import io.heddle.rm.config.QueuePlacementRules;
import io.heddle.rm.settings.Spelling;
import io.heddle.tools.check.Finding.Severity;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Finds keys that have no effect: misspelt, in the wrong file, or overridden. */
final class KeyRules {

  private static final String NO_EFFECT = "Nothing reads it, so it has no effect.";

  /** Hadoop's keys in yarn-site.xml that switch a plugin on, or that one depends on. */
  private static final List<String> SITE_KEYS =
      List.of(
          YarnConfiguration.RM_SCHEDULER,
          YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS,
          YarnConfiguration.OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED,
          YarnConfiguration.AMRM_PROXY_ENABLED,
          YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE,
          ListenerRules.KEY,
          YarnConfiguration.DIST_SCHEDULING_ENABLED,
          YarnConfiguration.NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH);

  private KeyRules() {}

  /**
   * Checks the keys of all files.
   *
   * @param all the site's keys, with capacity-scheduler.xml over them if the scheduler reads it
   */
  static void check(Keys site, Keys all, Consumer<Finding> findings) {
    // The plugins judge the keys under their own prefixes, and the interceptor some more.
    Set<String> judged = new HashSet<>();
    new OpportunisticSettings(site.conf(), site.conf()::get)
        .problems()
        .forEach(problem -> judged.add(problem.key()));
    QueuePlacementRules rules =
        new QueuePlacementRules(all.conf(), HeddleSchema.ALL, new ArrayList<>());
    for (ConfigWarning warning : IneffectiveKeys.find(all.conf(), HeddleSchema.ALL, rules)) {
      judged.add(warning.key);
      all.report(
          warning.isMistake ? Severity.ERROR : Severity.WARNING,
          warning.key,
          warning.problem,
          warning.consequence,
          warning.fix);
    }
    for (Property property : all.inForce().values()) {
      String key = property.key();
      if (isSiteKey(key) && !property.equals(site.inForce().get(key))) {
        all.error(
            key,
            "Only the scheduler reads this file, and the key is not the scheduler's.",
            NO_EFFECT,
            "Move it to yarn-site.xml.");
      }
      if (!judged.contains(key)
          && !key.startsWith(HeddleKeys.SCHEDULER)
          && !key.startsWith(HeddleKeys.OPPORTUNISTIC)) {
        checkSpelling(all, key);
      }
    }
    for (Property property : all.written()) {
      if (matters(property.key())) {
        checkOverridden(
            property,
            isSiteKey(property.key()) && site.written().contains(property) ? site : all,
            findings);
      }
    }
  }

  private static void checkSpelling(Keys keys, String key) {
    if (isHeddles(key)) {
      keys.error(
          key,
          "Heddle has no such setting.",
          NO_EFFECT,
          Spelling.closest(key.replaceFirst("^yarn\\.(\\w+\\.)*?(?=heddle\\.)", ""), HeddleKeys.ALL)
              .map(meant -> "Did you mean " + meant + "?")
              .orElse("Remove it, or find the setting in docs/settings.md."));
      return;
    }
    Optional<String> meant =
        Stream.concat(SITE_KEYS.stream(), Stream.of(MULTI_NODE_PLACEMENT_ENABLED))
            .filter(known -> isTypoOf(key, known))
            .findFirst();
    if (meant.isPresent()) {
      keys.report(
          keys.isSet(meant.get()) ? Severity.WARNING : Severity.ERROR,
          key,
          "Hadoop has no such key.",
          NO_EFFECT,
          "Did you mean " + meant.get() + "?");
    }
  }

  private static void checkOverridden(Property property, Keys keys, Consumer<Finding> findings) {
    Property winner = keys.inForce().get(property.key());
    if (winner != null && !text(winner).equals(text(property))) {
      findings.accept(
          new Finding(
              Severity.WARNING,
              property.place(),
              property.key(),
              "It is also set at " + winner.place() + ".",
              "That value, \""
                  + text(winner)
                  + "\", is in force, and not \""
                  + text(property)
                  + "\".",
              "Remove one of the two."));
    }
  }

  private static String text(Property property) {
    return Objects.toString(property.value(), "").trim();
  }

  private static boolean matters(String key) {
    return isSiteKey(key) || isHeddles(key) || key.contains("multi-node-");
  }

  private static boolean isSiteKey(String key) {
    return SITE_KEYS.contains(key) || key.startsWith(HeddleKeys.OPPORTUNISTIC);
  }

  /**
   * Whether a key was meant for Heddle. Another key may have the word in it, as a queue's name, so
   * it has to come first or be followed by what Heddle would have there.
   */
  private static boolean isHeddles(String key) {
    String first = key.split("\\.", 2)[0].toLowerCase(Locale.ROOT);
    return first.equals("heddle")
        || HeddleKeys.ALL.stream()
            .anyMatch(known -> key.endsWith("." + known) || isTypoOf(key, known));
  }
}
