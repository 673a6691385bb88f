package io.heddle.tools.bench.spot;

import io.heddle.tools.cluster.Await;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.SimNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/**
 * A day on 100 nodes, 70 of them spot, in steps of ten minutes. Each hour 5% of those are taken
 * away at random. New ones take their place, and get their attribute only after the next jobs have
 * been submitted. Jobs run for 10 minutes to 4 hours, with eight workers each.
 */
final class SpotDay {
  private static final int STEPS_PER_HOUR = 6;
  private static final int JOBS_PER_STEP = 4;
  private static final Resource NODE = Resource.newInstance(64 * 1024, 32);

  private record Job(SimApp app, int lastStep) {}

  int submitted;
  int nodesLost;
  final Set<ApplicationId> lostTheirMaster = new HashSet<>();

  private final SimCluster cluster;
  private final Random dice = new Random(1);
  private final List<SimNode> spot = new ArrayList<>();
  private final List<Job> jobs = new ArrayList<>();

  private SpotDay(SimCluster cluster) {
    this.cluster = cluster;
  }

  static SpotDay play(Scheme scheme) {
    try (SimCluster cluster =
        SimCluster.builder(scheme)
            .withoutExpiry()
            .set(CapacitySchedulerConfiguration.MAXIMUM_APPLICATION_MASTERS_RESOURCE_PERCENT, 1)
            // A day passes in seconds here, so only a long wait is sure to outlast a step.
            .set("heddle.scheduler.attribute-wait", "1h")
            .start()) {
      SpotDay day = new SpotDay(cluster);
      day.spot.addAll(day.label(cluster.addNodes(70, NODE), "spot"));
      day.label(cluster.addNodes(30, NODE), "on-demand");
      for (int step = 0; step < 24 * STEPS_PER_HOUR; step++) {
        day.step(step);
      }
      return day;
    }
  }

  private void step(int step) {
    List<SimNode> leaving =
        spot.stream().filter(node -> dice.nextDouble() < 0.05 / STEPS_PER_HOUR).toList();
    for (Job job : jobs) {
      Container master = job.app().rmApp().getCurrentAppAttempt().getMasterContainer();
      if (leaving.contains(cluster.node(master.getNodeId()))) {
        lostTheirMaster.add(job.app().id());
      }
    }
    nodesLost += leaving.size();
    spot.removeAll(leaving);
    cluster.remove(leaving);
    List<SimNode> fresh = cluster.addNodes(leaving.size(), NODE);
    List<Job> over =
        jobs.stream()
            .filter(job -> job.lastStep() <= step || lostTheirMaster.contains(job.app().id()))
            .toList();
    jobs.removeAll(over);
    cluster.admin().kill(over.stream().map(job -> job.app().rmApp()).toList());
    for (int i = 0; i < JOBS_PER_STEP; i++) {
      jobs.add(new Job(start(), step + 1 + dice.nextInt(4 * STEPS_PER_HOUR)));
    }
    spot.addAll(label(fresh, "spot"));
  }

  /** The nodes report in a random order, since stock gives the AM to the first. */
  private SimApp start() {
    SimApp app =
        cluster.submit(
            "user",
            submission -> {
              submission.setUnmanagedAM(false);
              submission.setAMContainerResourceRequests(
                  List.of(SimApp.ask(0, Resource.newInstance(2048, 1), 1)));
            });
    List<SimNode> order = new ArrayList<>(cluster.nodes());
    Collections.shuffle(order, new Random(submitted++));
    Await.until(
        "the AM's ask",
        () ->
            app.rmApp()
                    .getCurrentAppAttempt()
                    .getAppAttemptState()
                    .compareTo(RMAppAttemptState.SUBMITTED)
                > 0);
    order.forEach(SimNode::heartbeat);
    app.register();
    app.await(8, SimApp.ask(1, Resource.newInstance(8192, 1), 8));
    return app;
  }

  private List<SimNode> label(List<SimNode> nodes, String lifecycle) {
    if (!nodes.isEmpty()) {
      cluster
          .admin()
          .setAttribute(nodes.stream().map(SimNode::host).toList(), "lifecycle", lifecycle);
    }
    return nodes;
  }
}
