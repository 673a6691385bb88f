package io.heddle.tools.cluster.sim;

import io.heddle.tools.cluster.ClusterException;
import java.util.List;
import org.apache.hadoop.metrics2.AbstractMetric;
import org.apache.hadoop.metrics2.MetricsRecord;
import org.apache.hadoop.metrics2.impl.MetricsCollectorImpl;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** Reads Hadoop's metrics system. JMX has the same values, but some seconds old. */
public final class Metrics {
  private Metrics() {}

  public static long read(String source, String name) {
    MetricsCollectorImpl collector = new MetricsCollectorImpl();
    DefaultMetricsSystem.instance().getSource(source).getMetrics(collector, true);
    // The records' own class is not public in Hadoop 3.3.
    List<? extends MetricsRecord> records = collector.getRecords();
    for (AbstractMetric metric : records.get(0).metrics()) {
      if (metric.name().equals(name)) {
        return metric.value().longValue();
      }
    }
    throw new ClusterException(source + " has no " + name);
  }
}
