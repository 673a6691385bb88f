package io.heddle.opportunistic.nm;

import io.heddle.opportunistic.hadoop.Carrier;
import io.heddle.opportunistic.hadoop.Clock;
import io.heddle.opportunistic.settings.OpportunisticSettings;
import java.io.IOException;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.AMRMProxyApplicationContext;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.AbstractRequestInterceptor;
import org.apache.hadoop.yarn.server.nodemanager.amrmproxy.RequestInterceptor;
import org.jspecify.annotations.Nullable;

/**
 * Places an AM's opportunistic containers from its NodeManager. Name it first in {@code
 * yarn.nodemanager.amrmproxy.interceptor-class.pipeline}; it needs {@code OpportunisticProcessor}
 * in the ResourceManager, and {@link OpportunisticListener} for the AMs that do not opt in.
 *
 * <p>Where it cannot work, it logs why and passes calls through, so that the ResourceManager's own
 * allocator serves opportunistic asks.
 */
@InterfaceAudience.Public
public final class OpportunisticInterceptor extends AbstractRequestInterceptor {
  private static final String NO_LAST_INTERCEPTOR =
      YarnConfiguration.AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE
          + " ends with Heddle's interceptor; it must end with "
          + YarnConfiguration.DEFAULT_AMRM_PROXY_INTERCEPTOR_CLASS_PIPELINE;

  private final Clock clock;
  private volatile @Nullable AttemptSession session;
  private volatile @Nullable InterceptorMetrics metrics;

  /** Called by the NodeManager, once for each AM. */
  public OpportunisticInterceptor() {
    this.clock = Clock.SYSTEM;
  }

  /** For simulations, which have a time of their own. */
  @InterfaceAudience.Private
  public OpportunisticInterceptor(LongSupplier clockMillis) {
    this.clock = new Clock(clockMillis);
  }

  @Override
  public void init(AMRMProxyApplicationContext application) {
    MasterRouting.keepToken(application);
    super.init(application);
    NodeManagerAccess nodeManager;
    boolean stockSchedulerOn;
    try {
      nodeManager = new NodeManagerAccess(application, clock);
      stockSchedulerOn = nodeManager.isStockSchedulerOn();
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      SharedState.of(OpportunisticInterceptor.class, clock)
          .refuse(
              "the NodeManager of Hadoop "
                  + VersionInfo.getVersion()
                  + " is not as expected: "
                  + (e.getCause() == null ? e : e.getCause()));
      return;
    }
    SharedState shared = SharedState.of(nodeManager.identity(), clock);
    metrics = shared.metrics;
    shared.ensureRouting(nodeManager);
    try {
      nodeManager.dropEarlierAttempts();
    } catch (IOException | RuntimeException e) {
      shared.reporter.fault("Heddle's interceptor cannot write to the state store", e);
    }
    if (stockSchedulerOn) {
      shared.refuse(
          YarnConfiguration.DIST_SCHEDULING_ENABLED
              + " is true, so Hadoop's own scheduler takes the asks first; set it to false");
      return;
    }
    if (getNextInterceptor() == null) {
      shared.refuse(NO_LAST_INTERCEPTOR);
      return;
    }
    try {
      OpportunisticSettings settings =
          new OpportunisticSettings(application.getConf(), application.getConf()::get);
      int maxPerCall = settings.get(OpportunisticSettings.MAX_CONTAINERS_PER_CALL);
      shared.announce(settings);
      session = new AttemptSession(nodeManager, shared, maxPerCall, getNextInterceptor());
    } catch (IllegalArgumentException e) {
      shared.refuse(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void recover(Map<String, byte[]> recovered) {
    super.recover(recovered);
    if (recovered.containsKey(AttemptState.STORE_KEY)) {
      countAsProxied();
    }
    AttemptSession current = session;
    if (current != null) {
      current.recover(recovered.get(AttemptState.STORE_KEY));
    }
  }

  @Override
  public RegisterApplicationMasterResponse registerApplicationMaster(
      RegisterApplicationMasterRequest request) throws YarnException, IOException {
    countAsProxied();
    AttemptSession current = session;
    RegisterApplicationMasterResponse response =
        current == null ? next().registerApplicationMaster(request) : current.register(request);
    Carrier.takeReply(response);
    return response;
  }

  @Override
  public AllocateResponse allocate(AllocateRequest request) throws YarnException, IOException {
    countAsProxied();
    AttemptSession current = session;
    if (current != null) {
      return current.allocate(request);
    }
    AllocateResponse response = next().allocate(request);
    // The repeated answer to a call from before the NodeManager's restart may hold one.
    Carrier.takeReply(response);
    return response;
  }

  @Override
  public FinishApplicationMasterResponse finishApplicationMaster(
      FinishApplicationMasterRequest request) throws YarnException, IOException {
    return next().finishApplicationMaster(request);
  }

  @Override
  public void shutdown() {
    AttemptSession current = session;
    if (current != null) {
      current.close();
    }
    InterceptorMetrics counted = metrics;
    metrics = null;
    if (counted != null) {
      counted.masters.remove(this);
    }
    MasterRouting.forgetToken(getApplicationContext().getApplicationAttemptId());
    super.shutdown();
  }

  private void countAsProxied() {
    InterceptorMetrics counted = metrics;
    if (counted != null) {
      counted.masters.add(this);
    }
  }

  private RequestInterceptor next() throws YarnException {
    RequestInterceptor next = getNextInterceptor();
    if (next == null) {
      throw new YarnException(NO_LAST_INTERCEPTOR);
    }
    return next;
  }
}
