package io.heddle.workbench.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.junit.jupiter.api.Test;

/** The containers of ApplicationMasters that the ResourceManager itself asks for and launches. */
abstract class MasterScenarios extends Scenarios {
  MasterScenarios(Rig rig) {
    super(rig);
  }

  @Test
  void aMasterStartsAndItsOwnContainerIsNotHandedToIt() throws Exception {
    rig.nodes(2, 4);
    Job job = rig.start(rig.submitManaged("a", Ask.of(1, 2)));

    rig.expect(job.ask(8, 1), 6);
    assertThat(job.live()).noneMatch(c -> c.getId().equals(rig.masterOf(job.id()).getId()));
  }

  @Test
  void aMasterWaitsForRoom() throws Exception {
    Job filler = rig.fill("b", rig.nodes(2, 4), 3);
    ApplicationId app = rig.submitManaged("a", Ask.of(1, 2));
    rig.settle();
    assertThat(rig.masterOf(app)).isNull();

    rig.finish(filler.live());
    rig.expect(rig.start(app).ask(1, 1), 1);
  }

  @Test
  void theMastersShareOfAQueueHoldsTheNextOneBack() throws Exception {
    rig.configure("root.a.maximum-am-resource-percent=0.2");
    rig.nodes(2, 8);
    Job first = rig.start(rig.submitManaged("a", Ask.of(1, 3)));
    ApplicationId second = rig.submitManaged("a", Ask.of(1, 3));
    rig.settle();
    assertThat(rig.masterOf(second)).isNull();

    rig.kill(first);
    rig.expect(rig.start(second).ask(1, 1), 1);
  }

  @Test
  void aMasterRunsInThePartitionOrOnTheHostThatItNames() throws Exception {
    NodeId host = rig.nodes(4, 8).get(2);
    NodeId labelled = rig.node(8, Rig.EXCLUSIVE);

    Job inPartition = rig.start(rig.submitManaged("a", Ask.of(1, 1).label(Rig.EXCLUSIVE)));
    Job onHost = rig.start(rig.submitManaged("a", Ask.of(1, 1).onlyOn(host.getHost())));

    assertThat(rig.masterOf(inPartition.id()).getNodeId()).isEqualTo(labelled);
    assertThat(rig.masterOf(onHost.id()).getNodeId()).isEqualTo(host);
  }

  @Test
  void aMasterNeverBorrowsFromANonExclusivePartition() throws Exception {
    NodeId plain = rig.node(4);
    rig.node(8, Rig.SHARED);
    Job filler = rig.fill("b", List.of(plain), 4);
    ApplicationId app = rig.submitManaged("a", Ask.of(1, 1));
    // Once a later ask has been lent room, the master has had its chance to be.
    rig.expect(rig.job("a").ask(1, 1), 1);
    assertThat(rig.masterOf(app)).isNull();

    rig.finish(filler.live());
    rig.start(app);
    assertThat(rig.masterOf(app).getNodeId()).isEqualTo(plain);
  }

  @Test
  void aSecondAttemptKeepsTheContainersOfTheFirstAndGetsMore() throws Exception {
    rig.nodes(2, 4);
    Job first = rig.start(rig.submitManaged("a", Ask.of(1, 1))).ask(3, 1);
    rig.expect(first, 3);

    Job second = rig.failMaster(first);

    rig.expect(second.ask(8, 1), 8 - 1 - 3);
    assertThat(rig.usedGb("a", "")).isEqualTo(8);
  }
}
