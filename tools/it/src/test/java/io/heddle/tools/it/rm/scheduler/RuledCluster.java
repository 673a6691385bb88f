package io.heddle.tools.it.rm.scheduler;

import static io.heddle.tools.it.fixture.Asks.anywhere;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.CAPACITY;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.LOCALITY_WAIT;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.PACK;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.metric;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.policy;
import static io.heddle.tools.it.rm.scheduler.SchedulerSettings.twoQueues;
import static org.assertj.core.api.Assertions.assertThat;

import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import io.heddle.tools.it.fixture.TestCluster;
import io.heddle.tools.it.fixture.Why;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Pack on nodes of 64 GB, with queues a and b, for jobs that have rules. */
abstract class RuledCluster {
  @RegisterExtension
  static final TestCluster FIXTURE =
      new TestCluster(
          twoQueues()
              .setAll(policy("pack", PACK))
              .recoverable()
              .set(LOCALITY_WAIT, 0)
              .set(YarnConfiguration.NODE_LABELS_ENABLED, true)
              .set(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, "scheduler")
              .set(CAPACITY + "maximum-am-resource-percent", 1)
              .set(YarnConfiguration.OPPORTUNISTIC_CONTAINER_ALLOCATION_ENABLED, true));

  SimCluster cluster;

  @BeforeEach
  void join() {
    cluster = FIXTURE.sim();
  }

  @AfterEach
  void nothingThrew() {
    assertThat(metric("PassFailures") + metric("PolicyFailures")).isZero();
  }

  SimApp job(String queue, String... rules) {
    SimApp app = cluster.submit("user", submission -> tag(submission, queue, rules));
    app.register();
    return app;
  }

  /** A job whose master, of 1 GB, waits for its container. */
  SimApp managed(String queue, String... rules) {
    return cluster.submit(
        "user",
        submission -> {
          tag(submission, queue, rules);
          submission.setUnmanagedAM(false);
          submission.setKeepContainersAcrossApplicationAttempts(true);
          submission.setAMContainerResourceRequests(List.of(anywhere(1, 1)));
        });
  }

  static Container masterOf(SimApp app) {
    return app.rmApp().getCurrentAppAttempt().getMasterContainer();
  }

  /** Ends the master with an error, and registers its successor. */
  void failMaster(SimApp app) {
    ApplicationAttemptId failed = app.attemptId();
    cluster.node(masterOf(app).getNodeId()).finish(masterOf(app).getId(), 1);
    cluster.heartbeatUntil("a new attempt", () -> !app.attemptId().equals(failed));
    app.register();
  }

  void restart(SimApp... apps) {
    cluster.restart(Map.of());
    cluster.nodes().forEach(SimNode::register);
    cluster.drain();
    Stream.of(apps).forEach(SimApp::register);
  }

  static String whyWaits(SimApp app) {
    return Why.firstAskOf(app).explanation;
  }

  private static void tag(ApplicationSubmissionContext submission, String queue, String... rules) {
    submission.setQueue(queue);
    submission.setApplicationTags(
        Stream.of(rules).map(rule -> "heddle." + rule).collect(Collectors.toSet()));
  }
}
