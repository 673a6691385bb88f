package io.heddle.tools.it.rm.conformance;

import static io.heddle.tools.it.rm.conformance.ScenarioSettings.EXCLUSIVE;
import static io.heddle.tools.it.rm.conformance.ScenarioSettings.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.junit.jupiter.api.Test;

/** The containers of ApplicationMasters that the ResourceManager itself asks for and launches. */
abstract class MasterScenarios extends Scenarios {
  @Test
  void aMasterStartsAndItsOwnContainerIsNotHandedToIt() throws Exception {
    cluster.nodes(2, 4);
    Job job = cluster.start(cluster.submitManaged("a", Ask.of(1, 2)));

    cluster.expect(job.ask(8, 1), 6);
    assertThat(job.live()).noneMatch(c -> c.getId().equals(cluster.masterOf(job.id()).getId()));
  }

  @Test
  void aMasterWaitsForRoom() throws Exception {
    Job filler = cluster.fill("b", cluster.nodes(2, 4), 3);
    ApplicationId app = cluster.submitManaged("a", Ask.of(1, 2));
    cluster.settle();
    assertThat(cluster.masterOf(app)).isNull();

    cluster.finish(filler.live());
    cluster.expect(cluster.start(app).ask(1, 1), 1);
  }

  @Test
  void theMastersShareOfAQueueHoldsTheNextOneBack() throws Exception {
    cluster.configure("root.a.maximum-am-resource-percent=0.2");
    cluster.nodes(2, 8);
    Job first = cluster.start(cluster.submitManaged("a", Ask.of(1, 3)));
    ApplicationId second = cluster.submitManaged("a", Ask.of(1, 3));
    cluster.settle();
    assertThat(cluster.masterOf(second)).isNull();

    cluster.kill(first);
    cluster.expect(cluster.start(second).ask(1, 1), 1);
  }

  @Test
  void aMasterRunsInThePartitionOrOnTheHostThatItNames() throws Exception {
    NodeId host = cluster.nodes(4, 8).get(2);
    NodeId labelled = cluster.node(8, EXCLUSIVE);

    Job inPartition = cluster.start(cluster.submitManaged("a", Ask.of(1, 1).label(EXCLUSIVE)));
    Job onHost = cluster.start(cluster.submitManaged("a", Ask.of(1, 1).onlyOn(host.getHost())));

    assertThat(cluster.masterOf(inPartition.id()).getNodeId()).isEqualTo(labelled);
    assertThat(cluster.masterOf(onHost.id()).getNodeId()).isEqualTo(host);
  }

  @Test
  void aMasterNeverBorrowsFromANonExclusivePartition() throws Exception {
    NodeId plain = cluster.node(4);
    cluster.node(8, SHARED);
    Job filler = cluster.fill("b", List.of(plain), 4);
    ApplicationId app = cluster.submitManaged("a", Ask.of(1, 1));
    // Once a later ask has been lent room, the master has had its chance to be.
    cluster.expect(cluster.job("a").ask(1, 1), 1);
    assertThat(cluster.masterOf(app)).isNull();

    cluster.finish(filler.live());
    cluster.start(app);
    assertThat(cluster.masterOf(app).getNodeId()).isEqualTo(plain);
  }

  @Test
  void aSecondAttemptKeepsTheContainersOfTheFirstAndGetsMore() throws Exception {
    cluster.nodes(2, 4);
    Job first = cluster.start(cluster.submitManaged("a", Ask.of(1, 1))).ask(3, 1);
    cluster.expect(first, 3);

    Job second = cluster.failMaster(first);

    cluster.expect(second.ask(8, 1), 8 - 1 - 3);
    assertThat(cluster.usedGb("a", "")).isEqualTo(8);
  }
}
