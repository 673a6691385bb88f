package io.heddle.tools.it.rm.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.yarn.api.protocolrecords.UpdateApplicationPriorityRequest;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.junit.jupiter.api.Test;

/** Who is served first. The asks are all made before the node joins, so none has a head start. */
abstract class OrderingScenarios extends Scenarios {
  @Test
  void queuesShareByTheirCapacities() throws Exception {
    Job quarter = cluster.job("c").ask(32, 1);
    Job otherQuarter = cluster.job("b").ask(32, 1);
    Job half = cluster.job("a").ask(32, 1);
    cluster.node(16);

    cluster.expect(half, 8);
    assertThat(quarter.live()).hasSize(4);
    assertThat(otherQuarter.live()).hasSize(4);
  }

  @Test
  void aQueueOfHigherPriorityGetsWhatIsSpare() throws Exception {
    cluster.configure("root.p.ordering-policy=priority-utilization", "root.p.c.priority=5");
    Job plain = cluster.job("b").ask(32, 1);
    Job favoured = cluster.job("c").ask(32, 1);
    cluster.node(16);

    cluster.expect(favoured, 12);
    assertThat(plain.live()).hasSize(4);
  }

  @Test
  void fifoServesTheOlderApplicationFirst() throws Exception {
    Job older = cluster.job("a");
    Job younger = cluster.job("a").ask(6, 1);
    older.ask(6, 1);
    cluster.node(8);

    cluster.expect(younger, 2);
    assertThat(older.live()).hasSize(6);
  }

  @Test
  void fairOrderingSharesAQueueEvenly() throws Exception {
    cluster.configure("root.a.ordering-policy=fair");
    Job older = cluster.job("a").ask(8, 1);
    Job younger = cluster.job("a").ask(8, 1);
    cluster.node(8);

    cluster.expect(younger, 4);
    assertThat(older.live()).hasSize(4);
  }

  @Test
  void anApplicationOfHigherPriorityOvertakes() throws Exception {
    Job older = cluster.job("a").ask(6, 1);
    Job urgent = cluster.job("a", app -> app.setPriority(Priority.newInstance(5))).ask(6, 1);
    cluster.node(8);

    cluster.expect(older, 2);
    assertThat(urgent.live()).hasSize(6);
  }

  @Test
  void aPriorityRaisedLaterCountsToo() throws Exception {
    Job older = cluster.job("a").ask(6, 1);
    Job raised = cluster.job("a").ask(6, 1);
    cluster
        .sim()
        .rm()
        .getClientRMService()
        .updateApplicationPriority(
            UpdateApplicationPriorityRequest.newInstance(raised.id(), Priority.newInstance(5)));
    cluster.node(8);

    cluster.expect(older, 2);
    assertThat(raised.live()).hasSize(6);
  }

  @Test
  void anApplicationsAsksAreServedInTheOrderOfTheirPriorities() throws Exception {
    Job job = cluster.job("a").ask(Ask.of(6, 1).priority(20)).ask(Ask.of(6, 1).priority(10));
    cluster.node(8);

    cluster.expect(job, 8);
    assertThat(job.live()).filteredOn(c -> c.getPriority().getPriority() == 10).hasSize(6);
  }

  @Test
  void anAskThatCannotBeMetDoesNotHoldUpTheQueue() throws Exception {
    List<NodeId> nodes = cluster.nodes(3, 8);
    Job absentHost = cluster.job("a").ask(Ask.of(1, 1).onlyOn("127.255.0.1"));
    Job noHost = cluster.job("a").blacklist(nodes).ask(1, 1);

    cluster.expect(cluster.job("a").ask(24, 1), 24);
    assertThat(absentHost.live()).isEmpty();
    assertThat(noHost.live()).isEmpty();
  }
}
