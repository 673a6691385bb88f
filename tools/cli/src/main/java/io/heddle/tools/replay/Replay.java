package io.heddle.tools.replay;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.VirtualClock;
import io.heddle.tools.workload.BadInputException;
import io.heddle.tools.workload.History;
import io.heddle.tools.workload.Job;
import io.heddle.tools.workload.Size;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.event.RMAppAttemptContainerFinishedEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerImpl;
import org.jspecify.annotations.Nullable;

/**
 * Runs a history through a real ResourceManager, moving a virtual clock from one event to the next.
 * A container starts when it is granted, and its room is free as soon as it has run its time.
 */
public final class Replay {
  private static final int PRIORITY = 1;

  /** An application, from its submission to its last container's end. */
  private static final class Submitted {
    final int number;
    final Application application;
    final ApplicationAttemptId attempt;
    final long[] askedAt;
    final int[] waitingByRow;
    int waiting;

    /** Grants that the scheduler has announced, less those that calls have returned. */
    int uncollected;

    /** Its master, if that has run its time and stays for the other containers. */
    @Nullable Running lingering;

    Submitted(int number, Application application, ApplicationAttemptId attempt) {
      this.number = number;
      this.application = application;
      this.attempt = attempt;
      this.askedAt = new long[application.rows().size()];
      this.waitingByRow = new int[askedAt.length];
    }
  }

  /** When a row of an application is to be asked for, at the earliest. */
  private record Due(long time, int application, int row) {}

  private record Running(long end, int serial, Submitted owner, int row, ContainerId id) {}

  private final SimCluster cluster;
  private final VirtualClock clock;
  private final History history;
  private final Masters masters;
  private final Heartbeats heartbeats;
  private final Fleet fleet;
  private final List<Actor> actors = new ArrayList<>();
  private final Progress work = new Progress();
  private final @Nullable Autoscaler autoscaler;
  private final Map<Resource, Size> sizes = new HashMap<>();
  private final List<List<Job>> rows;
  private final long[] ends;
  private final BitSet heldBack = new BitSet();
  private final Map<Integer, Submitted> byNumber = new HashMap<>();
  private final Map<ApplicationAttemptId, Submitted> byAttempt = new HashMap<>();
  private final Set<Submitted> withGrants = new LinkedHashSet<>();
  private final Queue<Due> due =
      new PriorityQueue<>(
          Comparator.comparingLong(Due::time)
              .thenComparingInt(Due::application)
              .thenComparingInt(Due::row));
  private final Queue<Running> running =
      new PriorityQueue<>(Comparator.comparingLong(Running::end).thenComparingInt(Running::serial));
  private final List<Run> runs = new ArrayList<>();

  /** Containers that the scheduler has ended, and whose masters have yet to ask again. */
  private final Set<ContainerId> preempted = new LinkedHashSet<>();

  /** The positions of such containers among the runs. */
  private final Set<Integer> takenBack = new TreeSet<>();

  private int waiting;
  private long now;

  private final class Progress implements Actor.Work {
    final Map<Size, Integer> waitingBySize = new LinkedHashMap<>();
    long changedAt;

    @Override
    public Map<Size, Integer> waiting() {
      return waitingBySize;
    }

    @Override
    public boolean goesOn() {
      return !running.isEmpty() || !due.isEmpty();
    }

    @Override
    public boolean anyRuns() {
      return !running.isEmpty();
    }

    @Override
    public long changedAt() {
      return changedAt;
    }
  }

  private Replay(
      SimCluster cluster, VirtualClock clock, History history, Site site, Scheme scheme) {
    this.cluster = cluster;
    this.clock = clock;
    this.history = history;
    this.masters = new Masters(cluster, site);
    this.fleet = new Fleet(cluster);
    this.heartbeats =
        scheme.usesHeddleScheduler()
            ? new HeddleHeartbeats(fleet)
            : new StockHeartbeats(cluster, fleet);
    this.autoscaler =
        site.autoscaling().isPresent() ? new Autoscaler(cluster, fleet, site, heartbeats) : null;
    if (autoscaler != null) {
      actors.add(autoscaler);
    }
    if (scheme.usesHeddleScheduler() && site.lends()) {
      actors.add(new Measurements(cluster, fleet));
    }
    this.rows = history.applications();
    this.ends = new long[rows.size()];
    for (int number = 0; number < ends.length; number++) {
      ends[number] = Heartbeats.NEVER;
      schedule(number, 0, 0);
    }
    EventHandler<RMAppAttemptEvent> listener =
        event -> {
          Submitted app = byAttempt.get(event.getApplicationAttemptId());
          if (app != null
              && event.getType() == RMAppAttemptEventType.CONTAINER_ALLOCATED
              && ++app.uncollected > 0) {
            withGrants.add(app);
          } else if (event instanceof RMAppAttemptContainerFinishedEvent end
              && end.getContainerStatus().getExitStatus() == ContainerExitStatus.PREEMPTED) {
            preempted.add(end.getContainerStatus().getContainerId());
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
    try (SimCluster cluster = ReplayCluster.start(site, scheme, clock)) {
      Replay replay = new Replay(cluster, clock, history, site, scheme);
      replay.masters.check(history);
      if (replay.autoscaler != null) {
        replay.autoscaler.begin();
      }
      replay.play(mostWaitMillis, progress);
      replay.keepStuckMasters();
      return replay.result(site, scheme);
    }
  }

  private void play(long mostWaitMillis, IntConsumer progress) throws BadInputException {
    long waited = 0;
    while (true) {
      long end = running.isEmpty() ? Heartbeats.NEVER : running.element().end();
      long ask = due.isEmpty() ? Heartbeats.NEVER : due.element().time();
      long beat = heartbeats.next(waiting > 0);
      long next = Math.min(Math.min(end, ask), beat);
      Actor first = null;
      for (Actor actor : actors) {
        long acts = actor.next(work);
        if (acts < next) {
          next = acts;
          first = actor;
        }
      }
      waited += next == Heartbeats.NEVER ? 0 : waiting * (next - now);
      if (next == Heartbeats.NEVER || waited > mostWaitMillis) {
        return;
      }
      now = next;
      clock.moveTo(now);
      if (first != null) {
        first.act(now, work);
      } else if (end == now) {
        timeIsUp(running.remove());
      } else if (ask == now) {
        arrive(due.remove());
      } else {
        heartbeats.send(now);
      }
      collectGrants();
      progress.accept(runs.size() - takenBack.size());
    }
  }

  /** A master whose tasks never start holds its node until all else, and the history, end. */
  private void keepStuckMasters() {
    long recorded =
        history.jobs().stream().mapToLong(job -> job.submit() + job.duration()).max().orElse(0);
    long end = runs.stream().mapToLong(Run::end).reduce(recorded - history.start(), Math::max);
    for (Submitted app : byNumber.values()) {
      Running master = app.lingering;
      if (master != null) {
        runs.set(master.serial(), runs.get(master.serial()).until(end));
      }
    }
  }

  private void schedule(int application, int row, long delay) {
    due.add(new Due(submitted(application, row) + delay, application, row));
  }

  private long submitted(int application, int row) {
    return rows.get(application).get(row).submit() - history.start();
  }

  private void scheduleLaterRows(Submitted app, long delay) {
    for (int row = 1; row < app.askedAt.length; row++) {
      schedule(app.number, row, delay);
    }
  }

  private void arrive(Due row) throws BadInputException {
    Submitted app = byNumber.get(row.application());
    if (app == null) {
      Application application = new Application(rows.get(row.application()));
      app = new Submitted(row.application(), application, masters.start(application.rows().get(0)));
      byNumber.put(app.number, app);
      byAttempt.put(app.attempt, app);
      heldBack.set(app.number, masters.anyAwaitAdmissionBeside(app.attempt));
      if (!application.leads(0)) {
        scheduleLaterRows(app, 0);
      }
    }
    if (app.application.isReady(row.row())) {
      ask(app, row.row());
    }
  }

  /** A row's number is the id of its ask. */
  private void ask(Submitted app, int row) {
    app.askedAt[row] = now;
    ask(app, row, app.application.rows().get(row).count());
  }

  private void ask(Submitted app, int row, int more) {
    Size size = app.application.rows().get(row).size();
    countWaiting(app, row, more);
    ResourceRequest ask = SimApp.ask(PRIORITY, Simulation.resource(size), app.waitingByRow[row]);
    ask.setAllocationRequestId(row);
    ask.setNodeLabelExpression("");
    heartbeats.changed(now);
    call(app, List.of(ask), List.of());
  }

  private void countWaiting(Submitted app, int row, int more) {
    waiting += more;
    app.waiting += more;
    app.waitingByRow[row] += more;
    work.changedAt = now;
    work.waitingBySize.merge(
        app.application.rows().get(row).size(),
        more,
        (had, added) -> had + added == 0 ? null : had + added);
  }

  private void timeIsUp(Running container) {
    Submitted app = container.owner();
    if (app.application.leads(container.row()) && app.application.hasWork()) {
      app.lingering = container;
      return;
    }
    end(container);
    Running master = app.lingering;
    if (master != null && !app.application.hasWork()) {
      runs.set(master.serial(), runs.get(master.serial()).until(now));
      end(master);
    }
  }

  private void end(Running container) {
    Submitted app = container.owner();
    heartbeats.changed(now, runs.get(container.serial()).node());
    call(app, List.of(), List.of(container.id()));
    forget(container);
    int next = app.application.ended(container.row());
    if (next != Application.NONE) {
      ask(app, next);
    } else if (app.application.isOver()) {
      masters.finish(app.attempt);
      actors.forEach(actor -> actor.finished(app.attempt.getApplicationId()));
      byNumber.remove(app.number);
      byAttempt.remove(app.attempt);
      ends[app.number] = now;
    }
  }

  private void forget(Running container) {
    clock.ended(container.id());
    work.changedAt = now;
    actors.forEach(actor -> actor.ended(container.id(), runs.get(container.serial()), now));
  }

  /** A container that was taken back runs again from its beginning. */
  private void askAgain(ContainerId id) {
    preempted.remove(id);
    Running lost = running.stream().filter(one -> one.id().equals(id)).findAny().orElse(null);
    if (lost != null) {
      running.remove(lost);
      takenBack.add(lost.serial());
      runs.set(lost.serial(), runs.get(lost.serial()).until(now));
      forget(lost);
      ask(lost.owner(), lost.row(), 1);
    }
  }

  /** Grants come first, since an ask states how many containers are still wanted. */
  private void collectGrants() {
    for (cluster.drain(); !withGrants.isEmpty() || !preempted.isEmpty(); cluster.drain()) {
      if (withGrants.isEmpty()) {
        askAgain(preempted.iterator().next());
        continue;
      }
      Submitted app = withGrants.iterator().next();
      withGrants.remove(app);
      if (app.waiting > 0) {
        call(app, List.of(), List.of());
      }
    }
  }

  private void call(Submitted app, List<ResourceRequest> asks, List<ContainerId> releases) {
    for (Container grant : masters.call(app.attempt, asks, releases)) {
      int row = (int) grant.getAllocationRequestId();
      Job job = app.application.rows().get(row);
      int node = fleet.positionOf(grant.getNodeId().getHost());
      Size size = sizes.computeIfAbsent(grant.getResource(), Simulation::sizeOf);
      Run run = new Run(job, node, size, app.askedAt[row], now);
      running.add(new Running(run.end(), runs.size(), app, row, grant.getId()));
      runs.add(run);
      countWaiting(app, row, -1);
      app.uncollected--;
      clock.started(grant.getId());
      heartbeats.changed(now, node);
      actors.forEach(actor -> actor.started(grant, run));
      if (job.master()) {
        ((RMContainerImpl) cluster.scheduler().getRMContainer(grant.getId())).setAMContainer(true);
      }
      if (app.application.leads(row)) {
        scheduleLaterRows(app, run.waited());
      }
    }
  }

  private Schedule result(Site site, Scheme scheme) {
    return new Schedule(
        site.adapt(scheme),
        IntStream.range(0, runs.size())
            .filter(run -> !takenBack.contains(run))
            .mapToObj(runs::get)
            .toList(),
        history.containers(),
        jobTimes(site),
        takenBack.stream().map(runs::get).toList(),
        autoscaler == null ? List.of() : autoscaler.rented(work));
  }

  private List<JobTime> jobTimes(Site site) {
    List<JobSize> ranks = JobSize.ofEach(rows, site.capacity());
    return IntStream.range(0, ends.length)
        .mapToObj(
            number ->
                new JobTime(
                    rows.get(number).get(0).owner(),
                    ranks.get(number),
                    ends[number] == Heartbeats.NEVER
                        ? JobTime.UNFINISHED
                        : ends[number] - submitted(number, 0),
                    heldBack.get(number)))
        .toList();
  }
}
