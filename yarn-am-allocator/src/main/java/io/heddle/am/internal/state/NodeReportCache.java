package io.heddle.am.internal.state;

import io.heddle.am.internal.model.Cluster;
import io.heddle.am.internal.model.Racks;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.api.records.Resource;
import org.jspecify.annotations.Nullable;

/**
 * The latest node reports, and when to read them again.
 *
 * <p>Reads are numbered as they begin. A group that needs reports newer than some event notes the
 * number of the next read, so one that was already under way cannot pass for fresh.
 */
@InterfaceAudience.Private
public final class NodeReportCache {
  public final Racks racks = new Racks();

  private final Timeouts timeouts;
  private long begun;
  private long begunAt;
  private long finished;
  private long finishedAt;
  private long lastEventDuring;
  private boolean urgent;
  private boolean needed;
  private boolean containersWanted;
  private boolean readsContainers;
  private @Nullable Cluster latest;
  private @Nullable Cluster lastWithNodes;
  private @Nullable Resource largestAtFirst;
  private @Nullable Cluster cluster;
  private String problem = "waiting for node reports";
  private boolean refused;

  NodeReportCache(Timeouts timeouts) {
    this.timeouts = timeouts;
  }

  /** Returns the cluster, or null if the last read failed or found no nodes. */
  public @Nullable Cluster cluster() {
    return cluster;
  }

  /** Returns the last read, even one with no running node, or null if it failed. */
  @Nullable Cluster latest() {
    return latest;
  }

  @Nullable Cluster lastWithNodes() {
    return lastWithNodes;
  }

  /** Returns the largest node's size in the first reports, which follow the registration. */
  @Nullable Resource largestAtFirst() {
    return largestAtFirst;
  }

  /** Returns whether the read that has begun is to list the application's containers too. */
  public boolean readsContainers() {
    return readsContainers;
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

  public long finished() {
    return finished;
  }

  /** Notes a grant or a completion, which reports that were begun earlier may not show. */
  void noteEvent() {
    lastEventDuring = Math.max(lastEventDuring, begun);
  }

  /** Keeps the next read from passing for a recent one. */
  void noteEventAfterNextRead() {
    lastEventDuring = next();
  }

  /** Returns the number of the next read, which comes at the usual pace. */
  public long next() {
    return begun + 1;
  }

  /** Returns the number of the next read, and has it begin as soon as possible. */
  long demand() {
    urgent = true;
    return next();
  }

  /** Like {@link #demand}, for a read that also lists the application's containers. */
  long demandContainers() {
    containersWanted = true;
    return demandAnyway();
  }

  /** Like {@link #demand}, even if no group waits. */
  long demandAnyway() {
    needed = true;
    return demand();
  }

  boolean isNeeded() {
    return needed;
  }

  /** Like {@link #demand}, but lets groups that start together share one read. */
  long recentOrDemand(long now) {
    boolean recent =
        cluster != null && finished > lastEventDuring && now - finishedAt < timeouts.beat;
    return recent ? finished : demand();
  }

  /** Begins a read if one is due, given how long the newest waiting group has waited. */
  boolean begin(long now, long waited) {
    long interval =
        cluster == null ? timeouts.beat : timeouts.refresh(waited, cluster.hosts.size());
    if (begun > finished || !(urgent || now - finishedAt >= interval)) {
      return false;
    }
    urgent = false;
    needed = false;
    readsContainers = containersWanted;
    containersWanted = false;
    begun++;
    begunAt = now;
    return true;
  }

  public void succeeded(long now, Cluster read) {
    if (read.hosts.isEmpty()) {
      failed(now, "the ResourceManager reports no running nodes", false);
      latest = read;
      return;
    }
    finished = begun;
    finishedAt = now;
    latest = read;
    lastWithNodes = read;
    largestAtFirst = largestAtFirst == null ? read.largest : largestAtFirst;
    cluster = read;
    refused = false;
    racks.learn(read);
  }

  public void failed(long now, String problem, boolean refused) {
    this.finished = begun;
    this.finishedAt = now;
    this.cluster = null;
    this.latest = null;
    this.problem = problem;
    this.refused = refused;
  }
}
