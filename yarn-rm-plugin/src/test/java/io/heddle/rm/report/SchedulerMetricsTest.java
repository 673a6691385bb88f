package io.heddle.rm.report;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.junit.jupiter.api.Test;

class SchedulerMetricsTest {
  @Test
  void twoSchedulersInOneProcessAreBothPublishedAndGiveTheirNamesBack() {
    DefaultMetricsSystem.initialize("Test");
    try {
      SchedulerMetrics first = new SchedulerMetrics();
      SchedulerMetrics second = new SchedulerMetrics();
      SchedulerMetrics afterFailover = new SchedulerMetrics();

      first.register();
      second.register();
      assertThat(DefaultMetricsSystem.instance().getSource("HeddleScheduler")).isSameAs(first);
      first.unregister();
      afterFailover.register();

      assertThat(DefaultMetricsSystem.instance().getSource("HeddleScheduler"))
          .isSameAs(afterFailover);
      assertThat(DefaultMetricsSystem.instance().getSource("HeddleScheduler-1")).isSameAs(second);
      second.unregister();
      afterFailover.unregister();
    } finally {
      DefaultMetricsSystem.shutdown();
    }
  }
}
