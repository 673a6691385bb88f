package io.heddle.tools.bench.stories;

import io.heddle.rm.HeddleScheduler;
import io.heddle.rm.feature.autoscale.HostAdvice;
import io.heddle.tools.bench.stories.Fleet.Host;
import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the advice on hosts blindly, with no boot time and no idle timeout, and judges it. */
final class Autoscaler {
  static final String HORIZON = "heddle.scheduler.autoscale.horizon";

  private static final Logger LOG = LoggerFactory.getLogger(Autoscaler.class);

  private static final int MOST_LOOKS = 20;

  /** A small share of a partition can make the right advice too large to play. */
  private static final int MOST_HOSTS = 120;

  /** Longer than a new node's wait for its attributes, a gang's for further asks, and a horizon. */
  private static final int PATIENCE_SECONDS = 70;

  private final Stage stage;
  private final Fleet fleet;

  /** The hosts that were marked, and the kinds that were removed, since a job last moved on. */
  private final Set<String> givenUp = new HashSet<>();

  private int progress;

  Autoscaler(Stage stage) {
    this.stage = stage;
    this.fleet = stage.fleet;
  }

  /**
   * Scales until the advice has nothing more to say. More hosts of each kind must then be of no use
   * to anyone. Returns whether it got so far.
   */
  boolean serveAll() throws IOException {
    List<Line> kinds =
        fleet.hosts().stream().filter(Host::isLive).map(Host::shape).distinct().toList();
    if (!follow()) {
      return false;
    }
    Map<Job, Integer> before =
        stage.liveJobs().stream().collect(Collectors.toMap(job -> job, Autoscaler::holdings));
    List<Wait> waits = Wait.all(stage);
    if (LOG.isDebugEnabled()) {
      LOG.debug(
          "Round {}: the advice has no more to say. {}", stage.ledger.round, Summary.of(stage));
    }
    Set<ContainerId> gathered = gatheredByGangs();
    Set<CSQueue> atAmounts = queuesAtAnAmount(waits);
    int kills = stage.ledger.kills.size();
    for (Line kind : waits.isEmpty() ? List.<Line>of() : kinds) {
      // Idle hosts of a shared partition serve beyond any limit, but no one should buy them for
      // that.
      for (int i = 0; i < 2 && !fleet.isShared(kind.text("label", "")); i++) {
        fleet.add(kind);
      }
    }
    boolean settled = waits.isEmpty() || settle();
    // A gang that times out gives its room to others, with or without the new hosts.
    boolean gaveUp = gathered.stream().anyMatch(id -> stage.scheduler().getRMContainer(id) == null);
    for (Wait wait : waits) {
      if (settled
          && !gaveUp
          && wait.job().isLive()
          && Collections.disjoint(atAmounts, Limits.chain(wait.job().queue()))
          && !hasLostSince(kills, wait.job().queue().getQueuePath())
          && holdings(wait.job()) > before.getOrDefault(wait.job(), 0)) {
        stage.ledger.fail(
            Check.SCALING_SERVES_ALL,
            "no host is advised for %s, yet new ones serve its job",
            wait);
      }
    }
    return settled;
  }

  /**
   * No one should buy hosts so that Hadoop lets a job pass an amount that an operator has set, or
   * gives what that leaves to another job.
   */
  private Set<CSQueue> queuesAtAnAmount(List<Wait> waits) {
    return waits.stream()
        .filter(
            wait -> stage.scheduler().getResourceCalculator() instanceof DominantResourceCalculator)
        .flatMap(wait -> new Limits(stage, wait, wait.label()).amountsPassed())
        .collect(Collectors.toSet());
  }

  /** No one should buy hosts so that a job can take the place of another in its own queue. */
  private boolean hasLostSince(int kills, String queue) {
    return stage.ledger.kills.stream().skip(kills).anyMatch(kill -> kill.queue().equals(queue));
  }

  private Set<ContainerId> gatheredByGangs() {
    return stage.liveJobs().stream()
        .filter(Job::awaitsWholeGang)
        .flatMap(job -> job.inScheduler().getLiveContainers().stream())
        .map(RMContainer::getContainerId)
        .collect(Collectors.toSet());
  }

  /** Once all jobs have ended, only the rules for masters may keep hosts: one for each. */
  void shrink() throws IOException {
    givenUp.clear();
    long rules =
        stage.setup.keys().keySet().stream()
            .filter(key -> key.endsWith("am.nodes.require"))
            .count();
    long kept = rules * (1 + fleet.labelCount());
    if (follow() && advice().inService.size() > kept) {
      stage.ledger.fail(Check.SCALING_LEAVES_NO_IDLE_HOST, "%s stay", advice().inService);
    }
  }

  private boolean follow() throws IOException {
    boolean hasHorizon = stage.setup.keys().containsKey(HORIZON) && !stage.liveJobs().isEmpty();
    boolean wasQuiet = false;
    for (int look = 0; look < MOST_LOOKS; look++) {
      HostAdvice advice = advice();
      boolean quiet =
          advice.hostsNeeded + advice.unmark.size() + advice.mark.size() + advice.remove.size()
              == 0;
      if (advice.hostsNeeded + fleet.hosts().size() > MOST_HOSTS) {
        return false;
      } else if (quiet && (wasQuiet || !hasHorizon)) {
        // For one horizon, the advice may count on containers to end that never do.
        return true;
      }
      wasQuiet = quiet;
      act(advice);
      if (!stage.liveJobs().isEmpty() && !settle()) {
        return false;
      }
    }
    stage.ledger.fail(
        Check.SCALING_NEVER_FLAPS, "it has not come to rest after %d looks", MOST_LOOKS);
    return false;
  }

  private void act(HostAdvice advice) throws IOException {
    int now = stage.ledger.grantsAfter(-1).size() + stage.admittedJobs().size();
    if (now != progress) {
      progress = now;
      givenUp.clear();
    }
    // First, so that any grant on a marked host has come after its mark.
    for (HostAdvice.Spare spare : advice.mark) {
      giveUp(fleet.at(spare.host), spare.host);
      fleet.mark(fleet.at(spare.host), true);
    }
    for (String address : advice.unmark) {
      takeBack(address);
      fleet.mark(fleet.at(address), false);
    }
    for (HostAdvice.Order order : advice.add) {
      Line kind = shapeOf(order);
      takeBack(kind.toString());
      for (long i = 0; i < order.count; i++) {
        fleet.add(kind);
      }
    }
    for (String address : advice().remove) {
      Host host = fleet.at(address);
      if (!host.node.containers().isEmpty()) {
        stage.ledger.fail(
            Check.SCALING_LOSES_NOTHING, "%s is to go with its containers", host.name);
      }
      giveUp(host, host.shape().toString());
      fleet.remove(host);
    }
  }

  /** To replace a broken host, or to try it again once its bar has ended, is not to flap. */
  private void giveUp(Host host, String as) {
    if (!host.isBroken()) {
      givenUp.add(as);
    }
  }

  private void takeBack(String what) {
    if (givenUp.contains(what)) {
      stage.ledger.fail(
          Check.SCALING_NEVER_FLAPS,
          "'%s' is given up and wanted back, with no grant between",
          what);
    }
  }

  private boolean settle() {
    int start = stage.ledger.round;
    stage.pass(2);
    stage.skip(PATIENCE_SECONDS);
    boolean settled = stage.settle();
    for (Ledger.Grant grant : stage.ledger.grantsAfter(start)) {
      Host host = fleet.host(grant.container().getNodeId());
      if (host.isMarked() && grant.job().gang() == 1) {
        stage.ledger.fail(
            Check.SCALING_LOSES_NOTHING, "%s gets a container though marked", host.name);
      }
    }
    return settled;
  }

  private Line shapeOf(HostAdvice.Order order) {
    return Fleet.shape(
        order.size.getOrDefault("memory-mb", 0L),
        order.size.getOrDefault("vcores", 0L),
        order.size.getOrDefault(Setup.GPU, 0L),
        order.rack == null ? 0 : fleet.numberOf(order.rack),
        order.partition,
        order.attributes.getOrDefault("kind", ""));
  }

  private static int holdings(Job job) {
    return job.held().size() + (job.isRegistered() ? 1 : 0);
  }

  private HostAdvice advice() {
    return ((HeddleScheduler) stage.scheduler()).adviseOnHosts();
  }
}
