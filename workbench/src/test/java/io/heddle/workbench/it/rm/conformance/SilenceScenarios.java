package io.heddle.workbench.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeEventType;
import org.junit.jupiter.api.Test;

/** Nodes that stop reporting. */
abstract class SilenceScenarios extends Scenarios {
  SilenceScenarios(Rig rig) {
    super(rig);
  }

  @Test
  void aSilentNodeGetsNothingUntilItReportsAgain() throws Exception {
    NodeId reporting = rig.node(4);
    NodeId silent = rig.node(16);
    fallSilent(silent);

    Job job = rig.job("a").ask(10, 1);
    rig.expect(job, 4);
    assertThat(job.nodes()).containsOnly(reporting);

    rig.cluster().node(silent).resume();
    rig.expect(job, 10);
  }

  @Test
  void aReservationOnASilentNodeIsMadeGoodElsewhere() throws Exception {
    Job filler = rig.fill("a", rig.nodes(3, 8), 4);
    Job large = rig.job("b").ask(1, 6);
    NodeId reserved = rig.awaitReservation();
    fallSilent(reserved);

    rig.finish(filler.live());

    rig.expect(large, 1);
    assertThat(large.nodes()).doesNotContain(reserved);
    rig.cluster().node(reserved).resume();
  }

  @Test
  void aReservationKeepsItsSavedRoomThroughAFewMissedHeartbeats() throws Exception {
    List<NodeId> full = rig.nodes(2, 8);
    NodeId nearest = rig.node(8);
    rig.fill("b", full, 8);
    Job inTheWay = rig.fill("b", List.of(nearest), 3);
    // Room that is no use to the large ask, but gives the cluster the headroom to reserve.
    rig.nodes(2, 2);
    Job large = rig.job("a");
    Job small = rig.job("c");
    long start = System.nanoTime();
    rig.round();
    large.ask(1, 6);
    rig.awaitReservation();
    small.ask(20, 1);

    // The ResourceManager's own long pause looks the same.
    fallSilent(nearest);
    rig.cluster().node(nearest).resume();
    rig.settle();

    assumeTrue(
        System.nanoTime() - start < 6 * HighAvailabilityTest.HEARTBEAT.toNanos(),
        "After six missed heartbeats a reservation is rightly dropped");
    assertThat(small.nodes()).doesNotContain(nearest);
    rig.finish(inTheWay.live());
    rig.expect(large, 1);
  }

  @Test
  void aLostNodesContainersAreReportedAndReplacedElsewhere() throws Exception {
    NodeId other = rig.node(4);
    NodeId lost = rig.node(16);
    Job job = rig.fill("a", List.of(lost), 2);
    rig.cluster().node(lost).silence();

    rig.dispatch(new RMNodeEvent(lost, RMNodeEventType.EXPIRE));

    rig.until("the container is reported lost", () -> job.live().isEmpty());
    rig.expect(job.ask(6, 1), 4);
    assertThat(job.nodes()).containsOnly(other);
  }

  /** Returns once the node has missed three heartbeats. Hadoop allows it two. */
  private void fallSilent(NodeId node) {
    rig.round();
    rig.cluster().node(node).silence();
    long end = System.nanoTime() + 3 * HighAvailabilityTest.HEARTBEAT.toNanos();
    rig.until("three heartbeats are missed", () -> System.nanoTime() - end > 0);
  }
}
