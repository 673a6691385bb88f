package io.heddle.rm.nodes;

import io.heddle.common.hearing.Pauses;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;

/** Whether a container placed on a node would be committed and launched. */
@InterfaceAudience.Private
public final class Liveness {
  /** Hadoop's setting from 3.4.0 on. Before, it does not skip silent nodes by itself. */
  public static final String SKIP_NODE_MULTIPLIER = "yarn.scheduler.skip.node.multiplier";

  public static final int DEFAULT_SKIP_NODE_MULTIPLIER = 2;
  private static final int SILENCES_UNTIL_GONE = 3;

  /**
   * What Hadoop's defaults come to. A collection or a busy machine holds a healthy NodeManager up
   * for just as long where it is told to report more often.
   */
  public static final long SHORTEST_SILENCE_MILLIS = 2000;

  private final int multiplier;

  /** The longest interval that scaling under load may come to; 0 without scaling. */
  private final long scaledMillis;

  private volatile long intervalMillis;

  /** Stays empty unless it is told of heartbeats, which the stock scheduler does not do. */
  final Pauses pauses;

  /** Unlike Hadoop, this allows for heartbeats that slow down under load. */
  public Liveness(Configuration conf) {
    multiplier = conf.getInt(SKIP_NODE_MULTIPLIER, DEFAULT_SKIP_NODE_MULTIPLIER);
    scaledMillis =
        conf.getBoolean(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_SCALING_ENABLE, false)
            ? conf.getLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MAX_MS, 0)
            : 0;
    intervalMillis =
        Math.max(
            scaledMillis,
            conf.getLong(
                YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS,
                YarnConfiguration.DEFAULT_RM_NM_HEARTBEAT_INTERVAL_MS));
    pauses = new Pauses(intervalMillis);
  }

  /**
   * Takes in a heartbeat. Only its reply shows that a refresh of the nodes has changed the
   * interval.
   */
  void heard(SchedulerNode node, long now) {
    long told = node.getRMNode().getLastNodeHeartBeatResponse().getNextHeartBeatInterval();
    if (told > 0 && Math.max(told, scaledMillis) != intervalMillis) {
      intervalMillis = Math.max(told, scaledMillis);
      pauses.setInterval(intervalMillis);
    }
    pauses.heard(now);
  }

  long intervalMillis() {
    return Math.max(1, intervalMillis);
  }

  /** Whether the node is running and has reported lately. */
  public boolean isLive(SchedulerNode node, long now) {
    return isRunning(node, now, silenceMillis());
  }

  /** Takes a longer silence, so that a few missed heartbeats do not cost a reservation. */
  boolean isGone(SchedulerNode node, long now) {
    return !isRunning(node, now, silenceMillis() * SILENCES_UNTIL_GONE);
  }

  private long silenceMillis() {
    return Math.max(SHORTEST_SILENCE_MILLIS, multiplier * intervalMillis);
  }

  private boolean isRunning(SchedulerNode node, long now, long longestSilence) {
    return !pauses.isSilent(node.getLastHeartbeatMonotonicTime(), now, longestSilence)
        && node.getRMNode().getState() == NodeState.RUNNING;
  }
}
