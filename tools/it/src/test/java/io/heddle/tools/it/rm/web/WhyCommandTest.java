package io.heddle.tools.it.rm.web;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.fixture.Asks.fill;
import static io.heddle.tools.it.fixture.Asks.gb;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.heddle.rm.explain.WaitingAsk;
import io.heddle.rm.explain.WaitingWork;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.CpuBudget;
import io.heddle.tools.CommandRun;
import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.it.fixture.Web;
import io.heddle.tools.it.fixture.Why;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What {@code heddle why} tells a user who may see no other team's queue or job. */
class WhyCommandTest {
  private static final String ROOT = "yarn.scheduler.capacity.root.";

  private final SimCluster.Builder settings =
      SimCluster.builder()
          .heddle()
          .web()
          .withoutExpiry()
          .set("heddle.scheduler.ramp", 0)
          .set("hadoop.http.authentication.simple.anonymous.allowed", false)
          .set("yarn.acl.enable", true)
          .set("yarn.admin.acl", "boss," + System.getProperty("user.name"))
          .set(ROOT + "acl_submit_applications", " ")
          .set(ROOT + "acl_administer_queue", " ")
          .set(ROOT + "queues", "merger,web")
          .set(ROOT + "merger.capacity", 80)
          .set(ROOT + "merger.acl_submit_applications", "ada")
          .set(ROOT + "web.capacity", 20)
          .set(ROOT + "web.user-limit-factor", 100)
          .set(ROOT + "web.acl_submit_applications", "bob");
  private SimCluster cluster;

  @AfterEach
  void stop() {
    cluster.close();
  }

  private String why(SimApp app, String user) {
    CommandRun run = CommandRun.of("why", app.id(), "--rm", cluster.web(), "--user", user);
    return run.out() + run.err();
  }

  private SimApp bobFillsTheCluster() {
    cluster = settings.start();
    cluster.addNodes(2, gb(8));
    SimApp bob = cluster.startApp("web", "bob");
    bob.await(16, anywhere(20, 1));
    return bob;
  }

  @Test
  void adviceOnAHiddenQueueIsForAdministratorsOnly() throws Exception {
    cluster = settings.start();
    cluster.addNodes(4, gb(16));
    SimApp bob = cluster.startApp("web", "bob");
    bob.await(13, anywhere(13, 1));
    cluster.startApp("merger", "ada").await(51, anywhere(51, 1));
    bob.allocate(anywhere(1, 1));

    assertThat(why(bob, "boss")).contains(ROOT + "merger.capacity");
    assertThat(why(bob, "bob")).contains(WaitingAsk.HIDDEN_ADVICE).doesNotContain("merger");
    cluster.heartbeatUntil(
        "a note", () -> bob.rmApp().getDiagnostics().toString().contains("Heddle"));
    assertThat(bob.rmApp().getDiagnostics())
        .contains(WaitingAsk.HIDDEN_ADVICE)
        .doesNotContain("merger");
  }

  @Test
  void whatAParentHoldsLeavesOutAHiddenReservation() {
    cluster =
        settings
            .set(ROOT + "queues", "corp")
            .set(ROOT + "corp.capacity", 100)
            .set(ROOT + "corp.acl_submit_applications", "ada,bob")
            .set(ROOT + "corp.queues", "team,other")
            .set(ROOT + "corp.other.capacity", 50)
            .set(ROOT + "corp.team.capacity", 50)
            .set(ROOT + "corp.team.maximum-capacity", 60)
            .set(ROOT + "corp.team.user-limit-factor", 100)
            .start();
    SimApp bob = cluster.startApp("team", "bob");
    cluster.addNodes(4, gb(16)).forEach(node -> fill(bob, node, 6, 1));
    cluster.startApp("team", "ada").allocate(anywhere(1, 11));
    cluster.heartbeatUntil("a reservation", () -> !cluster.reservedNodes().isEmpty());
    bob.allocate(anywhere(1, 4));

    assertThat(why(bob, "bob")).contains("holds 24 GB of the", "has reserved more");
    assertThat(new Web(cluster, "bob").json("queues").get("queues").get(0).get("used").asDouble())
        .isCloseTo(24 / 64.0, within(1e-4));
  }

  @Test
  void aStalledSchedulerIsNamed() throws Exception {
    SimApp bob = bobFillsTheCluster();
    Lock lock = (Lock) FieldUtils.readField(cluster.scheduler(), "writeLock", true);

    lock.lock();
    try {
      assertThat(why(bob, "bob")).contains("the scheduler is stalled");
    } finally {
      lock.unlock();
    }
  }

  @Test
  void anAnswerFromAnEarlierSurveyGivesItsAgeAndNoEndedJobWaits() throws Exception {
    SimApp bob = bobFillsTheCluster();
    SimApp late = cluster.startApp("web", "bob");
    WaitingWork work = Why.in(cluster);
    CpuBudget budget = (CpuBudget) FieldUtils.readField(work, "budget", true);
    for (Object worker : List.of(work, FieldUtils.readField(work, "diagnosis", true))) {
      budget.charge(
          CpuBudget.Use.SURVEYS, worker, TimeUnit.SECONDS.toNanos(9), Clock.SYSTEM.millis());
    }
    Why.now(cluster);

    late.allocate(anywhere(40, 1));
    cluster.admin().kill(List.of(bob.rmApp()));

    Await.until("an age", () -> why(late, "bob").contains(" ago. A newer answer"));
    assertThat(why(bob, "bob")).contains("State: killed", "Diagnostics: ").doesNotContain("waits");
  }

  @Test
  void longAdviceIsPrintedWhole() throws Exception {
    String label = "accessible-node-labels.gpu-a100-80gb.capacity";
    settings
        .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
        .set(ROOT + "acl_submit_applications", "*")
        .set(ROOT + label, 100)
        .set(ROOT + "other." + label, 100);
    String path = ROOT;
    for (String name : List.of("engineering", "data-platform", "recommendations", "training")) {
      settings
          .set(path + "queues", name + ",other")
          .set(path + name + ".capacity", 50)
          .set(path + "other.capacity", 50);
      path += name + ".";
    }
    cluster = settings.start();
    cluster.admin().addLabel("gpu-a100-80gb", true);
    cluster.admin().label(cluster.addNodes(2, gb(64)).get(0).host(), "gpu-a100-80gb");
    ResourceRequest ask = anywhere(1, 4);
    ask.setNodeLabelExpression("gpu-a100-80gb");
    SimApp app = cluster.startApp("training", "bob");
    app.allocate(ask);

    assertThat(why(app, "bob")).contains(Why.firstAskOf(app).advice.toString());
  }
}
