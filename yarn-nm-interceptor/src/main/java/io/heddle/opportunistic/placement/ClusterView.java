package io.heddle.opportunistic.placement;

import io.heddle.opportunistic.model.Ask;
import io.heddle.opportunistic.model.AskKey;
import io.heddle.opportunistic.model.Grant;
import io.heddle.opportunistic.model.Intent;
import io.heddle.opportunistic.model.NodeLoad;
import io.heddle.opportunistic.model.Sample;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.LongSupplier;
import org.apache.hadoop.classification.InterfaceAudience;

/**
 * What one NodeManager knows of the cluster's load: recent samples, plus the containers that its
 * AMs have placed and the ResourceManager has yet to answer for. Thread-safe; no method blocks.
 */
@InterfaceAudience.Private
public final class ClusterView {
  /** A report this old gives way when a new sample arrives, even one of other nodes. */
  static final long KEEP_MILLIS = 3000;

  static final int MAX_NODES = 4096;

  private final LongSupplier clockMillis;
  private final Random random;

  /** By node id, oldest first. */
  private final Map<String, LoadReport> reports = new LinkedHashMap<>();

  private final Set<Placement> unanswered = new LinkedHashSet<>();
  private boolean wholeCluster;
  private long sampledAt;

  public ClusterView(LongSupplier clockMillis, Random random) {
    this.clockMillis = clockMillis;
    this.random = random;
  }

  /** Runs a round of placement. Its result counts as load until it is passed to {@link #settle}. */
  public synchronized List<Placement> place(Placer placer) {
    long now = clockMillis.getAsLong();
    Map<String, Candidate> nodes = new LinkedHashMap<>();
    reports.forEach(
        (id, report) -> nodes.put(id, new Candidate(report.expectedAt(now), now - report.at)));
    for (Placement placement : unanswered) {
      Candidate node = nodes.get(placement.site.id);
      if (node != null) {
        node.load = node.load.plus(placement.size);
      }
    }
    List<Placement> placed = placer.place(new ArrayList<>(nodes.values()), wholeCluster, random);
    placed.stream()
        .filter(placement -> placement.intent != Intent.STAND_IN)
        .forEach(unanswered::add);
    return placed;
  }

  /** Stops counting a call's placements, whether it was answered or failed. */
  public synchronized void settle(List<Placement> placed) {
    placed.forEach(unanswered::remove);
  }

  /**
   * Takes in the answer to a call, and settles its placements.
   *
   * @param sample counts the grants, and covers every chosen node that still exists, stand-ins
   *     aside
   */
  public synchronized void learn(Sample sample, List<Placement> placed, List<Grant> grants) {
    settle(placed);
    sampledAt = clockMillis.getAsLong();
    Map<String, Integer> granted = new HashMap<>();
    grants.forEach(grant -> granted.merge(grant.nodeId, 1, Integer::sum));
    List<LoadReport> fresh = new ArrayList<>();
    for (NodeLoad load : sample.nodes) {
      LoadReport before = reports.remove(load.site.id);
      fresh.add(
          before == null
              ? new LoadReport(load, sampledAt, 0)
              : before.followedBy(load, sampledAt, granted.getOrDefault(load.site.id, 0)));
    }
    wholeCluster = sample.complete;
    if (wholeCluster) {
      reports.clear();
    }
    placed.stream()
        .filter(placement -> placement.intent != Intent.STAND_IN)
        .forEach(placement -> reports.remove(placement.site.id));
    fresh.forEach(report -> reports.put(report.load.site.id, report));
    Iterator<LoadReport> oldestFirst = reports.values().iterator();
    while (oldestFirst.hasNext()) {
      if (sampledAt - oldestFirst.next().at <= KEEP_MILLIS && reports.size() <= MAX_NODES) {
        break;
      }
      oldestFirst.remove();
    }
  }

  /** The keys of those asks that name a host or rack that may exist but is not in view. */
  public synchronized Set<AskKey> namingUnseenPlaces(List<Ask> asks) {
    Set<AskKey> keys = new HashSet<>();
    if (wholeCluster || asks.stream().allMatch(Ask::isAnywhere)) {
      return keys;
    }
    Set<String> seen = new HashSet<>();
    for (LoadReport report : reports.values()) {
      seen.add(report.load.site.name);
      seen.add(report.load.site.rack);
    }
    for (Ask ask : asks) {
      if (ask.count > 0 && !ask.isAnywhere() && !seen.contains(ask.place)) {
        keys.add(ask.key);
      }
    }
    return keys;
  }

  /** Whether no sample has arrived for this long. */
  public synchronized boolean isOlderThan(long millis) {
    return reports.isEmpty() || clockMillis.getAsLong() - sampledAt > millis;
  }
}
