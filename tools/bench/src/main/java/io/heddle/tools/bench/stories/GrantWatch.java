package io.heddle.tools.bench.stories;

import io.heddle.tools.bench.stories.Fleet.Host;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;

/** Looks at each container as it appears in the scheduler, and at what gangs hold back. */
final class GrantWatch {
  /** A gang's timeout may be noticed so many rounds late. */
  private static final int LATE_ROUNDS = 3;

  private final Stage stage;
  private final Map<ContainerId, Long> firstSeen = new HashMap<>();
  private final Map<ContainerId, Integer> lastSeen = new HashMap<>();
  private final Map<ContainerId, Integer> overdueSince = new HashMap<>();
  private final Map<String, Long> rushedMb = new HashMap<>();
  private int round;
  private int beyondGuarantee;

  GrantWatch(Stage stage) {
    this.stage = stage;
  }

  /** The second in which a container was placed. */
  long placedAt(ContainerId container) {
    return firstSeen.getOrDefault(container, stage.seconds());
  }

  /** The round in which a job would have heard of a container's end, had its master been there. */
  int endedBy(ContainerId container) {
    return Math.min(stage.ledger.round, lastSeen.getOrDefault(container, stage.ledger.round) + 2);
  }

  /**
   * The memory that other queues took beyond their guarantees, at over twice stock's pace, while
   * this one had a running job and was below its own.
   */
  long rushedPast(String queue) {
    return rushedMb.getOrDefault(queue, 0L);
  }

  /**
   * Takes in what has changed.
   *
   * @param recovering whether nodes have just brought old containers back, which count for caps
   */
  void look(boolean recovering) {
    for (Job job : stage.liveJobs()) {
      List<RMContainer> fresh = new ArrayList<>();
      for (RMContainer container : job.inScheduler().getLiveContainers()) {
        lastSeen.put(container.getContainerId(), stage.ledger.round);
        if (firstSeen.putIfAbsent(container.getContainerId(), stage.seconds()) == null) {
          stage.clock.started(container.getContainerId());
          fresh.add(container);
        }
      }
      if (stage.isHeddle() && stage.setup.isSwitchedOn() && !fresh.isEmpty() && !recovering) {
        rulesHold(job, fresh);
        notePace(job, fresh);
      }
      if (stage.isHeddle() && job.gang() > 1) {
        gangTimesOut(job);
      }
    }
  }

  private void rulesHold(Job job, List<RMContainer> fresh) {
    Rules rules = new Rules(stage, job);
    for (RMContainer container : fresh) {
      Host host = stage.fleet.host(container.getNodeId());
      boolean master = container.isAMContainer();
      if (!rules.allow(host, master)) {
        stage.ledger.fail(
            Check.RULES_HOLD, "%s got %s, whose kind is '%s'", job.name, host.name, host.kind);
      } else if (!master
          && (rules.leftOnHost(host) < 0 || rules.leftInRack(host.node.rack()) < 0)) {
        stage.ledger.fail(Check.RULES_HOLD, "%s went over a cap on %s", job.name, host.name);
      }
    }
  }

  private void gangTimesOut(Job job) {
    long timeout = new Rules(stage, job).gangTimeout().toSeconds();
    for (RMContainer container : job.inScheduler().getLiveContainers()) {
      long idle = stage.seconds() - placedAt(container.getContainerId());
      if (container.getState() == RMContainerState.ALLOCATED
          && idle > timeout
          && !job.isStalled()) {
        int since =
            overdueSince.computeIfAbsent(container.getContainerId(), id -> stage.ledger.round);
        if (stage.ledger.round - since > LATE_ROUNDS) {
          stage.ledger.fail(
              Check.GANG_TIMES_OUT,
              "%s has held room idle for %d s, and %d s are allowed",
              job.name,
              idle,
              timeout);
        }
      }
    }
  }

  /** Stock places one container that names no host for each heartbeat. */
  private void notePace(Job job, List<RMContainer> fresh) {
    if (round != stage.ledger.round) {
      round = stage.ledger.round;
      beyondGuarantee = 0;
    }
    if (job.gang() > 1 || job.asks().stream().anyMatch(ask -> ask.near != null)) {
      return;
    }
    Set<String> below = new HashSet<>();
    for (Job other : stage.liveJobs()) {
      if (other.isRegistered() && surplusMb(other.queue()) < 0) {
        below.add(other.queue().getQueuePath());
      }
    }
    long surplus = surplusMb(job.queue());
    for (RMContainer container : fresh) {
      long mb = container.getAllocatedResource().getMemorySize();
      boolean labelled = !stage.scheduler().getNode(container.getNodeId()).getPartition().isEmpty();
      surplus -= labelled ? 0 : mb;
      if (!labelled && surplus >= 0 && ++beyondGuarantee > 2 * stage.fleet.hosts().size()) {
        below.forEach(queue -> rushedMb.merge(queue, mb, Long::sum));
      }
    }
  }

  private static long surplusMb(CSQueue queue) {
    return queue.getQueueResourceUsage().getUsed().getMemorySize()
        - queue.getEffectiveCapacity("").getMemorySize();
  }
}
