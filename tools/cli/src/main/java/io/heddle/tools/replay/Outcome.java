package io.heddle.tools.replay;

import io.heddle.tools.cluster.Scheme;
import io.heddle.tools.workload.Size;
import io.heddle.tools.workload.Workload;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;

/** Where one scheme put each request of a workload. */
public final class Outcome {
  /** What {@link #nodeOf} gives for a request that was refused. */
  public static final int REFUSED = -1;

  private final Scheme scheme;
  private final Workload workload;
  private final int[] placements;

  /** The state of the cluster once some requests have been placed or refused. */
  public record Tally(int requests, int refused, Size used, int hostsInUse) {}

  /** Takes, for each request, the position of its node in the workload, or {@link #REFUSED}. */
  public Outcome(Scheme scheme, Workload workload, int[] placements) {
    this.scheme = scheme;
    this.workload = workload;
    this.placements = placements.clone();
  }

  public Scheme scheme() {
    return scheme;
  }

  /** Returns the position in the workload of the node that a request got, or {@link #REFUSED}. */
  public int nodeOf(int request) {
    return placements[request];
  }

  /** Returns the position of the first request that was refused. */
  public OptionalInt firstRefusal() {
    return IntStream.range(0, placements.length).filter(i -> nodeOf(i) == REFUSED).findFirst();
  }

  /** Returns the state at the end. */
  public Tally tally() {
    return after(placements.length);
  }

  /** Returns the state after the first {@code requests} requests. */
  public Tally after(int requests) {
    return afterEach(new int[] {requests}).get(0);
  }

  /** Returns the state after each of some rising numbers of requests. */
  public List<Tally> afterEach(int[] requestCounts) {
    List<Tally> tallies = new ArrayList<>();
    Set<String> hosts = new HashSet<>();
    Size used = Size.NONE;
    int refused = 0;
    int next = 0;
    for (int count : requestCounts) {
      for (; next < count; next++) {
        if (nodeOf(next) == REFUSED) {
          refused++;
        } else {
          used = used.plus(workload.requests().get(next).size());
          hosts.add(workload.nodes().get(nodeOf(next)).host());
        }
      }
      tallies.add(new Tally(count, refused, used, hosts.size()));
    }
    return tallies;
  }

  /** Returns what is allocated on each node at the end, in the order of the workload's nodes. */
  public List<Size> usedByNode() {
    List<Size> used = new ArrayList<>(Collections.nCopies(workload.nodes().size(), Size.NONE));
    for (int i = 0; i < placements.length; i++) {
      if (nodeOf(i) != REFUSED) {
        used.set(nodeOf(i), used.get(nodeOf(i)).plus(workload.requests().get(i).size()));
      }
    }
    return used;
  }
}
