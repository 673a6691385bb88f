package io.heddle.rm.feature.autoscale;

import static java.util.Objects.requireNonNull;

import io.heddle.common.hadoop.DrainMark;
import io.heddle.rm.engine.AddedProcessors;
import java.io.IOException;
import java.util.Set;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceContext;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceProcessor;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.scheduler.OpportunisticContainerContext;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Hadoop's own allocator of opportunistic containers off marked hosts. That asks no
 * scheduler, so they are put on its blacklist for the length of each call.
 */
@InterfaceAudience.Private
public final class OpportunisticDrain implements ApplicationMasterServiceProcessor {
  private @Nullable ApplicationMasterServiceProcessor next;
  private @Nullable RMContext context;

  /** Has Hadoop put this ahead of that allocator, if it is on. */
  public static void addTo(Configuration conf) {
    if (YarnConfiguration.isOpportunisticContainerAllocationEnabled(conf)) {
      AddedProcessors.add(conf, OpportunisticDrain.class);
    }
  }

  @Override
  public void init(
      ApplicationMasterServiceContext serviceContext, ApplicationMasterServiceProcessor following) {
    next = following;
    context = (RMContext) serviceContext;
  }

  @Override
  public void allocate(
      ApplicationAttemptId attempt, AllocateRequest request, AllocateResponse response)
      throws YarnException {
    SchedulerApplicationAttempt app =
        ((CapacityScheduler) requireNonNull(context).getScheduler()).getApplicationAttempt(attempt);
    OpportunisticContainerContext state =
        app == null ? null : app.getOpportunisticContainerContext();
    if (state == null || !wantsAny(state, request)) {
      requireNonNull(next).allocate(attempt, request, response);
      return;
    }
    Set<String> added = DrainMark.hosts(context.getNodeAttributesManager());
    ResourceBlacklistRequest changes = request.getResourceBlacklistRequest();
    if (changes != null) {
      // The job's own additions must outlast the call.
      added.removeAll(changes.getBlacklistAdditions());
    }
    added.removeAll(state.getBlacklist());
    state.getBlacklist().addAll(added);
    try {
      requireNonNull(next).allocate(attempt, request, response);
    } finally {
      state.getBlacklist().removeAll(added);
    }
  }

  private static boolean wantsAny(OpportunisticContainerContext state, AllocateRequest request) {
    return !state.getOutstandingOpReqs().isEmpty()
        || request.getAskList().stream()
            .anyMatch(
                ask ->
                    ask.getExecutionTypeRequest() != null
                        && ask.getExecutionTypeRequest().getExecutionType()
                            == ExecutionType.OPPORTUNISTIC);
  }

  @Override
  public void registerApplicationMaster(
      ApplicationAttemptId attempt,
      RegisterApplicationMasterRequest request,
      RegisterApplicationMasterResponse response)
      throws IOException, YarnException {
    requireNonNull(next).registerApplicationMaster(attempt, request, response);
  }

  @Override
  public void finishApplicationMaster(
      ApplicationAttemptId attempt,
      FinishApplicationMasterRequest request,
      FinishApplicationMasterResponse response) {
    requireNonNull(next).finishApplicationMaster(attempt, request, response);
  }
}
