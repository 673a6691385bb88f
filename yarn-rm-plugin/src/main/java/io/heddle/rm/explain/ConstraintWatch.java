package io.heddle.rm.explain;

import static java.util.Objects.requireNonNull;

import io.heddle.rm.engine.AddedProcessors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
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
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;

/**
 * Counts what goes into Hadoop's placement constraint processor and has not come out, since that
 * shows no one what it holds. It changes no call.
 */
@InterfaceAudience.Private
public final class ConstraintWatch implements ApplicationMasterServiceProcessor {
  private final Map<ApplicationAttemptId, List<ResourceRequest>> open = new ConcurrentHashMap<>();
  private @Nullable ApplicationMasterServiceProcessor next;
  private @Nullable RMContext context;

  /** Has Hadoop put this ahead of that processor, if it is on. */
  public static void addTo(Configuration conf) {
    if (YarnConfiguration.PROCESSOR_RM_PLACEMENT_CONSTRAINTS_HANDLER.equals(
        conf.get(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER))) {
      AddedProcessors.add(conf, ConstraintWatch.class);
    }
  }

  @Override
  @SuppressWarnings("unchecked") // As HeddleScheduler declares it.
  public void init(
      ApplicationMasterServiceContext serviceContext, ApplicationMasterServiceProcessor following) {
    next = following;
    context = (RMContext) serviceContext;
    if (context.getScheduler() instanceof BiConsumer) {
      ((BiConsumer<
                  Function<ApplicationAttemptId, List<ResourceRequest>>,
                  Function<ApplicationAttemptId, Map<String, String>>>)
              context.getScheduler())
          .accept(
              attempt -> open.getOrDefault(attempt, Collections.emptyList()),
              attempt -> Collections.emptyMap());
    }
  }

  @Override
  public void registerApplicationMaster(
      ApplicationAttemptId attempt,
      RegisterApplicationMasterRequest request,
      RegisterApplicationMasterResponse response)
      throws IOException, YarnException {
    // An attempt that fails does not unregister.
    CapacityScheduler scheduler = (CapacityScheduler) requireNonNull(context).getScheduler();
    open.keySet()
        .removeIf(
            old ->
                old.getApplicationId().equals(attempt.getApplicationId())
                    || scheduler.getApplicationAttempt(old) == null);
    requireNonNull(next).registerApplicationMaster(attempt, request, response);
  }

  @Override
  public void allocate(
      ApplicationAttemptId attempt, AllocateRequest request, AllocateResponse response)
      throws YarnException {
    List<SchedulingRequest> asked = new ArrayList<>(request.getSchedulingRequests());
    // Hadoop neither places nor rejects such a request.
    asked.removeIf(one -> one.getPriority() == null || one.getResourceSizing() == null);
    // The processor's own thread counts a request down as it places it.
    int[] counts =
        asked.stream().mapToInt(one -> one.getResourceSizing().getNumAllocations()).toArray();
    requireNonNull(next).allocate(attempt, request, response);
    if (asked.isEmpty() && !open.containsKey(attempt)) {
      return;
    }
    // Another thread reads the list, so it is replaced whole.
    Map<List<Object>, ResourceRequest> byId = new LinkedHashMap<>();
    open.getOrDefault(attempt, Collections.emptyList())
        .forEach(
            one ->
                byId.put(
                    Arrays.asList(one.getPriority(), one.getAllocationRequestId()),
                    ResourceRequest.clone(one)));
    for (int i = 0; i < counts.length; i++) {
      SchedulingRequest one = asked.get(i);
      ResourceRequest total =
          byId.computeIfAbsent(
              Arrays.asList(one.getPriority(), one.getAllocationRequestId()),
              none ->
                  ResourceRequest.newBuilder()
                      .priority(one.getPriority())
                      .allocationRequestId(one.getAllocationRequestId())
                      .capability(one.getResourceSizing().getResources())
                      .numContainers(0)
                      .build());
      total.setNumContainers(total.getNumContainers() + counts[i]);
    }
    response
        .getAllocatedContainers()
        .forEach(one -> subtract(byId, one.getPriority(), one.getAllocationRequestId(), 1));
    response.getRejectedSchedulingRequests().stream()
        .map(rejected -> rejected.getRequest())
        .forEach(
            one ->
                subtract(
                    byId,
                    one.getPriority(),
                    one.getAllocationRequestId(),
                    one.getResourceSizing().getNumAllocations()));
    byId.values().removeIf(one -> one.getNumContainers() <= 0);
    open.compute(attempt, (same, old) -> byId.isEmpty() ? null : new ArrayList<>(byId.values()));
  }

  private static void subtract(
      Map<List<Object>, ResourceRequest> byId, Priority priority, long id, int count) {
    ResourceRequest total = byId.get(Arrays.asList(priority, id));
    if (total != null) {
      total.setNumContainers(total.getNumContainers() - count);
    }
  }

  @Override
  public void finishApplicationMaster(
      ApplicationAttemptId attempt,
      FinishApplicationMasterRequest request,
      FinishApplicationMasterResponse response) {
    open.remove(attempt);
    requireNonNull(next).finishApplicationMaster(attempt, request, response);
  }
}
