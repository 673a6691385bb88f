package io.heddle.tools.check;

import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_ENABLED;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.RM_SCHEDULER;

import io.heddle.opportunistic.nm.OpportunisticInterceptor;
import io.heddle.opportunistic.settings.OpportunisticSettings;
import io.heddle.rm.HeddleScheduler;
import io.heddle.rm.HeddleSchema;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.feature.lending.LendingSettings;
import java.util.ArrayList;
import java.util.List;

/** What must have ended on a running cluster before a change of its keys loses no work. */
final class DrainSteps {
  private DrainSteps() {}

  /** Returns the steps in their order; none if the change can be made at once. */
  static List<String> between(Keys before, Keys after) {
    List<String> steps = new ArrayList<>();
    if (intercepts(before) && !intercepts(after)) {
      String key = OpportunisticSettings.PROXIED_MASTERS.key();
      if (!before.trimmed(key).equalsIgnoreCase("none")) {
        steps.add("Set " + key + " to none, and restart each NodeManager.");
      }
      steps.add(
          "Wait until each NodeManager's metric ProxiedMasters is 0. An ApplicationMaster that calls"
              + " through the proxy fails without it.");
    }
    if (runsHeddle(before) && !guards(after) && (guards(before) || !runsHeddle(after))) {
      String key = SchedulerSettings.PREFIX + LendingSettings.ENABLED.key();
      // A store may have lending on, whatever the files say.
      boolean stored = SchedulerRules.hasStore(before);
      if (stored) {
        steps.add("If lending is on, run yarn schedulerconf -global " + key + "=false.");
      } else if (new SchedulerSettings(before.conf(), HeddleSchema.ALL, new ArrayList<>())
          .get(LendingSettings.ENABLED)) {
        steps.add("Set " + key + " to false, and run yarn rmadmin -refreshQueues.");
      }
      if (stored || before.isSet(key)) {
        steps.add(
            "Wait until the ResourceManager's metric BorrowedMB is 0. "
                + (runsHeddle(after)
                    ? "What was lent under the listener's guard is too much for a node without it."
                    : "Without the listener, nothing takes lent room back under the stock scheduler."));
      }
    }
    return steps;
  }

  private static boolean intercepts(Keys keys) {
    return keys.isOn(AMRM_PROXY_ENABLED)
        && keys.trimmed(AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE)
            .contains(OpportunisticInterceptor.class.getName());
  }

  private static boolean guards(Keys keys) {
    return keys.conf()
        .getTrimmedStringCollection(ListenerRules.KEY)
        .contains(ListenerRules.LISTENER);
  }

  private static boolean runsHeddle(Keys keys) {
    return keys.trimmed(RM_SCHEDULER).equals(HeddleScheduler.class.getName());
  }
}
