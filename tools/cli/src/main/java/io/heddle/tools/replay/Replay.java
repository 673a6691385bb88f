package io.heddle.tools.replay;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.VirtualClock;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Node;
import io.heddle.tools.workload.Size;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.IntConsumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/**
 * Runs a history through a real ResourceManager, moving a virtual clock from one event to the next.
 * A container starts when it is granted, and its room is free as soon as it has run its time.
 */
public final class Replay {
  private static final int PRIORITY = 1;

  /** All of a history's applications were admitted, so none is turned away now. */
  private static final int MOST_APPLICATIONS = 10_000_000;

  /** An application, from its first job's submission to its last container's end. */
  private static final class Application {
    final ApplicationAttemptId attempt;
    int unfinished;
    int waiting;

    Application(ApplicationAttemptId attempt, int containers) {
      this.attempt = attempt;
      this.unfinished = containers;
    }
  }

  private record Running(int serial, Run run, Application application, ContainerId id) {}

  private final SimCluster cluster;
  private final VirtualClock clock;
  private final History history;
  private final Masters masters;
  private final Heartbeats heartbeats;
  private final Map<NodeId, Integer> positions = new HashMap<>();
  private final Map<Resource, Size> sizes = new HashMap<>();
  private final Map<Job.Owner, Integer> containersOf = new HashMap<>();
  private final Map<Job.Owner, Application> named = new HashMap<>();
  private final Map<ApplicationAttemptId, Application> applications = new HashMap<>();
  private final Set<ApplicationAttemptId> withGrants = new LinkedHashSet<>();
  private final Queue<Running> running =
      new PriorityQueue<>(
          Comparator.comparingLong((Running each) -> each.run().end())
              .thenComparingInt(Running::serial));
  private final List<Run> runs = new ArrayList<>();
  private int submitted;
  private int waiting;
  private long now;

  private Replay(
      SimCluster cluster, VirtualClock clock, History history, Site site, Scheme scheme) {
    this.cluster = cluster;
    this.clock = clock;
    this.history = history;
    this.masters = new Masters(cluster, site);
    for (Node node : site.nodes()) {
      positions.put(cluster.addNode(Simulation.resource(node.size())).id(), positions.size());
    }
    this.heartbeats =
        scheme.usesHeddleScheduler()
            ? new HeddleHeartbeats(cluster.nodes())
            : new StockHeartbeats(cluster);
    history.jobs().forEach(job -> containersOf.merge(job.owner(), job.count(), Integer::sum));
    EventHandler<RMAppAttemptEvent> listener =
        event -> {
          if (event.getType() == RMAppAttemptEventType.CONTAINER_ALLOCATED) {
            withGrants.add(event.getApplicationAttemptId());
          }
        };
    cluster.context().getDispatcher().register(RMAppAttemptEventType.class, listener);
  }

  /**
   * Runs a history on a cluster of its own.
   *
   * @param progress is told now and then how many containers have started
   * @throws BadInputException for a job that the scheduler refuses
   */
  public static Schedule run(History history, Site site, Scheme scheme, IntConsumer progress)
      throws BadInputException {
    return run(history, site, scheme, Long.MAX_VALUE, progress);
  }

  /** Gives up, leaving the rest unstarted, once all waits add up to more than a limit. */
  static Schedule run(
      History history, Site site, Scheme scheme, long mostWaitMillis, IntConsumer progress)
      throws BadInputException {
    VirtualClock clock = new VirtualClock();
    try (SimCluster cluster = start(site, scheme, clock)) {
      Replay replay = new Replay(cluster, clock, history, site, scheme);
      replay.masters.check(history);
      replay.play(mostWaitMillis, progress);
      return new Schedule(site.adapt(scheme), replay.runs, history.containers());
    }
  }

  private static SimCluster start(Site site, Scheme scheme, VirtualClock clock) {
    List<String> types = site.capacity().types();
    try {
      return SimCluster.builder()
          .onClock(clock)
          // Heddle's default ramp goes by this interval. No node is ever silent for too long.
          .set(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, StockHeartbeats.INTERVAL_MILLIS)
          .set("yarn.scheduler.skip.node.multiplier", Integer.MAX_VALUE)
          .set(YarnConfiguration.RESOURCE_TYPES, String.join(",", types.subList(2, types.size())))
          .set(YarnConfiguration.RM_MAX_COMPLETED_APPLICATIONS, 1)
          .set(CapacitySchedulerConfiguration.MAXIMUM_SYSTEM_APPLICATIONS, MOST_APPLICATIONS)
          .set(CapacitySchedulerConfiguration.QUEUE_GLOBAL_MAX_APPLICATION, MOST_APPLICATIONS)
          .setAll(site.settingsUnder(scheme))
          .start();
    } catch (RuntimeException e) {
      throw new ClusterException(
          "the ResourceManager does not start: " + ExceptionUtils.getRootCause(e).getMessage(), e);
    }
  }

  private void play(long mostWaitMillis, IntConsumer progress) throws BadInputException {
    long waited = 0;
    while (true) {
      long end = running.isEmpty() ? Heartbeats.NEVER : running.element().run().end();
      long submit = submitted < history.jobs().size() ? askedAt(submitted) : Heartbeats.NEVER;
      long next = Math.min(Math.min(end, submit), heartbeats.next(waiting > 0));
      waited += next == Heartbeats.NEVER ? 0 : waiting * (next - now);
      if (next == Heartbeats.NEVER || waited > mostWaitMillis) {
        return;
      }
      now = next;
      clock.moveTo(now);
      if (end == now) {
        end(running.remove());
      } else if (submit == now) {
        submit(submitted++);
      } else {
        heartbeats.send(now);
      }
      collectGrants();
      progress.accept(runs.size());
    }
  }

  private long askedAt(int job) {
    return history.jobs().get(job).submit() - history.start();
  }

  /** A job's position in the history is the id of its ask. */
  private void submit(int position) throws BadInputException {
    Job job = history.jobs().get(position);
    boolean alone = job.owner().name().isEmpty();
    Application app = named.get(job.owner());
    if (app == null) {
      app =
          new Application(
              masters.start(job), alone ? job.count() : containersOf.getOrDefault(job.owner(), 0));
      applications.put(app.attempt, app);
      if (!alone) {
        named.put(job.owner(), app);
      }
    }
    ResourceRequest ask = SimApp.ask(PRIORITY, Simulation.resource(job.size()), job.count());
    ask.setAllocationRequestId(position);
    ask.setNodeLabelExpression("");
    waiting += job.count();
    app.waiting += job.count();
    heartbeats.changed(now);
    call(app, List.of(ask), List.of());
  }

  private void end(Running container) {
    Application app = container.application();
    heartbeats.changed(now, container.run().node());
    call(app, List.of(), List.of(container.id()));
    clock.ended(container.id());
    if (--app.unfinished == 0) {
      masters.finish(app.attempt);
      applications.remove(app.attempt);
      named.remove(container.run().job().owner());
    }
  }

  private void collectGrants() {
    for (cluster.drain(); !withGrants.isEmpty(); cluster.drain()) {
      ApplicationAttemptId attempt = withGrants.iterator().next();
      withGrants.remove(attempt);
      Application app = applications.get(attempt);
      if (app != null && app.waiting > 0) {
        call(app, List.of(), List.of());
      }
    }
  }

  private void call(Application app, List<ResourceRequest> asks, List<ContainerId> releases) {
    for (Container grant : masters.call(app.attempt, asks, releases)) {
      int position = (int) grant.getAllocationRequestId();
      Job job = history.jobs().get(position);
      int node = Objects.requireNonNull(positions.get(grant.getNodeId()));
      Size size = sizes.computeIfAbsent(grant.getResource(), Replay::sizeOf);
      Run run = new Run(job, node, size, askedAt(position), now);
      running.add(new Running(runs.size(), run, app, grant.getId()));
      runs.add(run);
      waiting--;
      app.waiting--;
      clock.started(grant.getId());
      heartbeats.changed(now, node);
      if (job.master()) {
        ((RMContainerImpl) cluster.scheduler().getRMContainer(grant.getId())).setAMContainer(true);
      }
    }
  }

  private static Size sizeOf(Resource resource) {
    Map<String, Long> amounts = new HashMap<>();
    for (ResourceInformation type : resource.getResources()) {
      amounts.put(type.getName(), type.getValue());
    }
    return new Size(amounts);
  }
}
