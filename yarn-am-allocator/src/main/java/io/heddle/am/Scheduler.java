package io.heddle.am;

import java.util.Set;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SchedulerResourceTypes;
import org.jspecify.annotations.Nullable;

/** What an application's registration says about the scheduler. */
final class Scheduler {
  static final Scheduler UNKNOWN = new Scheduler(null, null);

  final @Nullable Resource maximum;
  final @Nullable Fit fit;

  Scheduler(@Nullable Resource maximum, @Nullable Fit fit) {
    this.maximum = maximum;
    this.fit = fit;
  }

  static Scheduler of(RegisterApplicationMasterResponse registration) {
    // A scheduler that counts cores counts every other type too; the enum has no names for those.
    Set<SchedulerResourceTypes> counted = registration.getSchedulerResourceTypes();
    return new Scheduler(
        registration.getMaximumResourceCapability(),
        counted.contains(SchedulerResourceTypes.CPU) ? Fit.ALL_TYPES : Fit.MEMORY);
  }
}
