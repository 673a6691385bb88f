package io.heddle.tools.bench.stories;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stock's takeover of the state that Heddle has reached, and whether that is a fair control. */
final class Takeover {
  private static final Logger LOG = LoggerFactory.getLogger(Takeover.class);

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
    if (LOG.isDebugEnabled()) {
      LOG.debug("Round {}: stock takes over. {}", round, Summary.of(stage));
    }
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
    return grantsBefore(job)
        .anyMatch(
            grant ->
                forbidden
                    .getOrDefault(grant.job(), List.of())
                    .contains(stage.fleet.host(grant.container().getNodeId())));
  }

  /**
   * Whether stock changed whose turn it is, before it first served an ask, in a way that Heddle
   * rules out: by breaking a rule or a gang, by letting an ask without a label into room that a
   * partition's own were saving up, or by serving a job that the order by work has put behind.
   */
  boolean changedTheOrderBeforeServing(Wait wait, Set<Job> behindLessWork) {
    return brokeARuleBeforeServing(wait.job())
        || regainsItsPlace(wait.job())
        || stage.liveJobs().stream()
            .anyMatch(
                job ->
                    job.awaitsWholeGang()
                        && !job.equals(wait.job())
                        && job.asks().stream().anyMatch(ask -> ask.label.equals(wait.label()))
                        && reservationsOf(job) > reserved.getOrDefault(job, 0))
        || grantsBefore(wait.job())
            .anyMatch(
                grant ->
                    (behindLessWork.contains(grant.job())
                            && stage.fleet.host(grant.container().getNodeId()).isIn(wait.label()))
                        || isGuestOf(wait.label(), grant));
  }

  /** Fair order breaks ties by the start of each attempt, which the restart forgets. */
  private boolean regainsItsPlace(Job job) {
    return job.app.attemptId().getAttemptId() > 1
        && stage.setup.ofQueue(job.queue().getQueuePath(), true, "ordering-policy").equals("fair");
  }

  private boolean isGuestOf(String partition, Ledger.Grant grant) {
    return stage.fleet.isShared(partition)
        && stage.fleet.host(grant.container().getNodeId()).isIn(partition)
        && grant.job().asks().stream()
            .anyMatch(ask -> ask.id == grant.ask() && ask.label.isEmpty());
  }

  private Stream<Ledger.Grant> grantsBefore(Job job) {
    return stage.ledger.grantsAfter(round).stream().takeWhile(grant -> !grant.job().equals(job));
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
