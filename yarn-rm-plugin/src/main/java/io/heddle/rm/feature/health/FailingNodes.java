package io.heddle.rm.feature.health;

import io.heddle.rm.api.RequestView;
import io.heddle.rm.api.Verdict;
import io.heddle.rm.engine.Ask;
import io.heddle.rm.engine.Demand;
import io.heddle.rm.engine.Feature;
import io.heddle.rm.engine.Features;
import io.heddle.rm.feature.health.FailureHistory.Standing;
import io.heddle.rm.nodes.ChangeTracker;
import io.heddle.rm.nodes.Clock;
import io.heddle.rm.nodes.NodeTable;
import io.heddle.rm.nodes.Partition;
import io.heddle.rm.nodes.Pool;
import io.heddle.rm.nodes.TrackedNode;
import io.heddle.rm.placement.AskState;
import io.heddle.rm.placement.Filter;
import io.heddle.rm.placement.Wait;
import io.heddle.rm.report.SchedulerLog;
import io.heddle.rm.report.SchedulerMetrics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.metrics2.lib.MutableGaugeLong;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;
import org.jspecify.annotations.Nullable;

/** Feeds containers' exits to the {@link FailureHistory}, and puts its verdicts on the nodes. */
@InterfaceAudience.Private
public final class FailingNodes implements Feature {
  private static final long REVIEW_MILLIS = 1000;

  /** At most one node in so many of a partition is set aside. Further ones only come last. */
  private static final int ONE_IN = 3;

  /** A shell's statuses for SIGKILL and SIGTERM. Whoever sent those, the container did start. */
  private static final int KILLED = 137;

  private static final int TERMINATED = 143;

  private static final String FAILS = "Node fails containers soon after their launch";
  private static final Verdict SET_ASIDE = Verdict.never(FAILS);
  private static final Verdict LAST = Verdict.avoid(FAILS);
  private static final Verdict DOUBTFUL = Verdict.avoid("Containers have just failed on the node");
  private static final Verdict FAILED_HERE =
      Verdict.avoid("A container of the application has failed on the node");

  private static final Verdict KEPT_OFF =
      Verdict.never("Containers of the application keep failing on the node");

  private final CapacityScheduler scheduler;
  private final NodeTable nodes;
  private final Demand demand;
  private final ChangeTracker changes;
  private final Features features;
  private final Clock clock;
  private final MutableGaugeLong failingGauge;
  private final MutableGaugeLong setAsideGauge;
  private final FailureHistory<TrackedNode> history = new FailureHistory<>();
  private final Filter filter =
      new Filter(
          (container, node) -> verdictOn(container, (TrackedNode) node),
          Filter.Role.NODE,
          "health");
  private final Queue<Runnable> exits = new ConcurrentLinkedQueue<>();
  private final Set<TrackedNode> probing = new HashSet<>();

  /**
   * The asks that no node suits but those that are set aside, or that their job is kept off. The
   * verdict may be wrong, so they may try.
   */
  private final Set<AskState> withoutChoice = Collections.newSetFromMap(new WeakHashMap<>());

  private Set<TrackedNode> filtered = Collections.emptySet();
  private Set<TrackedNode> doubtful = Collections.emptySet();
  private Map<String, TrackedNode> keptOff = Collections.emptyMap();
  private long nextReview = Long.MIN_VALUE;

  /** Whether a good exit is of any interest. Read without the lock. */
  private volatile boolean anyFailure;

  /** Those that are not sound. Replaced whole, and read without the lock. */
  private volatile Map<TrackedNode, Standing> failing = Collections.emptyMap();

  public FailingNodes(
      CapacityScheduler scheduler,
      NodeTable nodes,
      Demand demand,
      ChangeTracker changes,
      Features features,
      SchedulerMetrics metrics,
      Clock clock) {
    this.scheduler = scheduler;
    this.nodes = nodes;
    this.demand = demand;
    this.changes = changes;
    this.features = features;
    this.clock = clock;
    failingGauge =
        metrics.gauge("FailingNodes", "Nodes that fail containers soon after their launch");
    setAsideGauge =
        metrics.gauge("SetAsideNodes", "Those of them that get only a probe now and then");
    metrics.gaugeForEach(
        "FailingHost",
        "This host fails containers",
        () ->
            failing.keySet().stream()
                .map(TrackedNode::host)
                .distinct()
                .collect(Collectors.toList()));
  }

  @Override
  public List<String> notices() {
    return new ArrayList<>(troubledNodes().values());
  }

  @Override
  public Map<TrackedNode, String> troubledNodes() {
    Map<TrackedNode, String> reasons = new LinkedHashMap<>();
    failing.forEach((node, standing) -> reasons.put(node, describe(node, standing)));
    return reasons;
  }

  private String describe(TrackedNode node, Standing standing) {
    String treatment =
        standing == Standing.LAST
            ? " It comes after all other nodes."
            : " It is set aside, and gets only a probe now and then.";
    return node.id()
        + " fails containers soon after their launch."
        + (features.offSwitch.isOn() ? treatment : "");
  }

  @Override
  public void exited(RMContainer container, int status) {
    boolean failed =
        status == ContainerExitStatus.INVALID
            || status == ContainerExitStatus.DISKS_FAILED
            || (status > 0 && status != KILLED && status != TERMINATED);
    // MapReduce stops its tasks' containers once they are done.
    boolean well =
        status == ContainerExitStatus.SUCCESS || status == ContainerExitStatus.KILLED_BY_APPMASTER;
    boolean masterDied = container.isAMContainer() && !well;
    TrackedNode node =
        masterDied || failed || (well && anyFailure) ? nodes.get(container.getNodeId()) : null;
    if (node == null) {
      return;
    }
    long now = clock.wallMillis();
    boolean soon = failed && now - clock.startOf(container) < FailureHistory.SOON_MILLIS;
    if (soon || masterDied) {
      anyFailure = true;
      exits.add(
          () -> {
            if (!node.isRemoved()) {
              history.failed(node, jobOf(container), soon, now);
              nextReview = Long.MIN_VALUE;
            }
          });
    } else if (well) {
      exits.add(() -> ranWell(container));
    }
  }

  @Override
  public void beforePass(long now) {
    for (Runnable exit = exits.poll(); exit != null; exit = exits.poll()) {
      exit.run();
    }
    if (anyFailure && now >= nextReview) {
      nextReview = now + REVIEW_MILLIS;
      review(clock.wallMillis());
    }
  }

  @Override
  public @Nullable Wait admit(Ask ask, Pool pool, long now) {
    if ((setAsideGauge.value() > 0
            || (!keptOff.isEmpty() && keptOff.containsKey(ask.application())))
        && pool instanceof Partition
        && !withoutChoice.contains(ask.state())
        && nodes.poolsOf(ask.partition()).stream()
            .allMatch(partition -> demand.hasNoNode(ask, partition, now))) {
      withoutChoice.add(ask.state());
      changes.beginFilterEpoch();
    }
    return null;
  }

  /** A gang needs all its containers to show anything, so it does not use the probe up. */
  @Override
  public void took(
      FiCaSchedulerApp app, TrackedNode node, @Nullable RMContainer container, long now) {
    if (container != null && probing.contains(node) && features.lostTogether(app) == 1) {
      probing.remove(node);
      if (history.isProbeDue(node, clock.wallMillis())) {
        history.probed(node, clock.wallMillis());
      }
    }
  }

  @Override
  public void nodeChanged(TrackedNode node) {
    if (node.isRemoved() && anyFailure) {
      history.forget(node);
      nextReview = Long.MIN_VALUE;
    }
  }

  /** A node that joins or is relabelled may give an ask the choice that it lacked. */
  @Override
  public void onEvent(SchedulerEvent event, Runnable next) {
    next.run();
    if (!withoutChoice.isEmpty()
        && (event.getType() == SchedulerEventType.NODE_ADDED
            || event.getType() == SchedulerEventType.NODE_LABELS_UPDATE)) {
      withoutChoice.clear();
      changes.beginFilterEpoch();
    }
  }

  /** A master is never the probe: its job has few attempts to lose. */
  private Verdict verdictOn(RequestView container, TrackedNode node) {
    Standing standing = failing.get(node);
    // Hadoop's constraint processor has no ask, and would fail the container for good if refused.
    boolean hasChoice =
        container instanceof Ask && !withoutChoice.contains(((Ask) container).state());
    if (hasChoice
        && standing != Standing.SET_ASIDE
        && node.equals(keptOff.get(container.application()))) {
      return KEPT_OFF;
    } else if (standing != null && !probing.contains(node)) {
      return standing == Standing.SET_ASIDE && hasChoice ? SET_ASIDE : LAST;
    } else if (standing != null && container.isMaster()) {
      return LAST;
    }
    return history.hasFailed(node, container.application())
        ? FAILED_HERE
        : standing == null && doubtful.contains(node) ? DOUBTFUL : Verdict.ALLOW;
  }

  private void review(long now) {
    history.forgetOld(now);
    history
        .suspects()
        .forEach(node -> noteSurvivors(node.node.getCopiedListOfRunningContainers(), now));
    for (String job : history.unprovenJobs()) {
      FiCaSchedulerApp app = attemptOf(job);
      if (app != null) {
        noteSurvivors(app.getLiveContainers(), now);
      }
    }
    Map<String, TrackedNode> before = keptOff;
    keptOff = history.keptOff(now);
    doubtful = history.doubtful(now);
    before.keySet().stream()
        .filter(job -> !keptOff.containsKey(job))
        .forEach(job -> changes.applicationChanged(attemptOf(job), true));
    Map<TrackedNode, Standing> found = standings();
    Set<TrackedNode> due =
        found.keySet().stream()
            .filter(node -> history.isProbeDue(node, now))
            .collect(Collectors.toSet());
    if (!found.equals(failing) || !due.equals(probing)) {
      log(found);
      failing = found;
      withoutChoice.clear();
      probing.clear();
      probing.addAll(due);
      // Those who were refused a node wait for it to gain room, which it may not.
      changes.everythingChanged();
    }
    filtered.forEach(node -> node.setFilter(null));
    filtered = history.nodes();
    filtered.forEach(node -> node.setFilter(filter));
    changes.beginFilterEpoch();
    anyFailure = !history.isEmpty() || !exits.isEmpty();
    failingGauge.set(found.size());
    setAsideGauge.set(Collections.frequency(found.values(), Standing.SET_ASIDE));
  }

  private Map<TrackedNode, Standing> standings() {
    Map<TrackedNode, Standing> found = new LinkedHashMap<>();
    Map<Partition, Integer> setAside = new HashMap<>();
    for (TrackedNode node : history.suspects()) {
      Standing standing = history.standingOf(node);
      if (standing == Standing.SET_ASIDE
          && setAside.merge(node.home(), 1, Integer::sum) * ONE_IN > node.home().members().size()) {
        standing = Standing.LAST;
      }
      if (standing != Standing.SOUND) {
        found.put(node, standing);
      }
    }
    return found;
  }

  private void noteSurvivors(Collection<RMContainer> containers, long now) {
    containers.stream()
        .filter(
            one ->
                one.getState() == RMContainerState.RUNNING
                    && now - clock.startOf(one) >= FailureHistory.SOON_MILLIS)
        .forEach(this::ranWell);
  }

  /** A master that runs says nothing of its job's other containers, only of its node. */
  private void ranWell(RMContainer container) {
    TrackedNode node = nodes.get(container.getNodeId());
    if (node != null) {
      history.ranWell(
          node, container.isAMContainer() ? "" : jobOf(container), clock.startOf(container));
    }
  }

  private void log(Map<TrackedNode, Standing> found) {
    found.forEach(
        (node, standing) -> {
          if (standing != failing.get(node)) {
            SchedulerLog.LOG.warn(describe(node, standing));
          }
        });
    failing.keySet().stream()
        .filter(node -> !found.containsKey(node))
        .forEach(node -> SchedulerLog.LOG.info("{} no longer counts as failing", node.id()));
  }

  private @Nullable FiCaSchedulerApp attemptOf(String job) {
    SchedulerApplication<FiCaSchedulerApp> app =
        scheduler.getSchedulerApplications().get(ApplicationId.fromString(job));
    return app == null ? null : app.getCurrentAppAttempt();
  }

  private static String jobOf(RMContainer container) {
    return container.getApplicationAttemptId().getApplicationId().toString();
  }
}
