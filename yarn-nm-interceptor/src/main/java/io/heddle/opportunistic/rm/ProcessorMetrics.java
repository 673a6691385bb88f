package io.heddle.opportunistic.rm;

import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.apache.hadoop.metrics2.MetricsCollector;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.lib.MetricsRegistry;
import org.apache.hadoop.metrics2.lib.MutableCounterLong;
import org.apache.hadoop.metrics2.lib.MutableGaugeLong;

/** The processor's metrics2 source. */
final class ProcessorMetrics implements MetricsSource {
  static final String NAME = "HeddleOpportunisticRM";

  private final MetricsRegistry registry = new MetricsRegistry(NAME).setContext("yarn");

  final MutableCounterLong granted = registry.newCounter("Granted", "Containers recorded", 0L);
  final MutableCounterLong grantedToQueue =
      registry.newCounter("GrantedToQueue", "Recorded containers that had to queue", 0L);
  final MutableCounterLong invalidAsks =
      registry.newCounter("InvalidAsks", "Calls refused for an invalid opportunistic ask", 0L);
  final MutableCounterLong badMessages =
      registry.newCounter("BadMessages", "Messages that were malformed or not signed", 0L);
  final MutableCounterLong fallbacks =
      registry.newCounter(
          "Fallbacks", "Attempts that lost their interceptor or the processor's placement", 0L);

  private final MutableCounterLong refused =
      registry.newCounter("Refused", "Containers refused", 0L);
  private final MutableGaugeLong waiting =
      registry.newGauge("Waiting", "Containers that wait in the interceptors", 0L);
  private final Map<Refusal, MutableCounterLong> byReason = new EnumMap<>(Refusal.class);
  private final LongSupplier waitingNow;

  ProcessorMetrics(LongSupplier waitingNow) {
    this.waitingNow = waitingNow;
    for (Refusal reason : Refusal.values()) {
      byReason.put(
          reason, registry.newCounter(reason.metric, "Refused because " + reason.meaning, 0L));
    }
  }

  void refused(Refusal reason) {
    refused.incr();
    Objects.requireNonNull(byReason.get(reason)).incr();
  }

  @Override
  public void getMetrics(MetricsCollector collector, boolean all) {
    waiting.set(waitingNow.getAsLong());
    registry.snapshot(collector.addRecord(registry.info()), true);
  }
}
