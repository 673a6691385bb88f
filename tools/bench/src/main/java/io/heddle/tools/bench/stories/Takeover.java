package io.heddle.tools.bench.stories;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.slf4j.LoggerFactory;

/** Stock's takeover of the state that Heddle has reached, and whether that is a fair control. */
final class Takeover {
  /** The last round under Heddle. */
  final int round;

  private final Stage stage;
  private final boolean hearsOfEnds;
  private final Set<Job> admitted;
  private final Map<Job, Integer> reserved = new HashMap<>();

  private final Map<Job, List<Fleet.Host>> forbidden = new HashMap<>();

  Takeover(Stage stage) throws IOException {
    this.stage = stage;
    this.round = stage.ledger.round;
    this.admitted = stage.admittedJobs();
    stage.liveJobs().forEach(job -> reserved.put(job, reservationsOf(job)));
    for (Job job : stage.liveJobs()) {
      Rules rules = new Rules(stage, job);
      forbidden.put(
          job,
          stage.fleet.hosts().stream()
              .filter(
                  host ->
                      (job.gang() > 1 && job.held().isEmpty()) || !rules.allowAnother(host, false))
              .toList());
    }
    // The restart has a silent node report, and so frees what has ended there.
    this.hearsOfEnds =
        stage.liveJobs().stream()
            .flatMap(job -> job.inScheduler().getLiveContainers().stream())
            .anyMatch(
                one ->
                    one.getState() == RMContainerState.RUNNING
                        && !stage.fleet.host(one.getNodeId()).isLive()
                        && !stage.cluster.node(one.getNodeId()).runs(one.getContainerId()));
    LoggerFactory.getLogger(Takeover.class).debug("Round {}: stock takes over", round);
    stage.handOver();
  }

  /**
   * Whether the restart itself has freed room. It drops all reservations and may admit other jobs,
   * and a job that stock feeds to a broken node gives up.
   */
  boolean hasFreedRoom() {
    return hearsOfEnds
        || !stage.admittedJobs().containsAll(admitted)
        || stage.liveJobs().stream()
            .anyMatch(job -> reserved.getOrDefault(job, 0) > reservationsOf(job) + grantsOf(job));
  }

  /**
   * Whether stock, before it first served a job, gave another a container that its rule or gang
   * forbids. What queues and users owe each other is then no longer what it was.
   */
  boolean brokeARuleBeforeServing(Job job) {
    return stage.ledger.grantsAfter(round).stream()
        .takeWhile(grant -> !grant.job().equals(job))
        .anyMatch(
            grant ->
                forbidden
                    .getOrDefault(grant.job(), List.of())
                    .contains(stage.fleet.host(grant.container().getNodeId())));
  }

  /**
   * Whether stock, before it first served an ask for a shared partition, let one without a label
   * in. That takes the room which a larger ask there was saving up, and changes whose turn it is.
   */
  boolean sharedBeforeServing(Wait wait) {
    return stage.fleet.isShared(wait.label())
        && stage.ledger.grantsAfter(round).stream()
            .takeWhile(grant -> !grant.job().equals(wait.job()))
            .anyMatch(
                grant ->
                    grant.job().asks().stream()
                            .anyMatch(ask -> ask.id == grant.ask() && ask.label.isEmpty())
                        && stage.fleet.host(grant.container().getNodeId()).isIn(wait.label()));
  }

  boolean hasAdmittedMore() {
    return !admitted.containsAll(stage.admittedJobs());
  }

  private long grantsOf(Job job) {
    return stage.ledger.grantsAfter(round).stream().filter(one -> one.job().equals(job)).count();
  }

  private static int reservationsOf(Job job) {
    return job.inScheduler().getReservedContainers().size();
  }
}
