package io.heddle.am.internal.model;

import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.proto.YarnServiceProtos.SchedulerResourceTypes;
import org.jspecify.annotations.Nullable;

/** What an application's registration says about the scheduler. */
@InterfaceAudience.Private
public final class SchedulerLimits {
  public static final SchedulerLimits UNKNOWN = new SchedulerLimits(null, null);

  public final @Nullable Resource maximum;
  public final @Nullable Fit fit;

  public SchedulerLimits(@Nullable Resource maximum, @Nullable Fit fit) {
    this.maximum = maximum;
    this.fit = fit;
  }

  public static SchedulerLimits of(RegisterApplicationMasterResponse registration) {
    // A scheduler that counts cores counts every other type too; the enum has no names for those.
    Set<SchedulerResourceTypes> counted = registration.getSchedulerResourceTypes();
    return new SchedulerLimits(
        registration.getMaximumResourceCapability(),
        counted.contains(SchedulerResourceTypes.CPU) ? Fit.ALL_TYPES : Fit.MEMORY);
  }
}
