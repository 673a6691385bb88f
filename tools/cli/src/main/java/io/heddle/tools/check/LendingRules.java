package io.heddle.tools.check;

import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.feature.lending.LendingSettings;
import io.heddle.rm.placement.Rule;
import java.util.Collection;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Checks what keeps HeddleScheduler from lending, or makes it unsafe. */
final class LendingRules {
  private static final String ENABLED = SchedulerSettings.PREFIX + LendingSettings.ENABLED.key();
  private static final String WINDOW = SchedulerSettings.PREFIX + LendingSettings.WINDOW.key();
  private static final String RULE = "." + Rule.PREFIX + LendingSettings.USE_LENT_ROOM.name();

  /** Hadoop 3.3 has no constant for it. */
  private static final String QUEUE_POLICY =
      "yarn.nodemanager.opportunistic-containers-queue-policy";

  private final Keys keys;
  private final LendingSettings settings;

  LendingRules(Keys keys, LendingSettings settings) {
    this.keys = keys;
    this.settings = settings;
  }

  /** Takes the keys of the queues' rules. */
  void check(Collection<String> rules) {
    if (!settings.isOn()) {
      rules.stream()
          .filter(key -> key.endsWith(RULE) && keys.trimmed(key).equalsIgnoreCase("true"))
          .findFirst()
          .ifPresent(
              key ->
                  keys.warn(
                      key, "Lending is off.", "It has no effect.", "Set " + ENABLED + " to true."));
      return;
    }
    checkAdmission();
    checkSamples();
    if (!keys.conf()
        .getTrimmedStringCollection(ListenerRules.KEY)
        .contains(ListenerRules.LISTENER)) {
      keys.warn(
          ListenerRules.KEY,
          "NodeManagers lack Heddle's listener, which takes lent room back at once.",
          "They lend less, and a rise in use within 10 s can reach the kernel's OOM killer.",
          ListenerRules.ADD);
    }
    if (keys.isOn(YarnConfiguration.NM_ELASTIC_MEMORY_CONTROL_ENABLED)) {
      conflict(
          YarnConfiguration.NM_ELASTIC_MEMORY_CONTROL_ENABLED,
          "Elastic memory control lets containers outgrow their size, and kills whichever it chooses once all together use the node's.",
          "With lending, containers that do not borrow can be killed, and their jobs count failures.",
          "Set it to false, or turn lending off.");
    }
  }

  private void checkAdmission() {
    String length = YarnConfiguration.NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH;
    if (keys.trimmed(QUEUE_POLICY).equals("BY_RESOURCES")) {
      conflict(
          QUEUE_POLICY,
          "Such a NodeManager starts only what fits its size, and does not say so to the ResourceManager.",
          "Containers in lent room wait there, and hold up others.",
          "Remove it, or turn lending off.");
    } else if (NumberUtils.toLong(keys.trimmed(length)) > 0) {
      keys.warn(
          length,
          "A NodeManager with a queue starts only what fits its size.",
          "Such nodes lend nothing.",
          "Set it to 0 on the nodes that are to lend. They then run no opportunistic containers.");
    }
  }

  private void checkSamples() {
    String key = YarnConfiguration.NM_RESOURCE_MON_INTERVAL_MS;
    long interval =
        NumberUtils.toLong(
            keys.trimmed(key), YarnConfiguration.DEFAULT_NM_RESOURCE_MON_INTERVAL_MS);
    if (interval <= 0) {
      keys.warn(
          key,
          "It turns the NodeManagers' measurements off.",
          "Such nodes lend nothing.",
          "Remove it.");
    } else if (interval > YarnConfiguration.DEFAULT_NM_RESOURCE_MON_INTERVAL_MS) {
      keys.warn(
          key,
          "NodeManagers measure their use less often than by default.",
          "Lent room is taken back later, so a slower rise in use reaches the kernel's OOM killer.",
          "Remove it.");
    } else if (settings.windowMillis < interval) {
      keys.warn(
          WINDOW,
          "It is shorter than the " + interval + " ms between a NodeManager's measurements.",
          "Room is lent on the strength of one sample, which may be older than the containers.",
          "Use some minutes.");
    }
    if (!keys.conf().getBoolean(YarnConfiguration.NM_CONTAINER_MONITOR_ENABLED, true)) {
      keys.warn(
          YarnConfiguration.NM_CONTAINER_MONITOR_ENABLED,
          "NodeManagers do not measure their containers.",
          "Lending takes all that a machine uses for its containers', and lends less.",
          "Remove it.");
    }
  }

  /** A dry run does no harm yet. */
  private void conflict(String key, String problem, String consequence, String fix) {
    keys.report(
        settings.lends ? Finding.Severity.ERROR : Finding.Severity.WARNING,
        key,
        problem,
        consequence,
        fix);
  }
}
