package io.heddle.rm.hadoop;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AppSchedulingInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ApplicationPlacementAllocatorFactory;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceLimits;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.LeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.ParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.AllocationTagsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.CandidateNodeSet;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/**
 * What HeddleScheduler takes for granted about Hadoop's internals, and the checks that stop the
 * start on a Hadoop where it is not so. An override whose method is gone would otherwise never be
 * called, and the scheduler would go wrong quietly.
 */
@InterfaceAudience.Private
public final class SeamCheck {
  /** Marks a method, in a subclass of one of Hadoop's classes, that overrides nothing. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.METHOD)
  public @interface Own {}

  private SeamCheck() {}

  /**
   * Checks the methods that Heddle overrides, and the internal ones that a pass calls.
   *
   * @param subclasses Heddle's subclasses of Hadoop's classes, which may fail to load
   */
  public static void checkMethods(Supplier<List<Class<?>>> subclasses) {
    List<String> missing = new ArrayList<>();
    try {
      checkOverrides(WrappingAllocator.class, missing);
      subclasses.get().forEach(ours -> checkOverrides(ours, missing));
      checkCalls(missing);
    } catch (LinkageError e) {
      missing.add(e.toString());
    }
    require(missing.isEmpty(), String.join("; ", missing));
    try {
      Class.forName(
          WrappingAllocator.class.getName(),
          false,
          ApplicationPlacementAllocatorFactory.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      require(false, "Hadoop's class loader does not see Heddle's jar");
    }
  }

  /** In these classes, a public or protected instance method is an override or is {@link Own}. */
  private static void checkOverrides(Class<?> ours, List<String> missing) {
    Class<?> theirs = ours.getSuperclass();
    for (Method method : ours.getDeclaredMethods()) {
      if (isVisible(method) && !method.isSynthetic() && !method.isAnnotationPresent(Own.class)) {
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
    for (String method : Arrays.asList("getAllNodes", "getPartition")) {
      expect(CandidateNodeSet.class, method, missing);
    }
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
    expect(AllocationTagsManager.class, "getAllocationTagsWithCount", missing, NodeId.class);
    expect(LeafQueue.class, "getOrderingPolicy", missing);
    expect(LeafQueue.class, "getPendingAppsOrderingPolicy", missing);
    expect(
        LeafQueue.class, "getUserAMResourceLimitPerPartition", missing, String.class, String.class);
    expect(UsersManager.class, "getUserLimit", missing);
    expect(ParentQueue.class, "getQueueOrderingPolicy", missing);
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
    expect(FiCaSchedulerNode.class, "updateTotalResource", missing, Resource.class);
    expect(FiCaSchedulerNode.class, "setReservedContainer", missing, RMContainer.class);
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
  public static void require(boolean condition, String otherwise) {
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
}
