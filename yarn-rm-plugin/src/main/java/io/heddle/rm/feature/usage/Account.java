package io.heddle.rm.feature.usage;

import io.heddle.common.measure.ApplicationUse;
import io.heddle.common.measure.ContainerUse;
import io.heddle.common.measure.UseTotals;
import io.heddle.rm.history.AskLine;
import io.heddle.rm.history.HistoryLine;
import io.heddle.rm.history.Job;
import io.heddle.rm.history.JobLine;
import io.heddle.rm.history.JobRun;
import io.heddle.rm.history.Present;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All that is counted for one application, over its attempts and queues. It and its parts are
 * guarded by its monitor, under which no other lock may be taken.
 */
final class Account {
  /** So much is lost of a job's ended containers if the ResourceManager crashes. */
  static final long LINE_MILLIS = 300_000;

  /** After more moves, the page counts the time in its first queues to a later one. */
  private static final int MOST_MOVES = 16;

  private static final int LONGEST_ACL = 512;

  final Job job;
  final List<String> recurringKey;
  final HeldContainers containers;
  final WaitTally waits = new WaitTally();
  final AskLog asks = new AskLog();

  private final long since;

  /** Whether an earlier ResourceManager had it. */
  final boolean recovered;

  private final Map<Object, NodeReading> readings = new HashMap<>();

  /** The same again. The gauges go through them often, which is slower in a map. */
  private final List<NodeReading> allReadings = new ArrayList<>();

  private final Set<Object> recoveredNodes = new HashSet<>();
  private final Deque<JobLine> moves = new ArrayDeque<>(1);
  private String queue;
  private String viewAcl = "";
  private int attempts;
  private long lastLineAt;
  private @Nullable JobLine end;

  Account(Job job, String queue, boolean recovered, long now) {
    this.job = job;
    this.recurringKey = job.recurringKey();
    this.queue = queue;
    this.recovered = recovered;
    this.since = now;
    this.lastLineAt = now;
    this.containers = new HeldContainers(now);
  }

  synchronized String queue() {
    return queue;
  }

  /** Gives the full path of the queue that it was submitted to. */
  synchronized void placedIn(String path) {
    queue = path;
  }

  /** An ACL that is too long to keep counts as unlike any other. */
  synchronized void viewableBy(String acl) {
    viewAcl = acl.length() > LONGEST_ACL ? job.id : acl;
  }

  /** Equal for two applications of one user if the same people may view them. */
  synchronized String viewers() {
    return queue + "\n" + viewAcl;
  }

  synchronized void attemptBegan(int number) {
    attempts = Math.max(attempts, number);
  }

  /**
   * Whether the containers that a node brings with it are still uncounted. A node that was lost and
   * comes back brings some that have been counted up to the loss.
   */
  synchronized boolean inheritsFrom(Object node) {
    return recovered && recoveredNodes.add(node);
  }

  synchronized NodeReading readingOf(Object node, ApplicationUse use) {
    return readings.computeIfAbsent(
        node,
        none -> {
          NodeReading reading = new NodeReading(this, use);
          allReadings.add(reading);
          return reading;
        });
  }

  synchronized boolean knows(ContainerUse container) {
    return containers.knows(HeldContainers.keyOf(container.attempt, container.id));
  }

  synchronized void reported(
      NodeReading reading, long nodeStartedAt, ApplicationUse use, long now) {
    UseTotals added = reading.take(nodeStartedAt, use, recovered, now);
    containers.reported(use.containers, added, reading.found());
  }

  synchronized Present present(long now) {
    Present sum = new Present(containers.heldMb(), 0, 0, 0, null);
    for (NodeReading reading : allReadings) {
      sum = sum.plus(reading.present(now));
    }
    return sum;
  }

  /** If that is another queue, it first writes a line for the time in the old one. */
  synchronized void moveTo(String path, long now, Consumer<HistoryLine> out) {
    if (end == null && !path.equals(queue)) {
      if (moves.size() == MOST_MOVES) {
        moves.removeFirst();
      }
      moves.add(write(JobLine.RUNNING, now, out));
      queue = path;
    }
  }

  /** Writes what has been counted so far, if the last line is at least so old. */
  synchronized void writeIfOlder(long millis, long now, Consumer<HistoryLine> out) {
    if (end == null && now - lastLineAt >= millis) {
      write(JobLine.RUNNING, now, out);
    }
  }

  /** Writes its last line. Nothing counts after that. */
  synchronized JobRun close(String state, long now, Consumer<HistoryLine> out) {
    if (end == null) {
      containers.endAll(now);
      waits.closeAll(now);
      end = write(state, now, out);
    }
    return run(now);
  }

  synchronized JobRun run(long now) {
    List<JobLine> lines = new ArrayList<>(moves);
    lines.add(end != null ? end : line(JobLine.RUNNING, now));
    return new JobRun(lines);
  }

  private JobLine write(String state, long now, Consumer<HistoryLine> out) {
    JobLine line = line(state, now);
    AskLine asked = asks.take(job.id, line.at);
    if (asked != null) {
      out.accept(asked);
    }
    out.accept(line);
    lastLineAt = line.at;
    return line;
  }

  /** Readers order lines by their time, so that never goes back, even if the clock does. */
  private JobLine line(String state, long now) {
    long at = Math.max(now, lastLineAt);
    return new JobLine(
        job,
        queue,
        state,
        since,
        at,
        attempts,
        containers.totals(at),
        containers.sizes(at),
        waits.seconds(at),
        containers.preempted(),
        containers.inherited());
  }
}
