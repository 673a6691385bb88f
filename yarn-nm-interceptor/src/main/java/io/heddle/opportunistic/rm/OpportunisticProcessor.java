package io.heddle.opportunistic.rm;

import io.heddle.common.settings.Problem;
import io.heddle.opportunistic.hadoop.Carrier;
import io.heddle.opportunistic.hadoop.Clock;
import io.heddle.opportunistic.hadoop.Reporter;
import io.heddle.opportunistic.settings.OpportunisticSettings;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceContext;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceProcessor;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Verifies and records the opportunistic containers that {@code OpportunisticInterceptor} places,
 * and tells it the cluster's load. Name it in {@code
 * yarn.resourcemanager.application-master-service.processors}.
 */
@InterfaceAudience.Public
public final class OpportunisticProcessor implements ApplicationMasterServiceProcessor {
  private static final Logger LOG = LoggerFactory.getLogger(OpportunisticProcessor.class);

  private @Nullable CallHandler handler;
  private @Nullable ApplicationMasterServiceProcessor next;

  /** Called by the ResourceManager, each time that it prepares to be active. */
  public OpportunisticProcessor() {}

  /** Stops the ResourceManager's start if the settings cannot work. */
  @Override
  public void init(
      ApplicationMasterServiceContext serviceContext, ApplicationMasterServiceProcessor next) {
    RMContext context = (RMContext) serviceContext;
    Configuration conf = context.getYarnConfiguration();
    OpportunisticSettings settings = new OpportunisticSettings(conf, conf::get);
    Problem.throwIfAny(settings.problems());
    if (YarnConfiguration.isDistSchedulingEnabled(conf)) {
      LOG.warn(
          "{} is true: on each NodeManager that has it too, Hadoop's own scheduler takes the asks"
              + " before Heddle's interceptor; set it to false",
          YarnConfiguration.DIST_SCHEDULING_ENABLED);
    } else if (!YarnConfiguration.isOpportunisticContainerAllocationEnabled(conf)) {
      throw new IllegalArgumentException(
          YarnConfiguration.OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED
              + " = 'false': must be true for Heddle's processor, whose fallback is Hadoop's allocator");
    }
    if (!(context.getScheduler() instanceof CapacityScheduler)) {
      throw new IllegalArgumentException(
          YarnConfiguration.RM_SCHEDULER
              + "="
              + conf.get(YarnConfiguration.RM_SCHEDULER)
              + ": Heddle's processor needs the Capacity Scheduler or HeddleScheduler");
    }
    // Every AM's calls pass through here, so this must not wait for the first of them.
    Optional<String> mismatch = Carrier.selfTest();
    if (mismatch.isPresent()) {
      throw new IllegalStateException(
          "Heddle's processor cannot run on Hadoop "
              + VersionInfo.getVersion()
              + ": "
              + mismatch.get());
    }
    this.next = next;
    this.handler =
        new CallHandler(
            context,
            (CapacityScheduler) context.getScheduler(),
            settings,
            next,
            new Reporter(LOG, Clock.SYSTEM),
            Clock.SYSTEM);
  }

  @Override
  public void registerApplicationMaster(
      ApplicationAttemptId attempt,
      RegisterApplicationMasterRequest request,
      RegisterApplicationMasterResponse response)
      throws IOException, YarnException {
    Objects.requireNonNull(handler).register(attempt, request, response);
  }

  @Override
  public void allocate(
      ApplicationAttemptId attempt, AllocateRequest request, AllocateResponse response)
      throws YarnException {
    Objects.requireNonNull(handler).allocate(attempt, request, response);
  }

  @Override
  public void finishApplicationMaster(
      ApplicationAttemptId attempt,
      FinishApplicationMasterRequest request,
      FinishApplicationMasterResponse response) {
    Objects.requireNonNull(next).finishApplicationMaster(attempt, request, response);
  }
}
