package io.heddle.rm.hadoop;

import java.util.AbstractList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AppSchedulingInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ApplicationPlacementAllocatorFactory;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ApplicationSchedulingConfig;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.AppPlacementAllocator;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.jspecify.annotations.Nullable;

/**
 * How every ask comes to have a {@link WrappingAllocator}, whichever one Hadoop would have built.
 */
@InterfaceAudience.Private
public final class AllocatorSeam {
  private static final String ALLOCATOR =
      ApplicationSchedulingConfig.ENV_APPLICATION_PLACEMENT_TYPE_CLASS;

  /** The allocator that the application or the cluster named, which Heddle's then wraps. */
  private static final String WRAPPED = "HEDDLE_WRAPPED_PLACEMENT_TYPE_CLASS";

  private static final String CLUSTER_WIDE = "yarn.scheduler.app-placement-allocator.class";

  private AllocatorSeam() {}

  /**
   * Runs {@code addAttempt} with Heddle's allocator named in the application's scheduling settings.
   * The attempt copies them, and they are then put back: nothing that outlives this scheduler names
   * a class of Heddle's.
   */
  public static void whileAddingAttempt(
      RMApp app, Class<? extends WrappingAllocator> ours, Configuration conf, Runnable addAttempt) {
    Map<String, String> envs = app.getApplicationSchedulingEnvs();
    String own = envs.put(ALLOCATOR, ours.getName());
    String named = own != null ? own : conf.getTrimmed(CLUSTER_WIDE, "");
    envs.put(WRAPPED, named.equals(ours.getName()) ? "" : named);
    try {
      addAttempt.run();
    } finally {
      envs.compute(ALLOCATOR, (key, name) -> own);
      envs.remove(WRAPPED);
    }
  }

  /** The allocator that Hadoop would have built for an ask without placement constraints. */
  static AppPlacementAllocator<SchedulerNode> newWrapped(
      AppSchedulingInfo info, SchedulerRequestKey key, RMContext context) {
    String named = info.getApplicationSchedulingEnvs().get(WRAPPED);
    return ApplicationPlacementAllocatorFactory.getAppPlacementAllocator(
        named == null || named.isEmpty() ? null : named, info, key, context);
  }

  /**
   * Hadoop builds its own allocator for an ask with placement constraints, unless the ask has one
   * already, and an empty update builds Heddle's. That is done as Hadoop takes each request from
   * the list, because the request before it may have cancelled the same ask.
   */
  public static @Nullable List<SchedulingRequest> withAllocators(
      FiCaSchedulerApp app, @Nullable List<SchedulingRequest> requests) {
    if (requests == null || requests.isEmpty()) {
      return requests;
    }
    return new AbstractList<SchedulingRequest>() {
      @Override
      public SchedulingRequest get(int index) {
        SchedulingRequest request = requests.get(index);
        Map<SchedulerRequestKey, Map<String, ResourceRequest>> nothing =
            Collections.singletonMap(SchedulerRequestKey.create(request), Collections.emptyMap());
        app.getAppSchedulingInfo().updateResourceRequests(nothing, false);
        return request;
      }

      @Override
      public int size() {
        return requests.size();
      }
    };
  }
}
