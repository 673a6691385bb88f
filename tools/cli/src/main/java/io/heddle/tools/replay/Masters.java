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
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.event.RMAppAttemptRegistrationEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * A replay's ApplicationMasters. They are unmanaged, and call the scheduler directly. Against the
 * limit on masters, each counts as its application's first row if that is a master, and otherwise
 * as the minimum allocation.
 */
final class Masters {
  private static final ContainerUpdates NO_UPDATES = new ContainerUpdates();

  private final SimCluster cluster;
  private final Site site;

  private @Nullable Size nextMaster;

  Masters(SimCluster cluster, Site site) {
    this.cluster = cluster;
    this.site = site;
    EventHandler<RMAppEvent> listener = this::giveMasterItsSize;
    cluster.context().getDispatcher().register(RMAppEventType.class, listener);
  }

  /** Hadoop drops an unmanaged master's size on submission, and reads it with the first attempt. */
  private void giveMasterItsSize(RMAppEvent event) {
    if (event.getType() == RMAppEventType.START && nextMaster != null) {
      RMApp app = cluster.context().getRMApps().get(event.getApplicationId());
      Resource size =
          cluster
              .scheduler()
              .getNormalizedResource(
                  Simulation.resource(nextMaster),
                  cluster.scheduler().getMaximumResourceCapability());
      ClusterException.attempt(
          "give a master its size",
          () -> {
            FieldUtils.writeField(app, "amReqs", List.of(SimApp.ask(0, size, 1)), true);
            return app;
          });
    }
  }

  /** Tries each queue and size, so that a long run does not end at one that is refused. */
  void check(History history) throws BadInputException {
    Map<String, Resource> largest = new HashMap<>();
    Set<Map.Entry<String, Size>> seen = new HashSet<>();
    for (Job job : history.jobs()) {
      String queue = job.owner().queue();
      Resource most = largest.get(queue);
      if (most == null) {
        most = queueOf(job).getMaximumAllocation();
        largest.put(queue, most);
      }
      if (seen.add(Map.entry(queue, job.size()))) {
        Resource size = Simulation.resource(job.size());
        if (!Resources.fitsIn(cluster.scheduler().getResourceCalculator(), size, most)) {
          throw job.bad(size + " is above its queue's maximum allocation of " + most);
        }
      }
    }
  }

  /** Returns the queue that the scheduler puts a job in, which it may first create. */
  CSQueue queueOf(Job job) throws BadInputException {
    ApplicationAttemptId trial = start(job, null);
    CSQueue queue = (CSQueue) cluster.scheduler().getApplicationAttempt(trial).getQueue();
    finish(trial);
    return queue;
  }

  /** Submits the application whose first row this is, and registers its master. */
  ApplicationAttemptId start(Job job) throws BadInputException {
    return start(job, job.master() ? job.size() : null);
  }

  private ApplicationAttemptId start(Job job, @Nullable Size master) throws BadInputException {
    nextMaster = master;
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

  boolean anyAwaitAdmissionBeside(ApplicationAttemptId attempt) {
    CSQueue leaf = (CSQueue) cluster.scheduler().getApplicationAttempt(attempt).getQueue();
    return (Integer) get(leaf, "getNumPendingApplications") > 0;
  }

  /** Calls one of a leaf's getters. Which class declares them differs by version. */
  static Object get(CSQueue leaf, String getter) {
    return ClusterException.attempt("read a queue", () -> MethodUtils.invokeMethod(leaf, getter));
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
