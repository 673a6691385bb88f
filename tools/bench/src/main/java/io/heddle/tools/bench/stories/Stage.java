package io.heddle.tools.bench.stories;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.Metrics;
import io.heddle.tools.cluster.sim.SimCluster;
import io.heddle.tools.cluster.sim.VirtualClock;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.SchedulingMonitor;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/**
 * The cluster on which a story is played. Time passes in rounds: preemption runs if it is due, each
 * node reports, and each job calls.
 */
final class Stage implements AutoCloseable {
  private static final int PREEMPTION_SECONDS = 3;

  /** A long wait takes so many rounds of a second, and then as many longer ones. */
  private static final int SHORT_ROUNDS = 10;

  /** Hadoop's warning of 15 s is over within so many rounds. */
  private static final int QUIET_ROUNDS = 9;

  /** A ramp of 30 s allows any container within so many. */
  private static final int RAMP_ROUNDS = 12;

  /** Things go in circles if in so many rounds no job has come to hold more than ever. */
  private static final int FRUITLESS_ROUNDS = 90;

  final Setup setup;
  final SimCluster cluster;
  final Fleet fleet;
  final Ledger ledger = new Ledger();
  final VirtualClock clock = new VirtualClock();

  private final Map<String, Job> jobs = new LinkedHashMap<>();
  private final GrantWatch watch = new GrantWatch(this);
  private final HistoryCheck history = new HistoryCheck(this);
  private boolean heddle;
  private boolean handedOver;
  private boolean tasksEnd = true;
  private long seconds;
  private long preemptedAt;

  Stage(Story story, boolean heddle) {
    this.heddle = heddle;
    this.setup = new Setup(story);
    SimCluster.Builder builder =
        SimCluster.builder()
            .onClock(clock)
            .recoverable()
            .setAll(Unstored.SETTINGS)
            .machines(Resource.newInstance(1 << 20, 256))
            .setAll(setup.keys());
    this.cluster = (heddle ? builder.heddle() : builder).start();
    this.fleet = new Fleet(cluster, clock, setup, story.all(Verb.LABEL));
    history.listen();
  }

  boolean isHeddle() {
    return heddle;
  }

  long seconds() {
    return seconds;
  }

  CapacityScheduler scheduler() {
    return cluster.scheduler();
  }

  GrantWatch watch() {
    return watch;
  }

  List<Job> allJobs() {
    return List.copyOf(jobs.values());
  }

  /** The live jobs that their queues' limits on masters have let in. */
  Set<Job> admittedJobs() {
    return liveJobs().stream().filter(Job::isAdmitted).collect(Collectors.toSet());
  }

  List<Job> liveJobs() {
    return jobs.values().stream().filter(Job::isLive).toList();
  }

  long metric(String name) {
    return Metrics.read("HeddleScheduler", name);
  }

  void play(List<Line> events) throws IOException {
    afterStart();
    for (Line event : events) {
      play(event);
    }
    while (liveJobs().stream().anyMatch(Job::isStalled)) {
      pass(1);
    }
  }

  void play(Line event) throws IOException {
    // A wait is made of rounds, and a restart begins the counts again.
    Runnable countWork =
        event.verb() == Verb.WAIT || event.verb() == Verb.RESTART
            ? () -> {}
            : WorkCheck.begin(this, event);
    apply(event);
    cluster.drain();
    history.pass(0);
    countWork.run();
    watch.look(changesRules(event.verb()));
    Books.addUp(this);
  }

  /** From now on no container ends by itself, so that the cluster can settle. */
  void stopTurnover() {
    tasksEnd = false;
  }

  /** Plays rounds until jobs have got and lost nothing for a while. False if they never stop. */
  boolean settle() {
    int start = ledger.round;
    int lastProgress = start;
    Map<Job, Integer> most = new HashMap<>();
    while (ledger.round - Math.max(start, ledger.lastChange) < quietRounds()) {
      if (ledger.round - lastProgress == FRUITLESS_ROUNDS) {
        return false;
      }
      round(PREEMPTION_SECONDS);
      for (Job job : jobs.values()) {
        // Each failure on a broken node is a step towards giving up.
        int progress = job.held().size() + job.failures();
        if (progress > most.getOrDefault(job, 0)) {
          most.put(job, progress);
          lastProgress = ledger.round;
        }
      }
    }
    return true;
  }

  /** After a restart, what such nodes bring is seen here for the first time. */
  void endSilences() {
    fleet.endSilences();
    history.pass(0);
  }

  /** Lets time pass in a single round. */
  void skip(int span) {
    round(span);
  }

  void pass(int span) {
    long end = seconds + span;
    for (int i = 0; seconds < end; i++) {
      round(i < SHORT_ROUNDS ? 1 : Math.min(end - seconds, 1 + span / SHORT_ROUNDS));
    }
  }

  /**
   * Restarts as stock, which takes over the same nodes, containers and asks. Jobs then keep their
   * rules themselves.
   */
  void handOver() throws IOException {
    liveJobs().forEach(Job::keepRulesItself);
    countFailures();
    history.noteEnds();
    heddle = false;
    handedOver = true;
    restart(Map.of(YarnConfiguration.RM_SCHEDULER, CapacityScheduler.class.getName()), true);
    liveJobs().forEach(Job::reorderInQueue);

    // Every ask is back before the first heartbeat, or those of masters would go ahead.
    jobs.values().forEach(Job::call);
  }

  /** The scheduler survives some of its faults, and only counts them. */
  void countFailures() {
    for (String counter :
        List.of("PassFailures", "PolicyFailures", "PluginFailures", "UsageFailures")) {
      // An earlier release has not all of them.
      if (heddle && Metrics.readAll("HeddleScheduler").getOrDefault(counter, 0L) > 0) {
        ledger.fail(Check.NOTHING_THROWS, "%s is above 0; the log has the exception", counter);
      }
    }
  }

  @Override
  public void close() {
    try (history) {
      history.noteEnds();
      cluster.close();
      history.judge();
    }
  }

  private int quietRounds() {
    if (!setup.get("heddle.scheduler.ramp", "").isEmpty()) {
      return RAMP_ROUNDS;
    }
    return setup.preempts() ? QUIET_ROUNDS : QUIET_ROUNDS / 2;
  }

  private void round(long span) {
    ledger.round++;
    Runnable countWork = WorkCheck.begin(this, "round " + ledger.round);
    history.pass(span);
    seconds += span;
    clock.moveTo(seconds * 1000);
    if (setup.preempts() && seconds - preemptedAt >= PREEMPTION_SECONDS) {
      preemptedAt = seconds;
      preempt();
    }
    if (tasksEnd) {
      liveJobs().forEach(Job::finishTasksThatAreDue);
    }
    fleet.heartbeat();
    jobs.values().stream().filter(job -> !job.isStalled()).forEach(Job::call);
    countWork.run();
    watch.look(false);
  }

  /** As Hadoop's monitor does, it survives a round that throws. */
  private void preempt() {
    ledger.overMaximum =
        liveJobs().stream()
            .filter(job -> Limits.isOverMaximum(this, job.queue()))
            .collect(Collectors.toSet());
    try {
      cluster.runPreemptionPolicy();
    } catch (RuntimeException e) {
      if (!handedOver) {
        ledger.threw(Check.PREEMPTION_GOES_ON, e);
      }
    }
    cluster.drain();
  }

  private void apply(Line event) throws IOException {
    switch (event.verb()) {
      case NODE -> fleet.join(event);
      case JOB -> submit(event);
      case REFRESH -> refresh(event);
      case WAIT -> pass(event.number("seconds", 1));
      case RESTART -> {
        countFailures();
        restart(Map.of(), false);
      }
      default -> {
        Job job = jobs.get(event.subject());
        if (event.verb().subject == Verb.Subject.NODE) {
          fleet.apply(event);
        } else if (job != null && job.isLive()) {
          applyTo(job, event);
        }
      }
    }
  }

  private void applyTo(Job job, Line event) {
    int count = event.number("count", 1);
    switch (event.verb()) {
      case ASK ->
          job.want(
              new Ask(
                  event,
                  Fleet.size(event, setup, 4096, 1),
                  event.has("near") ? fleet.host(event.text("near", "")).node : null),
              count);
      case RESTATE -> job.restate();
      case STALL -> job.stall();
      case FINISH -> job.finish(count);
      case RELEASE -> job.release(count);
      case FAIL -> job.failMaster();
      case MOVE -> move(job, event);
      case END -> job.end();
      case KILL -> job.kill();
      default -> throw Line.refusal(event, "is not about a job");
    }
    if (event.verb() == Verb.ASK || event.verb() == Verb.RELEASE) {
      job.call();
    }
  }

  private void submit(Line event) {
    try {
      int number = jobs.size() + ledger.refusals.size() + 1;
      Job job = new Job(event, number, this);
      jobs.put(job.name, job);
      job.call();
    } catch (ClusterException refused) {
      ledger.refusals.put(event, String.valueOf(refused.getMessage()));
    }
  }

  private void move(Job job, Line event) {
    try {
      cluster.admin().move(job.app.id(), event.text("queue", "default"));
      job.hasMoved = true;
    } catch (YarnException refused) {
      ledger.refusals.put(event, String.valueOf(refused.getMessage()));
    }
  }

  void refresh(Map<String, String> changes) throws IOException, YarnException {
    cluster.refreshQueues(changes);
    setup.keys().putAll(changes);
    if (!setup.isSwitchedOn()) {
      jobs.values().forEach(Job::switchedOff);
    }
    takeOverPreemption();
  }

  private void refresh(Line event) {
    Set<ContainerId> before = containers();
    try {
      refresh(Setup.expand(event));
      if (event.has(Setup.SWITCH) && !containers().containsAll(before)) {
        ledger.fail(Check.SWITCH_LOSES_NOTHING, "'%s' ends a container that ran", event);
      }
    } catch (IOException | YarnException refused) {
      ledger.refusals.put(event, String.valueOf(refused.getMessage()));
    }
  }

  private Set<ContainerId> containers() {
    return liveJobs().stream()
        .flatMap(job -> job.inScheduler().getLiveContainers().stream())
        .filter(container -> container.getState() == RMContainerState.RUNNING)
        // One that lazy preemption has marked dies with the next grant, whoever makes that.
        .filter(
            one ->
                !scheduler()
                    .getNode(one.getNodeId())
                    .getKillableContainers()
                    .containsKey(one.getContainerId()))
        .map(RMContainer::getContainerId)
        .collect(Collectors.toSet());
  }

  private void restart(Map<String, String> changes, boolean silentToo) throws IOException {
    cluster.restart(changes);
    history.restarted();
    afterStart();
    fleet.reconnect(silentToo);
    jobs.values().forEach(Job::disconnect);
  }

  private void afterStart() throws IOException {
    takeOverPreemption();
    fleet.introduce();
  }

  /** Stops the policy's own timer, and gives it the story's clock. */
  private void takeOverPreemption() {
    SchedulingMonitor monitor =
        scheduler().getSchedulingMonitorManager().getAvailableSchedulingMonitor();
    if (monitor != null) {
      monitor.stop();
      Object policy = monitor.getSchedulingEditPolicy();
      synchronized (policy) {
        ClusterException.attempt(
            "set the clock of preemption",
            () -> {
              FieldUtils.writeField(policy, "clock", clock, true);
              return policy;
            });
      }
    }
  }

  /** Whether a container that appears in this event may have been placed under other rules. */
  private static boolean changesRules(Verb verb) {
    return verb == Verb.RESTART || verb == Verb.RESTORE;
  }
}
