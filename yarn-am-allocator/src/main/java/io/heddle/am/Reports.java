package io.heddle.am;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The latest node reports, and when to read them again.
 *
 * <p>Reads are numbered as they begin. A group that needs reports newer than some event notes the
 * number of the next read, so one that was already under way cannot pass for fresh.
 */
final class Reports {
  private final Pace pace;

  /** Outlives each set of reports: a host keeps its rack while the RM does not list it. */
  private final Map<String, String> racks = new HashMap<>();

  private int rackChanges;
  private long begun;
  private long begunAt;
  private long finished;
  private long finishedAt;
  private long lastEventDuring;
  private boolean urgent;
  private @Nullable Cluster cluster;
  private String problem = "waiting for node reports";
  private boolean refused;

  Reports(Pace pace) {
    this.pace = pace;
  }

  /** Returns the cluster, or null if the last read failed or found no nodes. */
  @Nullable Cluster cluster() {
    return cluster;
  }

  /** Says why there is no cluster. */
  String problem() {
    return problem;
  }

  /** Returns whether the last read failed for want of credentials, which time will not cure. */
  boolean refused() {
    return refused;
  }

  /** Returns for how long a read has gone unanswered, or 0 if none is under way. */
  long unansweredFor(long now) {
    return begun > finished ? now - begunAt : 0;
  }

  long finished() {
    return finished;
  }

  String rackOf(String hostKey) {
    return racks.getOrDefault(hostKey, "");
  }

  int rackChanges() {
    return rackChanges;
  }

  /** Notes a grant or a completion, which reports that were begun earlier may not show. */
  void noteEvent() {
    lastEventDuring = begun;
  }

  /** Returns the number of the next read, which comes at the usual pace. */
  long next() {
    return begun + 1;
  }

  /** Returns the number of the next read, and has it begin as soon as possible. */
  long demand() {
    urgent = true;
    return next();
  }

  /** Like {@link #demand}, but lets groups that start together share one read. */
  long recentOrDemand(long now) {
    boolean recent = cluster != null && finished > lastEventDuring && now - finishedAt < pace.beat;
    return recent ? finished : demand();
  }

  /** Begins a read if one is due, given how long the newest waiting group has waited. */
  boolean begin(long now, long waited) {
    long interval = cluster == null ? pace.beat : pace.refresh(waited, cluster.hosts.size());
    if (begun > finished || !(urgent || now - finishedAt >= interval)) {
      return false;
    }
    urgent = false;
    begun++;
    begunAt = now;
    return true;
  }

  void succeeded(long now, Cluster read) {
    if (read.hosts.isEmpty()) {
      failed(now, "the ResourceManager reports no running nodes", false);
      return;
    }
    finished = begun;
    finishedAt = now;
    cluster = read;
    refused = false;
    for (Host host : read.hosts.values()) {
      if (!host.rack.equals(racks.put(host.key, host.rack))) {
        rackChanges++;
      }
    }
  }

  void failed(long now, String problem, boolean refused) {
    this.finished = begun;
    this.finishedAt = now;
    this.cluster = null;
    this.problem = problem;
    this.refused = refused;
  }
}
