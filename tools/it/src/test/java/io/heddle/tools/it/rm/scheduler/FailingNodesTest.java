package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static io.heddle.tools.it.fixture.Asks.onHosts;
import static io.heddle.tools.it.fixture.Grants.nodesOf;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.cluster.sim.VirtualClock;
import io.heddle.tools.it.fixture.TestCluster;
import io.heddle.tools.it.fixture.Web;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Nodes of 64 GB under Spread. A broken one reports healthy, and fails every container. */
@Tag("every-version")
class FailingNodesTest {
  @RegisterExtension static final TestCluster FIXTURE = new TestCluster();

  private final VirtualClock clock = new VirtualClock();
  private final Set<NodeId> broken = new HashSet<>();
  private SimCluster cluster;
  private List<SimNode> nodes;
  private long now;

  /** All nodes but the first {@code empty} hold so much. Those are broken. */
  private void start(int count, int empty, int usedGb) {
    cluster =
        FIXTURE.start(twoQueues().set(YarnConfiguration.NODE_LABELS_ENABLED, true).onClock(clock));
    nodes = cluster.addNodes(count, gb(64));
    SimApp filler = cluster.startApp("b");
    nodes
        .subList(empty, count)
        .forEach(node -> fill(filler, node, 1, usedGb).forEach(this::launch));
    nodes.subList(0, empty).forEach(node -> broken.add(node.id()));
  }

  private void launch(Container container) {
    clock.started(container.getId());
    cluster.launch(container);
  }

  private void pass(long seconds) {
    now += seconds * 1000;
    clock.moveTo(now);
    cluster.heartbeatAll();
  }

  /**
   * A job wants 4 x 8 GB, asks again for what fails, and gives up at 8 failures. Returns their
   * number.
   */
  private int runJob(boolean failsEverywhere) {
    SimApp app = cluster.startApp("a");
    List<Container> running = new ArrayList<>();
    int failures = 0;
    for (int call = 0; call < 12 && failures < 8 && running.size() < 4; call++) {
      for (Container container : app.allocate(anywhere(4 - running.size(), 8))) {
        launch(container);
        if (failsEverywhere || broken.contains(container.getNodeId())) {
          cluster.node(container.getNodeId()).finish(container.getId(), 1);
          failures++;
        } else {
          running.add(container);
        }
      }
      app.allocate(anywhere(0, 8));
      pass(1);
    }
    running.forEach(cluster::finish);
    cluster.admin().kill(List.of(app.rmApp()));
    pass(1);
    return failures;
  }

  @Test
  void onlyTheFirstJobMeetsABrokenNodeAndItSurvives() {
    start(8, 1, 32);

    List<Integer> failures = IntStream.range(0, 10).mapToObj(job -> runJob(false)).toList();

    assertThat(failures).containsExactly(4, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    assertThat(metric("SetAsideNodes")).isEqualTo(1);
    assertThat(metric("FailingHost." + nodes.get(0).host())).isEqualTo(1);
  }

  @Test
  void aNodeThatIsSetAsideGetsOneProbeAndReturnsOnceThatRunsWell() {
    start(8, 1, 32);
    runJob(false);
    SimApp app = cluster.startApp("a");
    assertThat(app.allocate(anywhere(10, 20))).hasSize(7);

    pass(60);
    List<Container> probe = app.allocate();
    assertThat(nodesOf(probe)).containsExactly(nodes.get(0).id());
    launch(probe.get(0));
    pass(1);
    assertThat(app.allocate()).isEmpty();

    pass(60);
    assertThat(app.allocate()).hasSize(2);
    assertThat(metric("FailingNodes")).isZero();
  }

  @Test
  void anAskThatNoOtherNodeSuitsMayStillTryIt() {
    start(8, 1, 32);
    runJob(false);

    assertThat(cluster.startApp("a").allocate(onHosts(1, 3, 8, false, nodes.subList(0, 1))))
        .hasSize(3);
    assertThat(metric("SetAsideNodes")).isEqualTo(1);
  }

  @Test
  void aSoundNodeInASharedPartitionIsAChoice() throws IOException {
    start(8, 1, 32);
    runJob(false);
    cluster.admin().addLabel("shared", false);
    cluster.admin().label(nodes.get(1).host(), "shared");
    SimApp app = cluster.startApp("a");

    List<Container> granted =
        new ArrayList<>(app.allocate(onHosts(1, 3, 8, false, nodes.subList(0, 2))));
    for (int second = 0; second < 3; second++) {
      pass(1);
      granted.addAll(app.allocate());
    }

    assertThat(granted).hasSize(3).allMatch(one -> one.getNodeId().equals(nodes.get(1).id()));
  }

  @Test
  void anAskStopsTryingItOnceASoundNodeSuits() throws IOException {
    start(8, 1, 32);
    runJob(false);
    cluster.admin().addLabel("other", true);
    cluster.admin().label(nodes.get(1).host(), "other");
    SimApp app = cluster.startApp("a");
    Container first = app.allocate(onHosts(1, 2, 40, false, nodes.subList(0, 2))).get(0);
    launch(first);

    cluster.admin().label(nodes.get(1).host(), "");
    nodes.get(0).finish(first.getId(), 1);
    pass(10);
    pass(1);

    assertThat(app.allocate()).isEmpty();
  }

  @Test
  void jobsThatFailEverywhereCondemnNoNode() {
    start(4, 0, 8);

    for (int job = 0; job < 5; job++) {
      assertThat(runJob(true)).isEqualTo(8);
    }

    assertThat(metric("FailingNodes")).isZero();
  }

  @Test
  void noMoreThanAThirdIsSetAside() {
    start(5, 2, 8);
    for (SimNode node : nodes.subList(0, 2)) {
      for (int job = 0; job < 2; job++) {
        fill(cluster.startApp("a"), node, 1 + job, 1)
            .forEach(
                container -> {
                  launch(container);
                  node.finish(container.getId(), 1);
                });
      }
      fill(cluster.startApp("a"), node, 1, 1)
          .forEach(
              container -> {
                launch(container);
                node.finish(container.getId(), 1);
              });
    }

    pass(1);

    assertThat(metric("FailingNodes")).isEqualTo(2);
    assertThat(metric("SetAsideNodes")).isEqualTo(1);
  }

  @ParameterizedTest(name = "the other node holds {0} GB")
  @CsvSource({"32, 1", "64, 0"})
  void aSecondMasterGoesElsewhereWhileAnotherNodeWillDo(int usedGb, int expected) {
    cluster = FIXTURE.start(twoQueues());
    nodes = cluster.addNodes(2, gb(64));
    fill(cluster.startApp("b"), nodes.get(1), 1, usedGb);
    SimApp app =
        cluster.submit(
            "ada",
            submission -> {
              submission.setQueue("a");
              submission.setUnmanagedAM(false);
              submission.setAMContainerResourceRequests(List.of(anywhere(1, 1)));
            });
    app.register();
    ApplicationAttemptId first = app.attemptId();

    nodes.get(0).finish(RuledCluster.masterOf(app).getId(), 1);
    cluster.heartbeatUntil(
        "a second master",
        () -> !app.attemptId().equals(first) && RuledCluster.masterOf(app) != null);

    assertThat(RuledCluster.masterOf(app).getNodeId()).isEqualTo(nodes.get(expected).id());
  }

  @Test
  void thePageNamesTheNode() {
    cluster = FIXTURE.start(twoQueues().web());
    SimNode node = cluster.addNodes(3, gb(64)).get(0);
    for (int job = 0; job < 2; job++) {
      Container container = fill(cluster.startApp("a"), node, 1, 1).get(0);
      cluster.launch(container);
      node.finish(container.getId(), 1);
    }
    cluster.heartbeatAll();

    assertThat(new Web(cluster, "ada").json("health").get("notices"))
        .singleElement()
        .asString()
        .contains(node.id() + " fails containers");
  }
}
