package io.heddle.tools.bench.stories;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.Resources;

/** What jobs and queues held, on average, over a stretch of time. */
final class Usage {
  /** Several times the life of a task, and Hadoop's warning before a kill. */
  static final int SECONDS = 50;

  /** A leaf queue in one partition. */
  record Share(String queue, String partition) {
    Resource guarantee(CapacityScheduler scheduler) {
      return scheduler.getQueue(queue).getEffectiveCapacity(partition);
    }
  }

  /** How much of its guarantee each held, between 0 and 1. */
  final Map<Share, Double> ofGuarantee = new HashMap<>();

  /** In MB. */
  final Map<Job, Double> byJob = new HashMap<>();

  final int kills;

  /** A task that ends leaves a gap, and under any scheduler it can take a kill to get that back. */
  final int killsBeyondTurnover;

  /** Plays the stretch. */
  Usage(Stage stage) {
    int before = stage.ledger.kills.size();
    int start = stage.ledger.round;
    for (int second = 0; second < SECONDS; second++) {
      stage.pass(1);
      sample(stage.scheduler(), stage.liveJobs());
    }
    kills = stage.ledger.kills.size() - before;
    List<Job> losers = stage.ledger.kills.stream().skip(before).map(Ledger.Kill::job).toList();
    killsBeyondTurnover =
        kills
            - (int)
                stage.ledger.grantsAfter(start).stream()
                    .filter(grant -> !losers.contains(grant.job()))
                    .count();
  }

  double of(Share share) {
    return ofGuarantee.getOrDefault(share, 0.0);
  }

  double of(Job job) {
    return byJob.getOrDefault(job, 0.0);
  }

  double totalMb() {
    return byJob.values().stream().mapToDouble(Double::doubleValue).sum();
  }

  /** The part of a guarantee that an amount is, in the type of which it is most, and at most 1. */
  static double partOf(Share share, Resource amount, CapacityScheduler scheduler) {
    Resource guarantee = share.guarantee(scheduler);
    return guarantee.getMemorySize() == 0
        ? 0
        : Math.min(1, scheduler.getResourceCalculator().ratio(amount, guarantee));
  }

  private void sample(CapacityScheduler scheduler, List<Job> jobs) {
    Map<Share, Resource> held = new HashMap<>();
    for (Job job : jobs) {
      held.merge(
          new Share(job.queue().getQueuePath(), ""),
          job.inScheduler().getLiveContainers().stream()
              .filter(RMContainer::isAMContainer)
              .map(RMContainer::getAllocatedResource)
              .findAny()
              .orElse(Resources.none()),
          Resources::add);
      for (Ask ask : job.asks()) {
        Share share = new Share(job.queue().getQueuePath(), ask.label);
        Resource all = Resources.multiply(ask.size, ask.held.size());
        held.merge(share, all, Resources::add);
        byJob.merge(job, (double) all.getMemorySize() / SECONDS, Double::sum);
      }
    }
    held.forEach(
        (share, all) ->
            ofGuarantee.merge(share, partOf(share, all, scheduler) / SECONDS, Double::sum));
  }
}
