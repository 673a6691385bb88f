package io.heddle.rm;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AppSchedulingInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ApplicationPlacementAllocatorFactory;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.CandidateNodeSet;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * What {@link HeddleScheduler} takes for granted about Hadoop's internals, and the checks that stop
 * the start on a Hadoop where it is not so. An override whose method is gone would otherwise never
 * be called, and the scheduler would go wrong quietly.
 */
final class HadoopSeams {
  private static final String SKIP_NODE_MULTIPLIER = "yarn.scheduler.skip.node.multiplier";
  private static final int DEFAULT_SKIP_NODE_MULTIPLIER = 2;

  private HadoopSeams() {}

  /** Checks the methods that Heddle overrides, and the internal ones that a pass calls. */
  static void checkMethods() {
    List<String> missing = new ArrayList<>();
    try {
      checkOverrides(HeddleScheduler.class, missing);
      checkOverrides(HeddleSortingManager.class, missing);
      checkOverrides(HeddleAllocator.class, missing);
      checkOverrides(Round.class, missing);
      checkCalls(missing);
    } catch (LinkageError e) {
      missing.add(e.toString());
    }
    require(missing.isEmpty(), String.join("; ", missing));
    try {
      Class.forName(
          HeddleAllocator.class.getName(),
          false,
          ApplicationPlacementAllocatorFactory.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      require(false, "Hadoop's class loader does not see Heddle's jar");
    }
  }

  /** In these classes, every public or protected instance method is an override. */
  private static void checkOverrides(Class<?> ours, List<String> missing) {
    Class<?> theirs =
        ours.getInterfaces().length > 0 ? ours.getInterfaces()[0] : ours.getSuperclass();
    for (Method method : ours.getDeclaredMethods()) {
      if (isVisible(method) && !method.isSynthetic()) {
        expect(theirs, method.getName(), missing, method.getParameterTypes());
      }
    }
    for (Method method : ours.getMethods()) {
      if (Modifier.isAbstract(method.getModifiers())) {
        missing.add("Heddle does not implement " + method);
      }
    }
  }

  private static void checkCalls(List<String> missing) {
    Class<?> scheduler = CapacityScheduler.class;
    expect(scheduler, "createResourceCommitRequest", missing, CSAssignment.class);
    expect(
        scheduler,
        "tryCommit",
        missing,
        Resource.class,
        ResourceCommitRequest.class,
        boolean.class);
    expect(scheduler, "killReservedContainer", missing, RMContainer.class);
    expect(scheduler, "getNumAsyncSchedulerThreads", missing);
    expect(
        CSQueue.class,
        "assignContainers",
        missing,
        Resource.class,
        CandidateNodeSet.class,
        ResourceLimits.class,
        SchedulingMode.class);
    expect(AppSchedulingInfo.class, "updateResourceRequests", missing, Map.class, boolean.class);
    expect(AppSchedulingInfo.class, "getAppPlacementAllocator", missing, SchedulerRequestKey.class);
    expect(
        AppSchedulingInfo.class,
        "precheckNode",
        missing,
        SchedulerRequestKey.class,
        SchedulerNode.class,
        SchedulingMode.class,
        Optional.class);
    Class<?> app = FiCaSchedulerApp.class;
    expect(
        app,
        "assignContainers",
        missing,
        Resource.class,
        CandidateNodeSet.class,
        ResourceLimits.class,
        SchedulingMode.class,
        RMContainer.class);
    expect(CSQueue.class, "getEffectiveMaxCapacity", missing, String.class);
    expect(
        UsersManager.class,
        "getComputedResourceLimitForActiveUsers",
        missing,
        String.class,
        Resource.class,
        String.class,
        SchedulingMode.class);
    expect(app, "addSchedulingOpportunity", missing, SchedulerRequestKey.class);
    expect(app, "getNumReservedContainers", missing, SchedulerRequestKey.class);
    expect(app, "isPlaceBlacklisted", missing, String.class);
    expect(app, "isWaitingForAMContainer", missing);
    expect(app, "pullNewlyAllocatedContainers", missing);
    expect(app, "pullUpdatedNMTokens", missing);
    expect(FiCaSchedulerNode.class, "getLastHeartbeatMonotonicTime", missing);
    expect(FiCaSchedulerNode.class, "getTotalKillableResources", missing);
    expect(ActivitiesManager.class, "getOptionalDiagnosticsCollector", missing);
  }

  private static void expect(
      Class<?> owner, String name, List<String> missing, Class<?>... parameters) {
    List<Method> methods = new ArrayList<>(Arrays.asList(owner.getMethods()));
    for (Class<?> type = owner; type != null; type = type.getSuperclass()) {
      methods.addAll(Arrays.asList(type.getDeclaredMethods()));
    }
    for (Method method : methods) {
      if (isVisible(method)
          && method.getName().equals(name)
          && Arrays.equals(method.getParameterTypes(), parameters)) {
        return;
      }
    }
    missing.add(
        Arrays.stream(parameters)
            .map(Class::getSimpleName)
            .collect(
                Collectors.joining(", ", owner.getSimpleName() + " has no " + name + "(", ")")));
  }

  private static boolean isVisible(Method method) {
    int modifiers = method.getModifiers();
    return !Modifier.isStatic(modifiers)
        && (Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers));
  }

  /** Stops the start, with the reason, unless the condition holds. */
  static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new YarnRuntimeException(
          "HeddleScheduler cannot run on Hadoop "
              + VersionInfo.getVersion()
              + ", whose internals are not what it expects: "
              + otherwise
              + ". It is tested on 3.3.6, 3.4.3 and 3.5.0. Set "
              + YarnConfiguration.RM_SCHEDULER
              + " to "
              + CapacityScheduler.class.getName()
              + "; Heddle's policies work there too.");
    }
  }

  /** Hadoop 3.3 looks for a template's policy class in the template alone, and throws. */
  static boolean bearsPolicyInOldTemplate() {
    return !VersionInfo.getVersion().startsWith("3.3.");
  }

  /** A node that the scheduler has never heard of, whose heartbeat therefore changes nothing. */
  static RMNode unknownNode(RMContext context) {
    String host = "heddle-start-up-check.invalid";
    return new RMNodeImpl(
        NodeId.newInstance(host, 0), context, host, 0, 0, null, Resources.none(), null);
  }

  /**
   * How long after its last heartbeat a node is passed over. The multiplier is Hadoop's setting
   * from 3.4.0 on, and fixed before. Unlike Hadoop, this allows for heartbeats that slow down under
   * load.
   */
  static long silenceMillis(Configuration conf) {
    long interval =
        conf.getLong(
            YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS,
            YarnConfiguration.DEFAULT_RM_NM_HEARTBEAT_INTERVAL_MS);
    if (conf.getBoolean(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_SCALING_ENABLE, false)) {
      interval =
          Math.max(interval, conf.getLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MAX_MS, 0));
    }
    return interval * conf.getInt(SKIP_NODE_MULTIPLIER, DEFAULT_SKIP_NODE_MULTIPLIER);
  }
}
