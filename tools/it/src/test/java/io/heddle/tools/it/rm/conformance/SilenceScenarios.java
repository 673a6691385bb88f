package io.heddle.tools.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.junit.jupiter.api.Test;

/** Nodes that stop reporting. */
abstract class SilenceScenarios extends Scenarios {
  @Test
  void aSilentNodeGetsNothingUntilItReportsAgain() throws Exception {
    NodeId reporting = cluster.node(4);
    NodeId silent = cluster.node(16);
    fallSilent(silent);

    Job job = cluster.job("a").ask(10, 1);
    cluster.expect(job, 4);
    assertThat(job.nodes()).containsOnly(reporting);

    cluster.sim().node(silent).resume();
    cluster.expect(job, 10);
  }

  @Test
  void aReservationOnASilentNodeIsMadeGoodElsewhere() throws Exception {
    Job filler = cluster.fill("a", cluster.nodes(3, 8), 4);
    Job large = cluster.job("b").ask(1, 6);
    NodeId reserved = cluster.awaitReservation();
    fallSilent(reserved);

    cluster.finish(filler.live());

    cluster.expect(large, 1);
    assertThat(large.nodes()).doesNotContain(reserved);
    cluster.sim().node(reserved).resume();
  }

  @Test
  void aReservationKeepsItsSavedRoomThroughAFewMissedHeartbeats() throws Exception {
    List<NodeId> full = cluster.nodes(2, 8);
    NodeId nearest = cluster.node(8);
    cluster.fill("b", full, 8);
    Job inTheWay = cluster.fill("b", List.of(nearest), 3);
    // Room that is no use to the large ask, but gives the cluster the headroom to reserve.
    cluster.nodes(2, 2);
    Job large = cluster.job("a");
    Job small = cluster.job("c");
    cluster.round();
    large.ask(1, 6);
    cluster.awaitReservation();
    small.ask(20, 1);

    // The ResourceManager's own long pause looks the same.
    fallSilent(nearest);
    cluster.sim().node(nearest).resume();
    cluster.settle();

    assertThat(small.nodes()).doesNotContain(nearest);
    cluster.finish(inTheWay.live());
    cluster.expect(large, 1);
  }

  @Test
  void aLostNodesContainersAreReportedAndReplacedElsewhere() throws Exception {
    NodeId other = cluster.node(4);
    NodeId lost = cluster.node(16);
    Job job = cluster.fill("a", List.of(lost), 2);
    cluster.sim().node(lost).silence();

    cluster.sim().dispatch(new RMNodeEvent(lost, RMNodeEventType.EXPIRE));

    cluster.until("the container is reported lost", () -> job.live().isEmpty());
    cluster.expect(job.ask(6, 1), 4);
    assertThat(job.nodes()).containsOnly(other);
  }

  /** The node has missed three heartbeats. It may miss two, and keeps a reservation for six. */
  private void fallSilent(NodeId node) throws IllegalAccessException {
    cluster.round();
    cluster.sim().node(node).silence();
    cluster.sim().node(node).backdateHeartbeat(HighAvailabilityTest.HEARTBEAT.multipliedBy(3));
    cluster.round();
  }
}
