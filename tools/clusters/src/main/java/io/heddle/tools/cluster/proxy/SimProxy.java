package io.heddle.tools.cluster.proxy;

import io.heddle.opportunistic.nm.OpportunisticInterceptor;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.Context;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager.NMContext;
import org.apache.hadoop.yarn.server.nodemanager.NodeStatusUpdaterImpl;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.AMRMProxyApplicationContext;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.AMRMProxyApplicationContextImpl;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.RequestInterceptor;
import org.apache.hadoop.yarn.server.nodemanager.recovery.NMNullStateStoreService;
import org.apache.hadoop.yarn.server.nodemanager.recovery.NMStateStoreService;
import org.apache.hadoop.yarn.server.nodemanager.scheduler.DistributedScheduler;
import org.apache.hadoop.yarn.server.nodemanager.security.NMContainerTokenSecretManager;
import org.apache.hadoop.yarn.server.nodemanager.security.NMTokenSecretManagerInNM;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.security.NMTokenSecretManagerInRM;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMContainerTokenSecretManager;
import org.apache.hadoop.yarn.server.scheduler.DistributedOpportunisticContainerAllocator;

/**
 * As much of a NodeManager as an AMRMProxy pipeline needs, for the simulated cluster: Hadoop's own
 * context and secret managers, with a state store in memory.
 */
public final class SimProxy {
  private final SimCluster cluster;
  private final Configuration conf;
  private final NMContext context;
  private final Map<ApplicationAttemptId, Map<String, byte[]>> stored = new ConcurrentHashMap<>();
  private volatile long rmIdentifier;

  public SimProxy(SimCluster cluster, Configuration conf) {
    this.cluster = cluster;
    this.conf = conf;
    NMStateStoreService store =
        new NMNullStateStoreService() {
          @Override
          public boolean canRecover() {
            return true;
          }

          @Override
          public void storeAMRMProxyAppContextEntry(
              ApplicationAttemptId attempt, String key, byte[] data) {
            stored(attempt).put(key, data);
          }
        };
    context =
        new NMContext(
            new NMContainerTokenSecretManager(conf),
            new NMTokenSecretManagerInNM(),
            null,
            null,
            store,
            YarnConfiguration.isDistSchedulingEnabled(conf),
            conf);
    context.setNodeStatusUpdater(
        new NodeStatusUpdaterImpl(context, null, null, null) {
          @Override
          public long getRMIdentifier() {
            return rmIdentifier;
          }
        });
    context.setQueueableContainerAllocator(
        new DistributedOpportunisticContainerAllocator(context.getContainerTokenSecretManager()));
    heartbeat();
  }

  public Context context() {
    return context;
  }

  /** Learns the ResourceManager's identifier and its newest keys. */
  public void heartbeat() {
    RMContainerTokenSecretManager containerKeys =
        cluster.context().getContainerTokenSecretManager();
    NMTokenSecretManagerInRM nmKeys = cluster.context().getNMTokenSecretManager();
    context
        .getContainerTokenSecretManager()
        .setMasterKey(
            Objects.requireNonNullElse(containerKeys.getNextKey(), containerKeys.getCurrentKey()));
    context
        .getNMTokenSecretManager()
        .setMasterKey(Objects.requireNonNullElse(nmKeys.getNextKey(), nmKeys.getCurrentKey()));
    rmIdentifier = ResourceManager.getClusterTimeStamp();
  }

  /** An attempt's entries in the state store. */
  public Map<String, byte[]> stored(ApplicationAttemptId attempt) {
    return stored.computeIfAbsent(attempt, unused -> new ConcurrentHashMap<>());
  }

  /** What a NodeManager hands to the interceptors of an application's current attempt. */
  public AMRMProxyApplicationContext contextOf(SimApp app) {
    return new AMRMProxyApplicationContextImpl(
        context, conf, app.attemptId(), app.rmApp().getUser(), null, null, null, null);
  }

  /** The pipeline that this NodeManager's settings name, with {@code last} for Hadoop's own end. */
  public RequestInterceptor pipeline(
      SimApp app, LongSupplier clockMillis, RequestInterceptor last) {
    List<RequestInterceptor> front = new ArrayList<>();
    if (YarnConfiguration.isDistSchedulingEnabled(conf)) {
      front.add(new DistributedScheduler());
    }
    if (conf.getTrimmedStringCollection(YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE)
        .contains(OpportunisticInterceptor.class.getName())) {
      front.add(new OpportunisticInterceptor(clockMillis));
    }
    return pipeline(app, front, last);
  }

  /** Chains and initialises interceptors as a NodeManager does, and returns the first. */
  public RequestInterceptor pipeline(
      SimApp app, List<? extends RequestInterceptor> front, RequestInterceptor last) {
    RequestInterceptor first = last;
    for (int i = front.size() - 1; i >= 0; i--) {
      front.get(i).setNextInterceptor(first);
      first = front.get(i);
    }
    first.setConf(conf);
    first.init(contextOf(app));
    return first;
  }
}
