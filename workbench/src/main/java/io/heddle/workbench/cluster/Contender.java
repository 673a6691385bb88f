package io.heddle.workbench.cluster;

import io.heddle.opportunistic.nm.OpportunisticInterceptor;
import io.heddle.opportunistic.rm.OpportunisticProcessor;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.DefaultRequestInterceptor;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.RequestInterceptor;
import org.apache.hadoop.yarn.server.nodemanager.scheduler.DistributedScheduler;

/**
 * One way of allocating opportunistic containers.
 *
 * @param nodesUsed how many of the least loaded nodes a stock allocator chooses from
 */
public record Contender(Kind kind, int nodesUsed) {
  private static final int DEFAULT_NODES_USED =
      YarnConfiguration.DEFAULT_OPP_CONTAINER_ALLOCATION_NODES_NUMBER_USED;

  public static final Contender HEDDLE = new Contender(Kind.HEDDLE, DEFAULT_NODES_USED);
  public static final Contender DISTRIBUTED = new Contender(Kind.DISTRIBUTED, DEFAULT_NODES_USED);
  public static final Contender CENTRALISED = new Contender(Kind.CENTRALISED, DEFAULT_NODES_USED);
  public static final List<Contender> ALL = List.of(HEDDLE, DISTRIBUTED, CENTRALISED);

  /** Every NodeManager's queue, as in conf/yarn-site.xml. */
  public static final int QUEUE_CAPACITY = 10;

  /** Who places. */
  public enum Kind {
    HEDDLE,
    DISTRIBUTED,
    CENTRALISED
  }

  /** The settings that switch it on, for a cluster with no plugins. */
  public Map<String, String> settings() {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put(YarnConfiguration.OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED, "true");
    settings.put(
        YarnConfiguration.NM_OPPORTUNISTIC_CONTAINERS_MAX_QUEUE_LENGTH, "" + QUEUE_CAPACITY);
    settings.put(YarnConfiguration.AMRM_PROXY_ENABLED, "" + (kind != Kind.CENTRALISED));
    settings.put(YarnConfiguration.DIST_SCHEDULING_ENABLED, "" + (kind == Kind.DISTRIBUTED));
    if (kind == Kind.HEDDLE) {
      settings.put(
          YarnConfiguration.RM_APPLICATION_MASTER_SERVICE_PROCESSORS,
          OpportunisticProcessor.class.getName());
      settings.put(
          YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE,
          OpportunisticInterceptor.class.getName()
              + ","
              + DefaultRequestInterceptor.class.getName());
    }
    if (nodesUsed != DEFAULT_NODES_USED) {
      settings.put(YarnConfiguration.OPP_CONTAINER_ALLOCATION_NODES_NUMBER_USED, "" + nodesUsed);
      if (!VersionInfo.getVersion().startsWith("3.3.")) {
        settings.put(
            YarnConfiguration.NM_CONTAINER_QUEUING_LOAD_COMPARATOR, "QUEUE_LENGTH_THEN_RESOURCES");
      }
    }
    return settings;
  }

  /** The interceptors in front of the one that calls the ResourceManager. */
  public List<RequestInterceptor> interceptors(LongSupplier clockMillis) {
    return switch (kind) {
      case HEDDLE -> List.of(new OpportunisticInterceptor(clockMillis));
      case DISTRIBUTED -> List.of(new DistributedScheduler());
      case CENTRALISED -> List.of();
    };
  }

  @Override
  public String toString() {
    String name = kind == Kind.HEDDLE ? "Heddle" : "stock " + kind.name().toLowerCase(Locale.ROOT);
    return nodesUsed == DEFAULT_NODES_USED ? name : name + ", tuned (" + nodesUsed + " nodes)";
  }
}
