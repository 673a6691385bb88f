package io.heddle.rm.nodes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.RETURNS_DEEP_STUBS;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LivenessTest {
  /** The node last reported at 0. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // case, interval, multiplier, the longest silence of a live node, and of one that is not gone
    "Hadoop's defaults,                1000,  2,  2000,  6000",
    "quick heartbeats shorten nothing,  250,  2,  2000,  6000",
    "a multiplier that allows for them, 250,  8,  2000,  6000",
    "a larger one,                      250, 20,  5000, 15000",
    "slow heartbeats,                  3000,  2,  6000, 18000"
  })
  void aNodeMayBeSilentFor(String name, long interval, int multiplier, long live, long gone) {
    Configuration conf = new Configuration(false);
    conf.setLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, interval);
    conf.setInt("yarn.scheduler.skip.node.multiplier", multiplier);
    Liveness liveness = new Liveness(conf);
    SchedulerNode node = mock(SchedulerNode.class, RETURNS_DEEP_STUBS);
    when(node.getRMNode().getState()).thenReturn(NodeState.RUNNING);

    assertThat(liveness.isLive(node, live)).isTrue();
    assertThat(liveness.isLive(node, live + 1)).isFalse();
    assertThat(liveness.isGone(node, gone)).isFalse();
    assertThat(liveness.isGone(node, gone + 1)).isTrue();
  }
}
