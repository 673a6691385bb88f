package io.heddle.tools.cluster.sim;

import io.heddle.tools.cluster.ClusterException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.metrics2.MetricsRecord;
import org.apache.hadoop.metrics2.impl.MetricsCollectorImpl;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** Reads Hadoop's metrics system. JMX has the same values, but some seconds old. */
public final class Metrics {
  private Metrics() {}

  public static long read(String source, String name) {
    Long value = readAll(source).get(name);
    if (value == null) {
      throw new ClusterException(source + " has no " + name);
    }
    return value;
  }

  public static Map<String, Long> readAll(String source) {
    MetricsCollectorImpl collector = new MetricsCollectorImpl();
    DefaultMetricsSystem.instance().getSource(source).getMetrics(collector, true);
    // The records' own class is not public in Hadoop 3.3.
    List<? extends MetricsRecord> records = collector.getRecords();
    Map<String, Long> values = new HashMap<>();
    records
        .get(0)
        .metrics()
        .forEach(metric -> values.put(metric.name(), metric.value().longValue()));
    return values;
  }
}
