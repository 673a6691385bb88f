package io.heddle.rm;

import io.heddle.common.settings.SettingsReader;
import io.heddle.rm.config.SchedulerSettings;
import io.heddle.rm.config.Schema;
import io.heddle.rm.feature.autoscale.ScalingAdvice;
import io.heddle.rm.feature.gang.Gangs;
import io.heddle.rm.feature.lending.LendingSettings;
import io.heddle.rm.feature.preempt.Preemption;
import io.heddle.rm.feature.ramp.Ramps;
import org.apache.hadoop.classification.InterfaceAudience;

/** Every setting and rule that HeddleScheduler has. {@code heddle check} reads it too. */
@InterfaceAudience.Private
public final class HeddleSchema {
  public static final Schema ALL =
      Schema.CORE
          .and(Gangs.SCHEMA)
          .and(Ramps.SCHEMA)
          .and(Preemption.SCHEMA)
          .and(LendingSettings.SCHEMA)
          .and(ScalingAdvice.SCHEMA)
          .checking(HeddleSchema::checkTogether);

  private HeddleSchema() {}

  private static void checkTogether(SettingsReader reader) {
    if (reader.get(LendingSettings.ENABLED)
        && !reader.get(LendingSettings.DRY_RUN)
        && !reader.get(Preemption.STEER)) {
      reader.reject(
          Preemption.STEER.key(),
          "must be true while "
              + SchedulerSettings.PREFIX
              + LendingSettings.ENABLED.key()
              + " is: Hadoop's own victims would be borrowed containers, whose room only borrowers can use");
    }
  }
}
