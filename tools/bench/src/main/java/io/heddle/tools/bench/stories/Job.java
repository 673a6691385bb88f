package io.heddle.tools.bench.stories;

import io.heddle.tools.cluster.ClusterException;
import io.heddle.tools.cluster.sim.SimApp;
import io.heddle.tools.cluster.sim.SimCluster;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceBlacklistRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;

/**
 * A story's application and its master, which behaves as Hadoop's client does: it states a count
 * again whenever that changes, and gives back what it gets beyond it. Its containers run until the
 * story ends them, or for their ask's life. It gives up once eight have failed.
 */
final class Job {
  private static final Set<RMAppState> LIVE = EnumSet.of(RMAppState.ACCEPTED, RMAppState.RUNNING);
  private static final int RESTATING_CALLS = 5;
  private static final int STALLED_ROUNDS = 8;
  private static final int MOST_FAILURES = 8;

  final String name;
  final Line line;
  final SimApp app;
  boolean hasMoved;

  private final Stage stage;
  private final SimCluster cluster;
  private final Ledger ledger;
  private final Map<Integer, Ask> asks = new TreeMap<>();
  private final List<ContainerId> releases = new ArrayList<>();

  /** Null while the scheduler keeps its rules. */
  private @Nullable List<String> blacklist;

  private @Nullable ApplicationAttemptId attempt;
  private boolean registered;

  /** Whether the current attempt's master was placed on a broken node. */
  private boolean stillborn;

  private int failures;
  private int needlessFailures;
  private int restating;
  private int stalledUntil;
  private boolean served;
  private boolean mayComeSingly;
  private Resource headroom = Resources.none();

  /** Submits it. Hadoop hashes ids, so {@code number} alone decides the id. */
  Job(Line line, int number, Stage stage) {
    this.name = line.subject();
    this.line = line;
    this.stage = stage;
    this.cluster = stage.cluster;
    this.ledger = stage.ledger;
    this.mayComeSingly = !stage.setup.isSwitchedOn();
    this.app =
        cluster.submit(
            line.text("user", "ann"),
            submission -> {
              submission.setApplicationId(ApplicationId.newInstance(1, number));
              submission.setQueue(line.text("queue", "default"));
              submission.setPriority(Priority.newInstance(line.number("priority", 0)));
              submission.setMaxAppAttempts(Setup.ATTEMPTS);
              submission.setUnmanagedAM(!line.has("am"));
              submission.setResource(Resource.newInstance(line.number("am", 1024), 1));
              submission.setKeepContainersAcrossApplicationAttempts(keeps(line));
              submission.setApplicationTags(
                  line.options().entrySet().stream()
                      .filter(option -> option.getKey().startsWith("heddle."))
                      .map(option -> option.getKey() + "=" + option.getValue())
                      .collect(Collectors.toSet()));
            });
  }

  String user() {
    return line.text("user", "ann");
  }

  int priority() {
    return line.number("priority", 0);
  }

  /** 1 if it has no gang, or while Heddle is switched off. */
  int gang() {
    return stage.setup.isSwitchedOn() ? Integer.parseInt(line.text("heddle.gang", "1")) : 1;
  }

  boolean isLive() {
    return LIVE.contains(app.rmApp().getState()) && inSchedulerOrNull() != null;
  }

  boolean isRegistered() {
    return registered && app.attemptId().equals(attempt);
  }

  /** Whether it has always asked for its whole gang, and has never had a container. */
  boolean awaitsWholeGang() {
    return gang() > 1 && !served && !mayComeSingly;
  }

  int failures() {
    return failures;
  }

  boolean gaveUp() {
    return failures >= MOST_FAILURES;
  }

  /** Whether it gave up for containers that sound nodes had room for. */
  boolean gaveUpNeedlessly() {
    return needlessFailures >= MOST_FAILURES;
  }

  /** What the last reply said. */
  Resource headroom() {
    return headroom;
  }

  FiCaSchedulerApp inScheduler() {
    FiCaSchedulerApp known = inSchedulerOrNull();
    if (known == null) {
      throw new ClusterException("The scheduler does not know " + name);
    }
    return known;
  }

  CSQueue queue() {
    return (CSQueue) inScheduler().getQueue();
  }

  boolean isAdmitted() {
    return orderOfQueue().getSchedulableEntities().contains(inScheduler());
  }

  /** Hadoop orders a fair queue as if recovered jobs held nothing, until each gets a container. */
  void reorderInQueue() {
    if (isAdmitted()) {
      orderOfQueue().containerAllocated(inScheduler(), null);
    }
  }

  @SuppressWarnings("unchecked") // The leaf's class differs by version, so it is asked by name.
  private OrderingPolicy<FiCaSchedulerApp> orderOfQueue() {
    return (OrderingPolicy<FiCaSchedulerApp>)
        ClusterException.attempt(
            "read a queue's order", () -> MethodUtils.invokeMethod(queue(), "getOrderingPolicy"));
  }

  Collection<Ask> asks() {
    return asks.values();
  }

  /** The containers that its master knows of, the oldest first. */
  List<Container> held() {
    return asks().stream()
        .flatMap(ask -> ask.held.stream())
        .sorted(Comparator.comparing(Container::getId))
        .toList();
  }

  /** An ask that is larger than every node would be refused, so the master keeps it for later. */
  boolean mayState(Ask ask) {
    return Resources.fitsIn(ask.size, cluster.scheduler().getMaximumResourceCapability());
  }

  void want(Ask shape, int count) {
    asks.computeIfAbsent(shape.id, id -> shape).want(count);
  }

  /** Its gang, if it has one, is dissolved. */
  void switchedOff() {
    mayComeSingly = true;
  }

  void restate() {
    restating = RESTATING_CALLS;
  }

  void stall() {
    stalledUntil = ledger.round + STALLED_ROUNDS;
  }

  boolean isStalled() {
    return ledger.round < stalledUntil;
  }

  /** From now on it asks for no more than its caps allow, and blacklists what its rules forbid. */
  void keepRulesItself() {
    blacklist = List.of();
    int places = new Rules(stage, this).placesLeft();
    asks().forEach(ask -> ask.wanted = Math.min(ask.wanted, ask.held.size() + places));
  }

  private @Nullable ResourceBlacklistRequest updateBlacklist() {
    List<String> before = blacklist;
    if (before == null) {
      return null;
    }
    Rules rules = new Rules(stage, this);
    List<String> now =
        stage.fleet.hosts().stream()
            .filter(host -> !rules.allowAnother(host, false))
            .map(host -> host.node.host())
            .toList();
    blacklist = now;
    return ResourceBlacklistRequest.newInstance(
        now, before.stream().filter(host -> !now.contains(host)).toList());
  }

  void finish(int count) {
    for (Container container : held().stream().limit(count).toList()) {
      cluster.node(container.getNodeId()).finish(container.getId(), 0);
      drop(container);
    }
  }

  void finishTasksThatAreDue() {
    asks().stream()
        .flatMap(ask -> ask.takeEnded(stage.seconds()).stream())
        .forEach(container -> cluster.node(container.getNodeId()).finish(container.getId(), 0));
  }

  void release(int count) {
    List<Container> all = held();
    for (Container container : all.subList(Math.max(0, all.size() - count), all.size())) {
      releases.add(container.getId());
      ledger.released.add(container.getId());
      drop(container);
    }
  }

  void failMaster() {
    exitMaster(1);
  }

  /** Unregisters, or is killed if it has no master to do that. */
  void end() {
    if (!isRegistered()) {
      kill();
      return;
    }
    FinishApplicationMasterRequest request =
        FinishApplicationMasterRequest.newInstance(FinalApplicationStatus.SUCCEEDED, "", "");
    app.asMaster(() -> cluster.rm().getApplicationMasterService().finishApplicationMaster(request));
    cluster.drain();
    exitMaster(0);
  }

  void kill() {
    cluster.admin().kill(List.of(app.rmApp()));
  }

  /** The ResourceManager has restarted, and knows neither the master nor its asks. */
  void disconnect() {
    registered = false;
  }

  /** One call, if it has a master. */
  void call() {
    if (isLive() && failures >= MOST_FAILURES) {
      kill();
    }
    if (!isLive() || !connect()) {
      return;
    }
    List<ResourceRequest> requests = new ArrayList<>();
    for (Ask ask : asks()) {
      if ((ask.changed || restating > 0) && mayState(ask)) {
        requests.addAll(ask.requests());
        ask.changed = false;
      }
    }
    restating = Math.max(0, restating - 1);
    int missing = asks().stream().filter(this::mayState).mapToInt(Ask::missing).sum();
    mayComeSingly |= missing > 0 && missing < gang();
    AllocateResponse reply =
        app.send(
            AllocateRequest.newInstance(0, 0, requests, List.copyOf(releases), updateBlacklist()));
    releases.clear();
    headroom = reply.getAvailableResources();
    take(reply.getAllocatedContainers());
    reply.getCompletedContainersStatuses().forEach(this::lose);
    cluster.drain();
  }

  private boolean connect() {
    if (isRegistered()) {
      return true;
    }
    RMAppAttempt current = app.rmApp().getCurrentAppAttempt();
    if (current.getAppAttemptState() != RMAppAttemptState.LAUNCHED) {
      return false;
    }
    if (!current.getAppAttemptId().equals(attempt)) {
      attempt = current.getAppAttemptId();
      registered = false;
      releases.clear();
      if (!keeps(line)) {
        asks().forEach(ask -> ask.held.clear());
      }
      if (current.getMasterContainer() != null) {
        ledger.granted(this, Ledger.MASTER, current.getMasterContainer());
        stillborn = failsAtOnce(current.getMasterContainer(), true);
      }
    }
    if (stillborn) {
      return false;
    }
    app.register();
    registered = true;
    asks().forEach(ask -> ask.changed = true);
    return true;
  }

  private void take(List<Container> grants) {
    if (stage.isHeddle() && !grants.isEmpty() && awaitsWholeGang() && grants.size() < gang()) {
      ledger.fail(Check.GANG_IS_WHOLE, "%s got %d of its %d", name, grants.size(), gang());
    }
    for (Container container : grants) {
      served = true;
      Ask ask = askOf(container);
      ledger.granted(this, ask.id, container);
      ask.changed = true;
      if (ask.missing() > 0) {
        ask.held.add(container);
        cluster.launch(container);
        if (!failsAtOnce(container, false)) {
          ask.started(container, stage.seconds());
        }
      } else {
        releases.add(container.getId());
      }
    }
  }

  private boolean failsAtOnce(Container container, boolean master) {
    Fleet.Host host = stage.fleet.host(container.getNodeId());
    if (host.isBroken()) {
      Rules rules = new Rules(stage, this);
      boolean needless =
          stage.setup.isSwitchedOn()
              && stage.fleet.hasSoundRoom(container, other -> rules.allowAnother(other, master));
      failures++;
      needlessFailures += needless ? 1 : 0;
      host.node.finish(container.getId(), 1);
    }
    return host.isBroken();
  }

  private void lose(ContainerStatus status) {
    for (Ask ask : asks()) {
      for (Container container : List.copyOf(ask.held)) {
        if (container.getId().equals(status.getContainerId())) {
          ask.held.remove(container);
          ask.changed = true;
          ledger.lost(
              this,
              container,
              status.getExitStatus() == ContainerExitStatus.PREEMPTED,
              stage.watch().endedBy(container.getId()));
        }
      }
    }
  }

  private void drop(Container container) {
    Ask ask = askOf(container);
    ask.held.remove(container);
    ask.wanted = Math.max(0, ask.wanted - 1);
  }

  private Ask askOf(Container container) {
    Ask ask = asks.get((int) container.getAllocationRequestId());
    if (ask == null) {
      throw new ClusterException(name + " never asked for " + container);
    }
    return ask;
  }

  private void exitMaster(int status) {
    Container own = app.rmApp().getCurrentAppAttempt().getMasterContainer();
    if (own != null) {
      cluster.node(own.getNodeId()).finish(own.getId(), status);
      cluster.node(own.getNodeId()).heartbeat();
      cluster.drain();
    }
  }

  private @Nullable FiCaSchedulerApp inSchedulerOrNull() {
    return cluster.scheduler().getApplicationAttempt(app.attemptId());
  }

  private static boolean keeps(Line line) {
    return line.has("am") && Boolean.parseBoolean(line.text("keep", "false"));
  }
}
