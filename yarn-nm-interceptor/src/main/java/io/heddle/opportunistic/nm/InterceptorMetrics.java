package io.heddle.opportunistic.nm;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.metrics2.MetricsCollector;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.lib.MetricsRegistry;
import org.apache.hadoop.metrics2.lib.MutableCounterLong;
import org.apache.hadoop.metrics2.lib.MutableGaugeLong;

/** The interceptor's metrics2 source, summed over a NodeManager's AMs. */
final class InterceptorMetrics implements MetricsSource {
  static final String NAME = "HeddleOpportunisticNM";

  private final MetricsRegistry registry = new MetricsRegistry(NAME).setContext("yarn");

  final MutableCounterLong granted =
      registry.newCounter("Granted", "Containers placed here and recorded by the RM", 0L);
  final MutableCounterLong refused =
      registry.newCounter("Refused", "Placements that the RM refused, to be tried again", 0L);
  final MutableCounterLong fallbacks =
      registry.newCounter("Fallbacks", "Times that an attempt was left to the RM's allocator", 0L);
  final MutableGaugeLong waiting =
      registry.newGauge("Waiting", "Containers asked for and not yet granted", 0L);
  private final MutableGaugeLong proxied =
      registry.newGauge("ProxiedMasters", "AMs that need this NodeManager's proxy", 0L);

  /** The interceptors whose AMs have called the proxy. */
  final Set<Object> masters = ConcurrentHashMap.newKeySet();

  @Override
  public void getMetrics(MetricsCollector collector, boolean all) {
    proxied.set(masters.size());
    registry.snapshot(collector.addRecord(registry.info()), true);
  }
}
