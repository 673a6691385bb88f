package io.heddle.tools.selftest;

import static io.heddle.tools.selftest.Part.INTERCEPTOR;
import static io.heddle.tools.selftest.Probe.expect;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.local.Daemon;
import io.heddle.tools.cluster.local.GatedJob;
import io.heddle.tools.cluster.local.GatedJob.Failure;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.Processes;
import io.heddle.tools.cluster.local.RemoteMaster;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.jobs.GuardedNode;
import io.heddle.tools.jobs.Placement;
import io.heddle.tools.jobs.WordCount;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** The seams of yarn-nm-interceptor. The stories share one real NodeManager, and leave it empty. */
final class NodeProbes {
  static final List<Probe<LocalCluster>> ALL =
      List.of(
          new Probe<>(
              INTERCEPTOR,
              "MasterRouting QueueAdmission RecoveredContainers",
              "A job that has not opted in fills a node, and outlives its restart",
              NodeProbes::plainJobIsUnharmed),
          new Probe<>(
              INTERCEPTOR,
              "NodeManagerAccess Carrier Recorder UnstartedContainers",
              "Opportunistic containers run and queue, and a restart doubles none",
              NodeProbes::queueOutlivesARestart),
          new Probe<>(
              INTERCEPTOR,
              "EarlierAttempts",
              "Second attempts keep their proxy over a restart",
              NodeProbes::secondAttemptsKeepTheirProxy),
          new Probe<>(
              INTERCEPTOR,
              "HeartbeatRpc",
              "Releasing one opportunistic container loses no other",
              NodeProbes::releaseLosesNoOther),
          new Probe<>(
              INTERCEPTOR,
              "OpportunisticListener",
              "A NodeManager without the listener names the key, and fails no job",
              NodeProbes::missingListenerFailsNoJob));

  /**
   * It needs HeddleScheduler, and a cluster of its own: a NodeManager with a queue lends nothing.
   */
  static final Probe<Supplier<GuardedNode>> GUARD =
      new Probe<>(
          INTERCEPTOR,
          "UseMonitor UseCarrier TakeBack",
          "The listener alone reports use, and ends a borrowed container as preempted",
          NodeProbes::listenerGuardsItsNode);

  private NodeProbes() {}

  /** One NodeManager of 4 GB and 4 vcores. */
  static LocalCluster.Builder cluster() {
    return LocalCluster.builder()
        .nodes(1)
        .recoverable()
        .set(YarnConfiguration.NM_VCORES, 4)
        .set(CapacitySchedulerConfiguration.MAXIMUM_APPLICATION_MASTERS_RESOURCE_PERCENT, 1)
        .set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 250);
  }

  private static void plainJobIsUnharmed(LocalCluster cluster) {
    try (GatedJob job = new GatedJob(RemoteMaster.start(cluster, LocalApp::optOut))) {
      expect("Sent to the proxy", job.master().isProxied(), false);
      // With the AM, these take all the memory and twice the vcores.
      job.ask(SimApp.ask(1, Resource.newInstance(512, 1), 7));
      job.awaitStarted(7);
      restartNode(cluster);
      awaitStates(cluster, 1 + 7, 0);
      job.finish(7);
      expect("Failures", job.failures(), List.of());
    }
  }

  private static void queueOutlivesARestart(LocalCluster cluster) {
    try (GatedJob job = new GatedJob(RemoteMaster.start(cluster, submission -> {}))) {
      job.ask(Master.ask(1, 1024, 6));
      job.awaitGranted(6);
      job.attach(WordCount.input());
      job.ask(Master.ask(2, 1024, 1));
      job.awaitGranted(7);
      List<Container> granted = job.granted();
      expect(
          "Placed by Heddle",
          granted.stream().map(Container::getId).allMatch(Placement::isMinted),
          true);
      job.awaitStarted(3);
      awaitStates(cluster, 1 + 3, 4);
      job.release(granted.subList(5, 6));
      awaitStates(cluster, 1 + 3, 3);

      // The released one stays away. The last would start without its file, and is handed back.
      restartNode(cluster);
      awaitStates(cluster, 1 + 3, 2);
      expect("Processes started", job.started(), 3L);
      job.finish(7);
      expect("Processes started", job.started(), 5L);
      expect(
          "Failures",
          job.failures().stream().collect(Collectors.toMap(Failure::id, Failure::exitStatus)),
          Map.of(granted.get(6).getId(), ContainerExitStatus.PREEMPTED));
    }
  }

  /** Which attempt Hadoop recovers last depends on the hash of its id, so there are several. */
  private static void secondAttemptsKeepTheirProxy(LocalCluster cluster) {
    List<GatedJob> jobs = new ArrayList<>();
    for (int application = 0; application < 4; application++) {
      RemoteMaster first =
          RemoteMaster.start(
              cluster,
              submission -> {
                submission.setMaxAppAttempts(2);
                submission.setResource(Resource.newInstance(128, 1));
              });
      Processes.kill(Processes.pidFile(first.node(), first.container()));
      jobs.add(new GatedJob(RemoteMaster.ofAttempt(first.app(), 2)));
    }
    restartNode(cluster);
    for (GatedJob job : jobs) {
      expect("Sent to the proxy", job.master().isProxied(), true);
      job.ask(SimApp.ask(1, Resource.newInstance(128, 1), 1));
      job.awaitGranted(1);
    }
    jobs.forEach(GatedJob::close);
  }

  private static void releaseLosesNoOther(LocalCluster cluster) {
    // Hadoop's fault needs a race, so the outcome alone would prove little.
    expect(
        "Heartbeats are guarded",
        cluster.nodes().get(0).logText().contains("guards the heartbeats"),
        true);
    try (GatedJob job = new GatedJob(RemoteMaster.start(cluster, submission -> {}))) {
      job.ask(Master.ask(1, 1024, 3));
      job.awaitStarted(3);
      job.release(job.granted().subList(0, 1));
      awaitStates(cluster, 1 + 2, 0);
      job.finish(3);
      expect("Failures", job.failures(), List.of());
    }
  }

  private static void listenerGuardsItsNode(Supplier<GuardedNode> start) {
    try (GuardedNode node = start.get()) {
      GuardedNode.Borrowed borrower = node.borrow();
      node.awaitMeasured();
      node.cluster.rm().freeze();
      node.rise(borrower);
      node.cluster.rm().thaw();
      node.cluster.await("its end to be reported", () -> !node.exits().isEmpty());
      expect("Exits", node.exits(), Map.of(borrower.id(), ContainerExitStatus.PREEMPTED));
    }
  }

  /** Comes last, since the listener is back only after another restart. */
  private static void missingListenerFailsNoJob(LocalCluster cluster) {
    String key = YarnConfiguration.NM_CONTAINER_STATE_TRANSITION_LISTENERS;
    Daemon node = cluster.nodes().get(0);
    node.set(Map.of(key, NodeManager.DefaultContainerStateListener.class.getName()));
    restartNode(cluster);
    node.set(Map.of(key, cluster.conf().get(key)));

    expectOnlyOptedInJobsAtTheProxy(cluster);
    expect("Lines that name the key", StringUtils.countMatches(node.logText(), key + " lacks"), 1);
  }

  static void expectOnlyOptedInJobsAtTheProxy(LocalCluster cluster) {
    try (RemoteMaster plain = RemoteMaster.start(cluster, LocalApp::optOut);
        RemoteMaster optedIn = RemoteMaster.start(cluster, submission -> {})) {
      expect("A plain job is sent to the proxy", plain.isProxied(), false);
      expect("One that opted in is", optedIn.isProxied(), true);
    }
  }

  private static void restartNode(LocalCluster cluster) {
    cluster.nodes().get(0).restart();
    cluster.awaitReady();
  }

  private static void awaitStates(LocalCluster cluster, int running, int queued) {
    List<String> expected = new ArrayList<>(Collections.nCopies(running, "RUNNING"));
    expected.addAll(Collections.nCopies(queued, "SCHEDULED"));
    Supplier<List<String>> states =
        () ->
            cluster.nodes().get(0).get("ws/v1/node/containers").findValuesAsText("state").stream()
                .filter(state -> !state.equals("DONE"))
                .sorted()
                .toList();
    try {
      cluster.await("containers in the states " + expected, () -> states.get().equals(expected));
    } catch (ClusterException e) {
      throw new ClusterException(e.getMessage() + "; last seen: " + states.get(), e);
    }
  }
}
