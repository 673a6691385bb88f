package io.heddle.tools.bench.stories;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the jobs of one play got and lost, round by round, and which checks have failed. */
final class Ledger {
  /** In place of an ask's id, for the container of a job's master. */
  static final int MASTER = -1;

  /** A container has reached its job. */
  record Grant(int round, Job job, String queue, int ask, Container container) {}

  /**
   * A job has heard that one of its containers was preempted.
   *
   * @param overMaximum whether its queues held more than they may, as after a move
   */
  record Kill(int round, Job job, String queue, Container container, boolean overMaximum) {}

  private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);

  final List<Grant> grants = new ArrayList<>();
  final List<Kill> kills = new ArrayList<>();
  final Set<ContainerId> released = new HashSet<>();

  /** The submissions and refreshes that were refused, and why. */
  final Map<Line, String> refusals = new LinkedHashMap<>();

  /** The first failure of each check. */
  final Map<Check, String> failures = new EnumMap<>(Check.class);

  final List<OutcomeChecks.Doubt> doubts = new ArrayList<>();

  /** The jobs whose queues were over a maximum in the last round of preemption. */
  Set<Job> overMaximum = Set.of();

  int round;

  /** The last round in which a job got or lost a container. */
  int lastChange;

  void granted(Job job, int ask, Container container) {
    LOG.debug("Round {}: {} gets one on {}", round, job.name, container.getNodeId());
    grants.add(new Grant(round, job, job.queue().getQueuePath(), ask, container));
    lastChange = round;
  }

  void lost(Job job, Container container, boolean preempted, int when) {
    if (preempted) {
      LOG.debug("Round {}: {} loses one on {}", when, job.name, container.getNodeId());
      kills.add(
          new Kill(when, job, job.queue().getQueuePath(), container, overMaximum.contains(job)));
    }
    lastChange = round;
  }

  List<Grant> grantsAfter(int earlier) {
    return grants.stream().filter(grant -> grant.round() > earlier).toList();
  }

  void threw(Check check, Throwable thrown) {
    Throwable cause = ExceptionUtils.getRootCause(thrown);
    fail(check, "%s at %s", cause, Arrays.stream(cause.getStackTrace()).limit(3).toList());
  }

  @SuppressWarnings("AnnotateFormatMethod") // Its annotation would be one more dependency.
  void fail(Check check, String format, Object... values) {
    failures.putIfAbsent(check, format.formatted(values));
  }
}
