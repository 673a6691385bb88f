package io.heddle.tools.check;

import io.heddle.opportunistic.settings.OpportunisticSettings;
import io.heddle.opportunistic.settings.Setting;
import io.heddle.rm.HeddleSchema;
import io.heddle.rm.config.SchedulerSettings;
import java.util.List;
import java.util.stream.Stream;

/** The keys that start with {@code heddle.}, as the plugins declare them. */
final class HeddleKeys {
  static final String SCHEDULER = SchedulerSettings.PREFIX;
  static final String OPPORTUNISTIC = OpportunisticSettings.PREFIX;
  static final List<String> ALL =
      Stream.concat(
              HeddleSchema.ALL.settings.stream().map(setting -> SCHEDULER + setting.key()),
              OpportunisticSettings.ALL.stream().map(Setting::key))
          .toList();

  private HeddleKeys() {}
}
