package io.heddle.tools.check;

import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_ENABLED;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.DIST_SCHEDULING_ENABLED;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED;
import static org.apache.hadoop.yarn.conf.YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS;

import io.heddle.opportunistic.nm.OpportunisticInterceptor;
import io.heddle.opportunistic.rm.OpportunisticProcessor;
import io.heddle.opportunistic.settings.OpportunisticSettings;
import io.heddle.rm.settings.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.yarn.ams.ApplicationMasterServiceProcessor;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.DefaultRequestInterceptor;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.FederationInterceptor;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.RequestInterceptor;
import org.apache.hadoop.yarn.server.nodemanager.scheduler.DistributedScheduler;

/** Checks both halves of yarn-nm-interceptor, and what they need from Hadoop. */
final class OpportunisticRules {
  private static final String PIPELINE = AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE;
  private static final String PROCESSORS = RM_APPLICATION_MASTER_SERVICE_PROCESSORS;
  private static final String INTERCEPTOR = OpportunisticInterceptor.class.getName();
  private static final String PROCESSOR = OpportunisticProcessor.class.getName();
  private static final String DEFAULT_LAST = DefaultRequestInterceptor.class.getName();
  private static final String AM_FAILS = "No ApplicationMaster can run on these NodeManagers.";
  private static final String PREEMPTED =
      "Hadoop's DistributedScheduler takes the opportunistic asks, and Heddle sees none.";

  /** From Hadoop 3.4, this key can bound the queue by resources in place of its length. */
  private static final String QUEUE_POLICY =
      "yarn.nodemanager.opportunistic-containers-queue-policy";

  /** The interceptors that call a ResourceManager, and refuse to have one after them. */
  private static final Set<String> FINAL =
      Set.of(DEFAULT_LAST, FederationInterceptor.class.getName());

  private static final ClassKey INTERCEPTOR_CLASS =
      new ClassKey(
          RequestInterceptor.class,
          List.of(
              OpportunisticInterceptor.class,
              DefaultRequestInterceptor.class,
              FederationInterceptor.class),
          AM_FAILS);
  private static final ClassKey PROCESSOR_CLASS =
      new ClassKey(
          ApplicationMasterServiceProcessor.class,
          List.of(OpportunisticProcessor.class),
          SchedulerRules.NO_START);

  private final Keys site;
  private final SchedulerRules scheduler;
  private final List<String> pipeline = new ArrayList<>();
  private final List<String> processors = new ArrayList<>();

  OpportunisticRules(Keys site, SchedulerRules scheduler) {
    this.scheduler = scheduler;
    this.site = site;
  }

  /** Checks only what a ResourceManager reads, and returns the state of its half. */
  Plugin checkResourceManagerAlone() {
    boolean processor = checkProcessors();
    if (processor) {
      checkResourceManager(true, false, site.isOn(DIST_SCHEDULING_ENABLED));
      checkStockScheduler();
      checkDevices();
      checkSettings(true);
    }
    return stateOfProcessor(processor);
  }

  /** Checks, and returns the state of each half. */
  List<Plugin> check() {
    boolean processor = checkProcessors();
    // Split as Hadoop splits this key: by commas alone, and a blank item counts.
    for (String name : site.conf().getStringCollection(PIPELINE)) {
      pipeline.add(INTERCEPTOR_CLASS.check(site, PIPELINE, name.trim()));
    }
    boolean distributed = site.isOn(DIST_SCHEDULING_ENABLED);
    boolean proxy = site.isOn(AMRM_PROXY_ENABLED) || distributed;
    boolean interceptor = pipeline.contains(INTERCEPTOR);

    if (proxy || interceptor) {
      checkPipelineEnds();
    }
    if (interceptor) {
      checkInterceptor(proxy, distributed);
      checkQueueLength();
    }
    List<String> listeners = ListenerRules.listeners(site);
    boolean listener = listeners.contains(ListenerRules.LISTENER);
    requireOnce(ListenerRules.KEY, listeners, ListenerRules.LISTENER);
    ProxyRules dialling = new ProxyRules(site, listener);
    dialling.checkAddressesDiffer();
    if (dialling.checkEnvironment(interceptor) && proxy) {
      if (interceptor) {
        dialling.checkWithInterceptor();
      } else {
        dialling.checkWithoutInterceptor();
      }
    }
    if ((interceptor || processor) && !listener && hasQueue()) {
      ListenerRules.checkQueue(site, scheduler.countsMemoryOnly());
    }
    if (interceptor || processor) {
      checkResourceManager(processor, interceptor, distributed);
    }
    if (processor) {
      checkStockScheduler();
      checkDevices();
    }
    checkSettings(interceptor || processor || listener);
    return List.of(
        new Plugin(
            "yarn-nm-interceptor",
            "NodeManager half",
            interceptor && proxy && !distributed,
            interceptor ? INTERCEPTOR : ""),
        new Plugin(
            "yarn-nm-interceptor", "listener", listener, listener ? ListenerRules.LISTENER : ""),
        stateOfProcessor(processor));
  }

  private static Plugin stateOfProcessor(boolean on) {
    return new Plugin("yarn-nm-interceptor", "ResourceManager half", on, on ? PROCESSOR : "");
  }

  /** Checks the processors' names, and says whether Heddle's is among them. */
  private boolean checkProcessors() {
    for (String name : site.conf().getTrimmedStrings(PROCESSORS)) {
      processors.add(PROCESSOR_CLASS.check(site, PROCESSORS, name));
    }
    return processors.contains(PROCESSOR);
  }

  private void checkPipelineEnds() {
    String last = pipeline.isEmpty() ? "" : pipeline.get(pipeline.size() - 1);
    String fix = "End the list with " + DEFAULT_LAST + ".";
    if (pipeline.stream().limit(Math.max(0, pipeline.size() - 1)).anyMatch(FINAL::contains)) {
      site.error(
          PIPELINE,
          "An interceptor follows the final one, which calls the ResourceManager.",
          AM_FAILS,
          fix);
    } else if (pipeline.isEmpty()
        || last.equals(INTERCEPTOR)
        || last.equals(DistributedScheduler.class.getName())) {
      site.error(
          PIPELINE, "It has no final interceptor, to call the ResourceManager.", AM_FAILS, fix);
    } else if (!FINAL.contains(last) && pipeline.contains(INTERCEPTOR)) {
      site.warn(
          PIPELINE,
          "It ends with \"" + last + "\", which is not one of Hadoop's final interceptors.",
          "Unless that calls the ResourceManager itself: " + AM_FAILS,
          fix);
    }
  }

  private void checkInterceptor(boolean proxy, boolean distributed) {
    if (distributed) {
      site.error(
          DIST_SCHEDULING_ENABLED,
          "Stock distributed scheduling is on.",
          PREEMPTED,
          "Set it to false, and " + AMRM_PROXY_ENABLED + " to true.");
    }
    if (!proxy) {
      site.error(
          AMRM_PROXY_ENABLED,
          "The interceptor is in the pipeline, but the NodeManager's proxy is off.",
          "The interceptor never runs.",
          "Set it to true.");
    }
    if (pipeline.contains(DistributedScheduler.class.getName())) {
      site.error(
          PIPELINE, "It holds Hadoop's DistributedScheduler too.", PREEMPTED, "Remove that class.");
    } else if (pipeline.indexOf(INTERCEPTOR) > 0 && !FINAL.contains(pipeline.get(0))) {
      site.warn(
          PIPELINE,
          "Heddle's interceptor is not the first.",
          "It sees only the asks that the interceptors before it pass on.",
          "Put " + INTERCEPTOR + " first.");
    }
    requireOnce(PIPELINE, pipeline, INTERCEPTOR);
    if (pipeline.contains(FederationInterceptor.class.getName())) {
      site.warn(
          PIPELINE,
          "It has both Heddle's interceptor and YARN Federation's.",
          "Heddle places containers within one cluster, and is not tested under Federation.",
          "Use one of the two.");
    }
  }

  private void checkQueueLength() {
    String key = NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH;
    Integer length = site.integer(key, 0, "NodeManager");
    if (length != null && length <= 0 && !queuesByResources()) {
      site.error(
          key,
          site.isSet(key)
              ? Keys.is(site.trimmed(key))
              : "It is not set, and Hadoop's default is 0.",
          "These NodeManagers can run no opportunistic container, even when they have room.",
          "Set it above 0, for example to 10.");
    }
  }

  private boolean queuesByResources() {
    return site.trimmed(QUEUE_POLICY).equals("BY_RESOURCES") && !HadoopRelease.isBefore34();
  }

  private boolean hasQueue() {
    return queuesByResources()
        || NumberUtils.toLong(site.trimmed(NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH)) > 0;
  }

  /** Two faults of Hadoop's that only a scheduler can cure. */
  private void checkStockScheduler() {
    if (!scheduler.isStock()) {
      return;
    }
    String fix = "Use HeddleScheduler";
    site.warn(
        YarnConfiguration.RM_SCHEDULER,
        "The stock scheduler runs with opportunistic containers.",
        "When one container is released or killed, it can take the node's opportunistic ones for lost.",
        fix + ".");
    if (site.isOn(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS)) {
      site.warn(
          YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS,
          "Under the stock scheduler, preemption picks opportunistic containers too.",
          "Their ApplicationMaster's calls fail, and lazy preemption overfills nodes.",
          fix + ", or set disable_preemption on the queues that use them.");
    }
  }

  private void checkDevices() {
    String key = OpportunisticSettings.ALLOWED_RESOURCE_TYPES.key();
    if (!site.trimmed(key).isEmpty()) {
      site.warn(
          key,
          "The scheduler may give what an opportunistic container holds to a guaranteed one too.",
          "If the type is a device, such as a GPU, the guaranteed container fails at its launch.",
          "List only types that NodeManagers do not hand out.");
    }
  }

  private void checkResourceManager(boolean processor, boolean interceptor, boolean distributed) {
    if (!processor) {
      site.error(
          PROCESSORS,
          "The interceptor is on, but its ResourceManager half is missing.",
          "The interceptor places nothing, and passes opportunistic asks on to the ResourceManager.",
          "Add "
              + PROCESSOR
              + ", with yarn-nm-interceptor's jar on the ResourceManager's classpath."
              + " If its own file has that, copy its keys into this folder to check both.");
    }
    if (processor && scheduler.isOtherScheduler()) {
      site.error(
          PROCESSORS,
          "Heddle's processor needs the Capacity Scheduler or HeddleScheduler.",
          SchedulerRules.NO_START,
          "Remove the processor, or change " + YarnConfiguration.RM_SCHEDULER + ".");
    }
    if (distributed && !interceptor) {
      site.warn(
          DIST_SCHEDULING_ENABLED,
          "Stock distributed scheduling is on.",
          "Where NodeManagers have it on: " + PREEMPTED,
          "Set it to false before you add Heddle's interceptor.");
    }
    requireOnce(PROCESSORS, processors, PROCESSOR);
    if (!site.isOn(OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED)) {
      site.error(
          OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED,
          "It is off, and yarn-nm-interceptor needs it.",
          processor
              ? SchedulerRules.NO_START
              : "The ResourceManager grants no opportunistic containers.",
          "Set it to true.");
    }
  }

  private void checkSettings(boolean inUse) {
    for (var problem : new OpportunisticSettings(site.conf(), site.conf()::get).problems()) {
      site.error(
          new Problem(problem.key(), problem.value(), problem.message()),
          "A ResourceManager with the processor does not start, and the interceptor turns itself off.");
    }
    if (!inUse) {
      site.firstUnder(HeddleKeys.OPPORTUNISTIC)
          .ifPresent(
              key ->
                  site.warn(
                      key,
                      "It is a setting of yarn-nm-interceptor, which is off.",
                      "It has no effect.",
                      "To turn that on, see docs/opportunistic.md."));
    }
  }

  private void requireOnce(String key, List<String> classes, String name) {
    if (Collections.frequency(classes, name) > 1) {
      site.error(key, name + " is listed twice.", "Each call is handled twice.", "List it once.");
    }
  }
}
