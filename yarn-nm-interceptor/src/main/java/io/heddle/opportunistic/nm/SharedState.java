package io.heddle.opportunistic.nm;

import io.heddle.opportunistic.hadoop.Clock;
import io.heddle.opportunistic.hadoop.Reporter;
import io.heddle.opportunistic.placement.ClusterView;
import io.heddle.opportunistic.settings.OpportunisticSettings;
import java.util.Map;
import java.util.Random;
import java.util.WeakHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the interceptors of one NodeManager share. Hadoop builds one interceptor for each AM. */
final class SharedState {
  private static final Logger LOG = LoggerFactory.getLogger(OpportunisticInterceptor.class);
  private static final Map<Object, SharedState> BY_NODE_MANAGER = new WeakHashMap<>();

  final InterceptorMetrics metrics = new InterceptorMetrics();
  final Clock clock;
  final Reporter reporter;
  final ClusterView view;
  private boolean announced;
  private boolean routed;

  private SharedState(Clock clock) {
    this.clock = clock;
    this.reporter = new Reporter(LOG, clock);
    this.view = new ClusterView(clock::monotonicMillis, new Random());
    Reporter.register(InterceptorMetrics.NAME, "Heddle's opportunistic interceptor", metrics);
  }

  static SharedState of(Object nodeManager, Clock clock) {
    synchronized (BY_NODE_MANAGER) {
      return BY_NODE_MANAGER.computeIfAbsent(nodeManager, unused -> new SharedState(clock));
    }
  }

  synchronized void ensureRouting(NodeManagerAccess nodeManager) {
    if (!routed) {
      routed = true;
      nodeManager.ensureRouting();
    }
  }

  /** Logs the start-up line, for the NodeManager's first AM. */
  synchronized void announce(OpportunisticSettings settings) {
    if (!announced) {
      announced = true;
      reporter.started(
          "interceptor", settings.describe(OpportunisticSettings.MAX_CONTAINERS_PER_CALL));
    }
  }

  /** Counts an AM that is not intercepted at all, and for the first says why. */
  synchronized void refuse(String cause) {
    metrics.fallbacks.incr();
    if (!announced) {
      announced = true;
      LOG.error("Heddle's interceptor passes every call through: {}", Reporter.oneLine(cause));
    }
  }
}
