package io.heddle.tools.replay;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Size;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.event.RMAppAttemptRegistrationEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.Resources;

/** A replay's ApplicationMasters. They take no container, and call the scheduler directly. */
final class Masters {
  private static final ContainerUpdates NO_UPDATES = new ContainerUpdates();

  private final SimCluster cluster;
  private final Site site;

  Masters(SimCluster cluster, Site site) {
    this.cluster = cluster;
    this.site = site;
  }

  /** Tries each queue and size, so that a long run does not end at one that is refused. */
  void check(History history) throws BadInputException {
    Map<String, Resource> largest = new HashMap<>();
    Set<Map.Entry<String, Size>> seen = new HashSet<>();
    for (Job job : history.jobs()) {
      String queue = job.owner().queue();
      Resource most = largest.get(queue);
      if (most == null) {
        ApplicationAttemptId trial = start(job);
        most =
            ((CSQueue) cluster.scheduler().getApplicationAttempt(trial).getQueue())
                .getMaximumAllocation();
        largest.put(queue, most);
        finish(trial);
      }
      if (seen.add(Map.entry(queue, job.size()))) {
        Resource size = Simulation.resource(job.size());
        if (!Resources.fitsIn(cluster.scheduler().getResourceCalculator(), size, most)) {
          throw job.bad(size + " is above its queue's maximum allocation of " + most);
        }
      }
    }
  }

  /** Submits a job's application, and registers its master. */
  ApplicationAttemptId start(Job job) throws BadInputException {
    SimApp app;
    try {
      app =
          cluster.submit(
              job.owner().user(),
              submission -> {
                submission.setQueue(site.queueOf(job));
                submission.setMaxAppAttempts(1);
                submission.setApplicationTags(job.owner().tags());
              });
    } catch (ClusterException refused) {
      throw job.bad(
          "the job is refused in the queue %s: %s"
              .formatted(
                  BadInputException.quote(job.owner().queue()),
                  String.valueOf(refused.getMessage())
                      .replaceAll("^The RM [^:]*: | application_\\w+", "")));
    }
    cluster.dispatch(new RMAppAttemptRegistrationEvent(app.attemptId(), "localhost", 0, ""));
    return app.attemptId();
  }

  /** One call, which returns the containers that were granted since the last. */
  List<Container> call(
      ApplicationAttemptId attempt, List<ResourceRequest> asks, List<ContainerId> releases) {
    List<Container> grants =
        cluster
            .scheduler()
            .allocate(attempt, asks, null, releases, null, null, NO_UPDATES)
            .getContainers();
    return grants == null ? List.of() : grants;
  }

  void finish(ApplicationAttemptId attempt) {
    cluster.dispatch(new RMAppEvent(attempt.getApplicationId(), RMAppEventType.KILL, "It is over"));
  }
}
