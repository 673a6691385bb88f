package io.heddle.tools.selftest;

import static io.heddle.tools.selftest.Part.INTERCEPTOR;
import static io.heddle.tools.selftest.Probe.expect;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Master;
import io.heddle.tools.cluster.local.GatedJob;
import io.heddle.tools.cluster.local.GatedJob.Failure;
import io.heddle.tools.cluster.local.LocalApp;
import io.heddle.tools.cluster.local.LocalCluster;
import io.heddle.tools.cluster.local.Processes;
import io.heddle.tools.cluster.local.RemoteMaster;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.jobs.Placement;
import io.heddle.tools.jobs.WordCount;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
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
              NodeProbes::secondAttemptsKeepTheirProxy));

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
